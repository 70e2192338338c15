#include "tally.h"

#include "profkit/support/base/number.h"

void pk_tally_cleanup(struct pk_tally *tally) {
  pk_idmap_cleanup(&tally->span_ids);
  free(tally->spans.data);
  free(tally->counts.data);
  *tally = (struct pk_tally){0};
}

uint32_t pk_tally_span(struct pk_tally *tally, struct pk_span span) {
  uint64_t hash = span.from * UINT64_C(0xd6e8feb86659fd93) + 2 * span.to + span.is_branch;
  for (;; hash++) {
    uint32_t id = pk_idmap_intern(&tally->span_ids, hash);
    if (id == tally->spans.size)
      PK_PUSH(tally->spans, span);
    const struct pk_span *found = &tally->spans.data[id];
    if (found->from == span.from && found->to == span.to && found->is_branch == span.is_branch)
      return id;
  }
}

static void condense(struct pk_tally *tally) {
  struct pk_keyed *counts = tally->counts.data;
  pk_sort_keyed(counts, tally->counts.size);
  size_t kept = 0;
  for (size_t i = 0; i < tally->counts.size; i++) {
    if (kept && counts[kept - 1].key == counts[i].key)
      counts[kept - 1].value = pk_add_capped(counts[kept - 1].value, counts[i].value);
    else
      counts[kept++] = counts[i];
  }
  tally->counts.size = tally->condensed_size = kept;
}

void pk_tally_add(struct pk_tally *tally, uint32_t context, uint32_t span, uint64_t count) {
  enum { MANY_COUNTS = 1 << 18 };
  if (tally->counts.size > 3 * tally->condensed_size + MANY_COUNTS)
    condense(tally);
  PK_PUSH(tally->counts, (struct pk_keyed){pk_pair(context, span), count});
}

bool pk_tally_next_group(struct pk_tally *tally, struct pk_tally_group *group) {
  if (tally->condensed_size < tally->counts.size)
    condense(tally);
  size_t first = group->data ? (size_t)(group->data - tally->counts.data) + group->size : 0;
  if (first == tally->counts.size)
    return false;
  const struct pk_keyed *counts = tally->counts.data + first;
  *group = (struct pk_tally_group){.data = counts, .context = (uint32_t)(counts->key >> 32)};
  while (first + group->size < tally->counts.size &&
         counts[group->size].key >> 32 == group->context)
    group->size++;
  return true;
}
