#include "profkit/export/caveats.h"

#include "profkit/model/profile.h"
#include "profkit/support/base/escape.h"

void pk_put_joint_caveats(struct pk_buffer *out, const struct pk_provenance *sources, size_t count,
                          bool shows_stacks) {
  PK_AUTO(pk_strpool) *sentences = pk_strpool_new();
  PK_AUTO(pk_u64_vector) counts = {0};        // by sentence
  PK_AUTO_VECTOR(struct pk_keyed) uses = {0}; // a profile and a sentence
  for (size_t i = 0; i < count; i++) {
    PK_AUTO(pk_buffer) text = {0};
    pk_put_caveats(&text, &sources[i], shows_stacks);
    for (struct pk_str rest = pk_buffer_str(&text); rest.size;) {
      uint32_t sentence = pk_strpool_intern(sentences, pk_str_take_until(&rest, '\n'));
      pk_add_value_at(&counts, sentence, 1);
      PK_PUSH(uses, (struct pk_keyed){i, sentence});
    }
  }
  PK_FOR_EACH (use, uses) {
    bool is_shared = pk_value_at(&counts, (uint32_t)use->value) >= count;
    if (is_shared && use->key)
      continue;
    if (!is_shared) {
      pk_put_printable(out, pk_buffer_str(&sources[use->key].title), "");
      pk_put(out, ": ");
    }
    pk_put_str(out, pk_strpool_get(sentences, (uint32_t)use->value));
    pk_put_char(out, '\n');
  }
}
