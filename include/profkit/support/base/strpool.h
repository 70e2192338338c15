// Numbers distinct byte strings from 0 and keeps one copy of each.
//
// Any number of threads may use a pool at once, and finding a known string takes no lock. The
// numbering then depends on timing, so output must not be ordered by id.
#ifndef PROFKIT_SUPPORT_BASE_STRPOOL_H
#define PROFKIT_SUPPORT_BASE_STRPOOL_H

#include "profkit/support/base/str.h"

struct pk_strpool;

struct pk_strpool *pk_strpool_new(void);
void pk_strpool_free(struct pk_strpool *pool);
static inline void pk_strpool_cleanup(struct pk_strpool **pool) { pk_strpool_free(*pool); }

uint32_t pk_strpool_intern(struct pk_strpool *pool, struct pk_str text);
// For a text that will be interned soon, into a pool that is too large for the cache.
void pk_strpool_prefetch(const struct pk_strpool *pool, struct pk_str text);

// Faster for many texts in a large pool, since their cache misses overlap.
void pk_strpool_intern_all(struct pk_strpool *pool, const struct pk_str *texts, size_t count,
                           uint32_t *ids);

// Aligned to 8 bytes, followed by a NUL, and valid as long as the pool.
struct pk_str pk_strpool_get(const struct pk_strpool *pool, uint32_t id);

// Orders two ids by their text, for pk_sort_ids.
int pk_strpool_compare(uint32_t a, uint32_t b, const void *pool);

uint32_t pk_strpool_size(const struct pk_strpool *pool);

#endif
