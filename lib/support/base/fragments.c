#include "profkit/support/base/fragments.h"

uint32_t pk_fragments_add(struct pk_fragments *fragments, uint64_t key,
                          pk_fragment_formatter *format, const void *context) {
  PK_AUTO(pk_buffer) text = {0};
  format(context, key, &text);
  PK_PUSH(fragments->texts, pk_arena_copy(&fragments->arena, pk_buffer_str(&text)));
  return pk_idmap_add(&fragments->keys, key);
}

void pk_fragments_cleanup(struct pk_fragments *fragments) {
  pk_idmap_cleanup(&fragments->keys);
  free(fragments->texts.data);
  pk_arena_cleanup(&fragments->arena);
}
