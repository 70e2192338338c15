// Bytes kept for later: in memory while they are few, then in a temporary file that has no name.
// Everything that spills to disk does so through a spool.
#ifndef PROFKIT_SUPPORT_IO_SPOOL_H
#define PROFKIT_SUPPORT_IO_SPOOL_H

#include "profkit/support/base/error.h"

struct pk_spool;

struct pk_spool *pk_spool_new(void);
void pk_spool_free(struct pk_spool *spool);
static inline void pk_spool_cleanup(struct pk_spool **spool) { pk_spool_free(*spool); }

struct pk_error *pk_spool_append(struct pk_spool *spool, struct pk_str bytes);
uint64_t pk_spool_size(const struct pk_spool *spool);

// Safe from several threads while nothing is appended.
struct pk_error *pk_spool_read(const struct pk_spool *spool, uint64_t offset, void *into,
                               size_t size);

#endif
