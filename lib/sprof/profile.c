#include "profkit/sprof/profile.h"

#include "profkit/support/sort.h"

void pk_sprof_cleanup(struct pk_sprof *profile) {
  PK_FOR_EACH (frame, profile->by_key)
    free(*frame);
  free((void *)profile->by_key.data);
  pk_strpool_free(profile->symbol_list);
}

// Counts that both sides have are added in place. Everything else is noted, and inserted afterwards
// in one pass, so a function that gains nothing new is never copied.
struct insertion {
  const struct pk_sprof_entry *subtree;
  size_t position;
};

struct folder {
  const struct pk_sprof_names *names;
  const struct pk_sprof_entry *base;
  PK_VECTOR(struct insertion) insertions;
  bool overflow;
  enum pk_sprof_trouble trouble;
};

static void folder_cleanup(struct folder *folder) { free(folder->insertions.data); }

// Returns how many entries the frame will gain; its span already counts them.
static size_t fold_frame(struct folder *folder, struct pk_sprof_entry *sum,
                         const struct pk_sprof_entry *frame) {
  struct pk_sprof_details *details = &PK_SPROF_DETAILS(sum);
  if (details->checksum && details->checksum != PK_SPROF_DETAILS(frame).checksum) {
    if (!folder->trouble && !folder->overflow)
      folder->trouble = PK_SPROF_CHECKSUM_MISMATCH;
    return 0;
  }
  details->checksum = PK_SPROF_DETAILS(frame).checksum;
  details->head = pk_add_saturating(details->head, PK_SPROF_DETAILS(frame).head, &folder->overflow);
  sum->count = pk_add_saturating(sum->count, frame->count, &folder->overflow);

  size_t gained = 0;
  struct pk_sprof_entry *own = sum + PK_SPROF_FRAME_SIZE, *end = sum + sum->span;
  PK_SPROF_FOR_EACH (child, frame) {
    int order = 1;
    while (own < end && (order = pk_sprof_compare_entries(folder->names, own, child)) < 0)
      own += own->span;
    if (order) {
      PK_PUSH(folder->insertions, (struct insertion){child, (size_t)(own - folder->base)});
      gained += child->span;
    } else if (child->span == 1) {
      own->count = pk_add_saturating(own->count, child->count, &folder->overflow);
      own++;
    } else {
      struct pk_sprof_entry *inlinee = own;
      own += own->span;
      gained += fold_frame(folder, inlinee, child);
    }
  }
  if (sum->span + gained > INT32_MAX)
    pk_out_of_memory();
  sum->span += (uint32_t)gained;
  return gained;
}

static struct pk_sprof_entry *apply_insertions(const struct folder *folder,
                                               struct pk_sprof_entry *frame, size_t gained) {
  size_t unmoved = frame->span - gained;
  frame = pk_realloc(frame, frame->span, sizeof *frame);
  for (size_t i = folder->insertions.size; i--;) {
    struct insertion insertion = folder->insertions.data[i];
    struct pk_sprof_entry *at = frame + insertion.position;
    memmove(at + gained, at, (unmoved - insertion.position) * sizeof *frame);
    gained -= insertion.subtree->span;
    memcpy(at + gained, insertion.subtree, insertion.subtree->span * sizeof *frame);
    unmoved = insertion.position;
  }
  return frame;
}

static void fold_symbol_list(struct pk_sprof *profile, struct pk_str list) {
  if (list.size && !profile->symbol_list)
    profile->symbol_list = pk_strpool_new();
  while (list.size)
    pk_strpool_intern(profile->symbol_list, pk_str_take_until(&list, '\0'));
}

void pk_sprof_fold(struct pk_sprof *profile, struct pk_sprof_batch *batch) {
  PK_AUTO(folder) folder = {.names = profile->names};
  PK_FOR_EACH (function, batch->functions) {
    const struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    PK_COVER(profile->by_key, frame->key);
    struct pk_sprof_entry **sum = &profile->by_key.data[frame->key];
    if (!*sum) {
      *sum =
          memcpy(pk_realloc(NULL, frame->span, sizeof *frame), frame, frame->span * sizeof *frame);
      continue;
    }
    folder.base = *sum;
    folder.insertions.size = 0;
    folder.overflow = false;
    folder.trouble = function->trouble;
    size_t gained = fold_frame(&folder, *sum, frame);
    if (gained)
      *sum = apply_insertions(&folder, *sum, gained);
    function->trouble = !folder.trouble && folder.overflow ? PK_SPROF_OVERFLOW : folder.trouble;
  }
  fold_symbol_list(profile, pk_buffer_str(&batch->symbol_list));
}

void pk_sprof_unfold(struct pk_sprof *profile, struct pk_sprof_batch *batch) {
  pk_sprof_batch_clear(batch, profile->names);
  batch->traits = profile->traits;
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  PK_FOR_EACH (frame, frames) {
    uint32_t key = (uint32_t)(*frame)->key;
    pk_sprof_batch_add(batch, *frame, key);
    free(profile->by_key.data[key]);
  }
  profile->by_key.size = 0;
}

struct pk_sprof_frames pk_sprof_rank(const struct pk_sprof *profile) {
  PK_AUTO_VECTOR(struct pk_keyed) order = {0};
  PK_FOR_EACH (frame, profile->by_key)
    if (*frame)
      PK_PUSH(order, (struct pk_keyed){~(*frame)->count, (*frame)->key});
  pk_sort_keyed(order.data, order.size);

  struct pk_sprof_frames frames = {0};
  PK_AUTO_VECTOR(uint32_t) ties = {0};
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
