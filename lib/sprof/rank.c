// The orders in which frames and callees are written.
#include "profkit/sprof/profile.h"

#include "profkit/support/base/sort.h"

struct pk_sprof_frames pk_sprof_rank(const struct pk_sprof *profile) {
  PK_AUTO_VECTOR(struct pk_keyed) order = {0};
  PK_FOR_EACH (frame, profile->by_key)
    if (*frame)
      PK_PUSH(order, (struct pk_keyed){~(*frame)->count, (*frame)->key});
  pk_sort_keyed(order.data, order.size);

  struct pk_sprof_frames frames = {0};
  PK_AUTO(pk_id_vector) ties = {0};
  for (size_t first = 0; first < order.size; first += ties.size) {
    ties.size = 0;
    for (size_t i = first; i < order.size && order.data[i].key == order.data[first].key; i++)
      PK_PUSH(ties, (uint32_t)order.data[i].value);
    pk_sort_ids(ties.data, ties.size,
                profile->traits.is_context_sensitive ? pk_sprof_compare_contexts
                                                     : pk_sprof_compare_names,
                profile->names);
    PK_FOR_EACH (key, ties)
      PK_PUSH(frames, profile->by_key.data[*key]);
  }
  return frames;
}

static int compare_callees(const void *a_address, const void *b_address, void *names) {
  const struct pk_sprof_entry *a = *(const struct pk_sprof_entry *const *)a_address;
  const struct pk_sprof_entry *b = *(const struct pk_sprof_entry *const *)b_address;
  return a->count != b->count ? PK_COMPARE(b->count, a->count)
                              : pk_sprof_compare_names(a->name, b->name, names);
}

void pk_sprof_rank_callees(const struct pk_sprof_names *names, const struct pk_sprof_entry *line,
                           const struct pk_sprof_entry *end, struct pk_sprof_frames *callees) {
  callees->size = 0;
  for (const struct pk_sprof_entry *callee = line + 1;
       callee < end && pk_sprof_kind(callee) == PK_SPROF_CALLEE; callee++)
    PK_PUSH(*callees, callee);
  if (callees->size > 1)
    qsort_r((void *)callees->data, callees->size, sizeof *callees->data, compare_callees,
            (void *)names);
}
