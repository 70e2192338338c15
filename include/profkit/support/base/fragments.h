// Pieces of output that are formatted once and copied many times, by a 64-bit key. All zeros is
// empty. The text is in an arena, so pk_copy_blocks may copy it.
#ifndef PROFKIT_SUPPORT_BASE_FRAGMENTS_H
#define PROFKIT_SUPPORT_BASE_FRAGMENTS_H

#include "profkit/support/base/arena.h"
#include "profkit/support/base/buffer.h"
#include "profkit/support/base/idmap.h"

struct pk_fragments {
  struct pk_idmap keys;
  PK_VECTOR(struct pk_str) texts;
  struct pk_arena arena;
};

typedef void pk_fragment_formatter(const void *context, uint64_t key, struct pk_buffer *out);

uint32_t pk_fragments_add(struct pk_fragments *fragments, uint64_t key,
                          pk_fragment_formatter *format, const void *context);

static inline struct pk_str pk_fragments_get(struct pk_fragments *fragments, uint64_t key,
                                             pk_fragment_formatter *format, const void *context) {
  uint32_t id = pk_idmap_find(&fragments->keys, key);
  if (PK_UNLIKELY(id == PK_NO_ID))
    id = pk_fragments_add(fragments, key, format, context);
  return fragments->texts.data[id];
}

void pk_fragments_cleanup(struct pk_fragments *fragments);

#endif
