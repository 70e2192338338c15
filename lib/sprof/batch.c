#include "profkit/sprof/batch.h"

#include "profkit/support/idmap.h"
#include "profkit/support/sort.h"

void pk_sprof_batch_clear(struct pk_sprof_batch *batch, const struct pk_sprof_names *names) {
  batch->names = names;
  batch->traits = (struct pk_sprof_traits){0};
  batch->entries.size = batch->functions.size = batch->symbol_list.size = 0;
}

void pk_sprof_batch_cleanup(struct pk_sprof_batch *batch) {
  free(batch->entries.data);
  free(batch->functions.data);
  pk_buffer_cleanup(&batch->symbol_list);
}

struct pk_sprof_entry *pk_sprof_batch_add(struct pk_sprof_batch *batch,
                                          const struct pk_sprof_entry *frame, uint32_t key) {
  PK_PUSH(batch->functions, (struct pk_sprof_function){.frame = batch->entries.size});
  PK_APPEND(batch->entries, frame, frame->span);
  struct pk_sprof_entry *copy = pk_sprof_batch_frame(batch, &PK_LAST(batch->functions));
  copy->key = key;
  return copy;
}

// Builds one sorted frame from several unsorted ones, top down, copying each entry once.
struct combiner {
  const struct pk_sprof_names *names;
  enum pk_sprof_attribute_rule rule;
  const struct pk_sprof_entry *source;
  PK_VECTOR(uint32_t) pending; // indexes in `source`: a stack of the children of each open frame
  struct pk_sprof_entries result;
  enum pk_sprof_trouble trouble;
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
  if (overflow && !combiner->trouble)
    combiner->trouble = PK_SPROF_OVERFLOW;
}

// Adds the frame's own figures to `sum`, and puts its children on the stack.
static void take_frame(struct combiner *combiner, struct pk_sprof_entry *sum,
                       const struct pk_sprof_entry *frame, bool is_first) {
  struct pk_sprof_details *details = &PK_SPROF_DETAILS(sum), added = PK_SPROF_DETAILS(frame);
  if (details->checksum && added.checksum && details->checksum != added.checksum) {
    combiner->trouble = combiner->trouble ? combiner->trouble : PK_SPROF_CHECKSUM_MISMATCH;
    return;
  }
  details->checksum |= added.checksum;
  if (is_first || (combiner->rule == PK_SPROF_LAST_GIVEN_ATTRIBUTES && added.attributes))
    details->attributes = added.attributes;
  add_count(combiner, &sum->count, frame->count);
  add_count(combiner, &details->head, added.head);
  PK_SPROF_FOR_EACH (child, frame)
    PK_PUSH(combiner->pending, (uint32_t)(child - combiner->source));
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
  for (size_t i = begin; i < end; i++)
    take_frame(combiner, &result->data[frame], combiner->source + combiner->pending.data[i],
               i == begin);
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
  combiner->trouble = function->trouble;
  combine(combiner, 0, combiner->pending.size);
  function->trouble = combiner->trouble;
  function->is_disordered = false;
  struct pk_sprof_entry *old = pk_sprof_batch_frame(batch, function);
  if (combiner->result.size <= old->span) {
    memcpy(old, combiner->result.data, combiner->result.size * sizeof *old);
  } else {
    function->frame = batch->entries.size;
    PK_APPEND(batch->entries, combiner->result.data, combiner->result.size);
  }
}

void pk_sprof_batch_normalize(struct pk_sprof_batch *batch, enum pk_sprof_attribute_rule rule) {
  if (batch->entries.size > INT32_MAX)
    pk_out_of_memory();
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
  PK_AUTO(combiner) combiner = {.names = batch->names, .rule = rule};
  for (size_t i = 0; i < count;) {
    size_t group = groups[i].key;
    struct pk_sprof_function function = batch->functions.data[groups[i].value];
    for (combiner.pending.size = 0; i < count && groups[i].key == group; i++) {
      const struct pk_sprof_function *member = &batch->functions.data[groups[i].value];
      PK_PUSH(combiner.pending, (uint32_t)member->frame);
      function.trouble = function.trouble ? function.trouble : member->trouble;
    }
    if (function.is_disordered || combiner.pending.size > 1)
      rebuild(batch, &combiner, &function);
    batch->functions.data[group] = function;
  }
  batch->functions.size = keys.keys.size;
}

void pk_sprof_batch_rename(struct pk_sprof_batch *batch,
                           uint32_t (*rename)(void *context, uint32_t name), void *context) {
  PK_AUTO_VECTOR(struct pk_sprof_call) calls = {0};
  PK_FOR_EACH (function, batch->functions) {
    struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    frame->name = rename(context, frame->name);
    if (batch->traits.is_context_sensitive) {
      struct pk_sprof_context old = pk_sprof_context(batch->names, (uint32_t)frame->key);
      calls.size = 0;
      PK_APPEND(calls, old.data, old.size);
      PK_FOR_EACH (call, calls)
        call->name = rename(context, call->name);
      frame->key = pk_sprof_intern_context(batch->names, calls.data, calls.size);
    } else {
      frame->key = frame->name;
    }
    PK_SPROF_FOR_ALL (entry, frame) {
      uint32_t name = pk_sprof_kind(entry) == PK_SPROF_BODY ? 0 : rename(context, entry->name);
      function->is_disordered |= name != entry->name;
      entry->name = name;
    }
  }
}
