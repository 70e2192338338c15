#include "profkit/sprof/batch.h"

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/sort.h"

// Builds one sorted frame from several unsorted ones, top down, copying each entry once.
struct combiner {
  const struct pk_sprof_names *names;
  enum pk_sprof_attribute_rule rule;
  bool prefers_hottest;
  const struct pk_sprof_entry *source;
  struct pk_id_vector pending; // indexes in `source`: a stack of the children of each open frame
  struct pk_sprof_entries result;
  enum pk_sprof_merge_status merge_status;
  struct pk_sprof_mismatches *mismatches;
};

static void combiner_cleanup(struct combiner *combiner) {
  free(combiner->pending.data);
  free(combiner->result.data);
}

static int compare_children(uint32_t a, uint32_t b, const void *context) {
  const struct combiner *combiner = context;
  return pk_sprof_compare_entries(combiner->names, combiner->source + a, combiner->source + b);
}

static void add_count(struct combiner *combiner, uint64_t *sum, uint64_t count) {
  bool overflow = false;
  *sum = pk_add_saturating(*sum, count, &overflow);
  if (overflow && !combiner->merge_status)
    combiner->merge_status = PK_SPROF_OVERFLOW;
}

// Adds the frame's own figures to `sum` and puts its children on the stack, unless it is left out.
static bool take_frame(struct combiner *combiner, struct pk_sprof_entry *sum,
                       const struct pk_sprof_entry *frame, bool is_first) {
  struct pk_sprof_details *details = &PK_SPROF_DETAILS(sum), added = PK_SPROF_DETAILS(frame);
  if (details->checksum && added.checksum && details->checksum != added.checksum) {
    combiner->merge_status =
        combiner->merge_status ? combiner->merge_status : PK_SPROF_CHECKSUM_MISMATCH;
    pk_sprof_count_mismatch(combiner->mismatches, frame);
    return false;
  }
  details->checksum |= added.checksum;
  if (is_first || (combiner->rule == PK_SPROF_LAST_GIVEN_ATTRIBUTES && added.attributes))
    details->attributes = added.attributes;
  add_count(combiner, &sum->count, frame->count);
  add_count(combiner, &details->head, added.head);
  PK_SPROF_FOR_EACH (child, frame)
    PK_PUSH(combiner->pending, (uint32_t)(child - combiner->source));
  return true;
}

// Of the frames at [begin, end) on the stack; a tie goes to the lower checksum.
static uint64_t find_hottest_checksum(const struct combiner *combiner, size_t begin, size_t end) {
  PK_AUTO_VECTOR(struct pk_keyed) totals = {0};
  for (size_t i = begin; i < end; i++) {
    const struct pk_sprof_entry *frame = combiner->source + combiner->pending.data[i];
    if (PK_SPROF_DETAILS(frame).checksum)
      PK_PUSH(totals, (struct pk_keyed){PK_SPROF_DETAILS(frame).checksum, frame->count});
  }
  pk_sort_keyed(totals.data, totals.size);
  struct pk_keyed hottest = {0}, sum = {0};
  PK_FOR_EACH (total, totals) {
    sum = (struct pk_keyed){total->key,
                            pk_add_capped(total->value, sum.key == total->key ? sum.value : 0)};
    if (!hottest.key || sum.value > hottest.value)
      hottest = sum;
  }
  return hottest.key;
}

// Appends the sum of the equal entries at [begin, end) on the stack.
static void combine(struct combiner *combiner, size_t begin, size_t end) {
  struct pk_sprof_entries *result = &combiner->result;
  const struct pk_sprof_entry *first = combiner->source + combiner->pending.data[begin];
  if (first->span == 1) {
    pk_sprof_add_leaf(result, first->key, first->name, 0);
    for (size_t i = begin; i < end; i++)
      add_count(combiner, &PK_LAST(*result).count,
                combiner->source[combiner->pending.data[i]].count);
    return;
  }

  size_t frame = pk_sprof_open_frame(result, first->key, first->name, 0);
  size_t children = combiner->pending.size;
  if (combiner->prefers_hottest && end - begin > 1)
    PK_SPROF_DETAILS(&result->data[frame]).checksum = find_hottest_checksum(combiner, begin, end);
  bool has_any = false;
  for (size_t i = begin; i < end; i++)
    has_any |= take_frame(combiner, &result->data[frame],
                          combiner->source + combiner->pending.data[i], !has_any);
  size_t children_end = combiner->pending.size;
  pk_sort_ids(combiner->pending.data + children, children_end - children, compare_children,
              combiner);
  for (size_t group = children, next; group < children_end; group = next) {
    const uint32_t *pending = combiner->pending.data;
    for (next = group + 1; next < children_end; next++)
      if (compare_children(pending[group], pending[next], combiner))
        break;
    combine(combiner, group, next);
  }
  combiner->pending.size = children;
  pk_sprof_close_frame(result, frame);
}

// Combines the frames on the stack, the first of which is the function's.
static void rebuild(struct pk_sprof_batch *batch, struct combiner *combiner,
                    struct pk_sprof_function *function) {
  combiner->source = batch->entries.data;
  combiner->result.size = 0;
  combiner->merge_status = function->merge_status;
  combine(combiner, 0, combiner->pending.size);
  function->merge_status = combiner->merge_status;
  function->is_disordered = false;
  struct pk_sprof_entry *old = pk_sprof_batch_frame(batch, function);
  if (combiner->result.size <= old->span) {
    memcpy(old, combiner->result.data, combiner->result.size * sizeof *old);
  } else {
    function->frame = batch->entries.size;
    PK_APPEND(batch->entries, combiner->result.data, combiner->result.size);
  }
}

// Most files are. Keys are dense, so a bitmap finds repeats, unless the batch has too few of them.
static bool is_surely_normalized(const struct pk_sprof_batch *batch) {
  size_t words = 1 + pk_strpool_size(batch->traits.is_context_sensitive ? batch->names->contexts
                                                                        : batch->names->symbols) /
                         64;
  if (words > 16 * batch->functions.size)
    return false;
  PK_AUTO_FREE uint64_t *seen = PK_NEW(uint64_t, words);
  PK_FOR_EACH (function, batch->functions) {
    uint64_t key = pk_sprof_batch_frame(batch, function)->key, bit = UINT64_C(1) << key % 64;
    if (function->is_disordered || key / 64 >= words || seen[key / 64] & bit)
      return false;
    seen[key / 64] |= bit;
  }
  return true;
}

void pk_sprof_batch_normalize(struct pk_sprof_batch *batch, enum pk_sprof_attribute_rule rule) {
  if (batch->entries.size > INT32_MAX)
    pk_out_of_memory();
  if (is_surely_normalized(batch))
    return;
  size_t count = batch->functions.size;
  PK_AUTO(pk_idmap) keys = {0};
  PK_AUTO_FREE struct pk_keyed *groups = PK_NEW(struct pk_keyed, count);
  for (size_t i = 0; i < count; i++) {
    uint64_t key = pk_sprof_batch_frame(batch, &batch->functions.data[i])->key;
    groups[i] = (struct pk_keyed){pk_idmap_intern(&keys, key), i};
  }
  if (keys.keys.size < count)
    pk_sort_keyed(groups, count);

  // A group's number is never above the index of any of its functions, so they move down in place.
  PK_AUTO(combiner) combiner = {.names = batch->names,
                                .rule = rule,
                                .prefers_hottest = batch->prefers_hottest,
                                .mismatches = &batch->mismatches};
  for (size_t i = 0; i < count;) {
    size_t group = groups[i].key;
    struct pk_sprof_function function = batch->functions.data[groups[i].value];
    for (combiner.pending.size = 0; i < count && groups[i].key == group; i++) {
      const struct pk_sprof_function *member = &batch->functions.data[groups[i].value];
      PK_PUSH(combiner.pending, (uint32_t)member->frame);
      function.merge_status = function.merge_status ? function.merge_status : member->merge_status;
    }
    if (function.is_disordered || combiner.pending.size > 1)
      rebuild(batch, &combiner, &function);
    batch->functions.data[group] = function;
  }
  batch->functions.size = keys.keys.size;
}

void pk_sprof_batch_condense(struct pk_sprof_batch *batch, enum pk_sprof_attribute_rule rule) {
  enum { MANY_ENTRIES = 1 << 20 };
  // The hottest checksum is known only at the end.
  if (batch->entries.size < 2 * batch->condensed_size + MANY_ENTRIES || batch->prefers_hottest)
    return;
  pk_sprof_batch_normalize(batch, rule);
  batch->condensed_size = batch->entries.size;
  size_t needed = 0;
  PK_FOR_EACH (function, batch->functions)
    needed += pk_sprof_batch_frame(batch, function)->span;
  if (2 * needed > batch->entries.size)
    return;
  batch->condensed_size = needed;
  PK_AUTO_FREE struct pk_sprof_entry *old = batch->entries.data;
  batch->entries = (struct pk_sprof_entries){0};
  PK_FOR_EACH (function, batch->functions) {
    const struct pk_sprof_entry *frame = &old[function->frame];
    function->frame = batch->entries.size;
    PK_APPEND(batch->entries, frame, frame->span);
  }
}
