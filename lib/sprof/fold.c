#include "profkit/sprof/profile.h"

// Counts that both sides have are added in place. Everything else is noted, and inserted afterwards
// in one pass, so a function that gains nothing new is never copied.
struct insertion {
  const struct pk_sprof_entry *subtree;
  size_t position;
};

struct fold_state {
  const struct pk_sprof_names *names;
  const struct pk_sprof_entry *base;
  PK_VECTOR(struct insertion) insertions;
  bool keeps_checksum_variants, overflow;
  enum pk_sprof_merge_status merge_status;
  struct pk_sprof_mismatches *mismatches;
};

static void fold_state_cleanup(struct fold_state *state) { free(state->insertions.data); }

// Steps over the inlinees that differ from this one only in their checksums. Returns 0 if it stops
// at one with the same checksum.
static int find_variant(struct fold_state *state, struct pk_sprof_entry **own,
                        const struct pk_sprof_entry *end, const struct pk_sprof_entry *inlinee) {
  for (; *own < end && !pk_sprof_compare_entries(state->names, *own, inlinee);
       *own += (*own)->span) {
    if (PK_SPROF_DETAILS(*own).checksum == PK_SPROF_DETAILS(inlinee).checksum)
      return 0;
    state->merge_status = PK_SPROF_CHECKSUM_MISMATCH;
  }
  return 1;
}

// Returns how many entries the frame will gain; its span already counts them.
static size_t fold_frame(struct fold_state *state, struct pk_sprof_entry *sum,
                         const struct pk_sprof_entry *frame) {
  struct pk_sprof_details *details = &PK_SPROF_DETAILS(sum);
  if (details->checksum && details->checksum != PK_SPROF_DETAILS(frame).checksum) {
    if (!state->merge_status && !state->overflow)
      state->merge_status = PK_SPROF_CHECKSUM_MISMATCH;
    pk_sprof_count_mismatch(state->mismatches, frame);
    return 0;
  }
  details->checksum = PK_SPROF_DETAILS(frame).checksum;
  details->head = pk_add_saturating(details->head, PK_SPROF_DETAILS(frame).head, &state->overflow);
  sum->count = pk_add_saturating(sum->count, frame->count, &state->overflow);

  size_t gained = 0;
  struct pk_sprof_entry *own = sum + PK_SPROF_FRAME_SIZE, *end = sum + sum->span;
  PK_SPROF_FOR_EACH (child, frame) {
    int order = 1;
    while (own < end && (order = pk_sprof_compare_entries(state->names, own, child)) < 0)
      own += own->span;
    if (PK_UNLIKELY(state->keeps_checksum_variants) && !order && child->span > 1)
      order = find_variant(state, &own, end, child);
    if (order) {
      PK_PUSH(state->insertions, (struct insertion){child, (size_t)(own - state->base)});
      gained += child->span;
    } else if (child->span == 1) {
      own->count = pk_add_saturating(own->count, child->count, &state->overflow);
      own++;
    } else {
      struct pk_sprof_entry *inlinee = own;
      own += own->span;
      gained += fold_frame(state, inlinee, child);
    }
  }
  if (sum->span + gained > INT32_MAX)
    pk_out_of_memory();
  sum->span += (uint32_t)gained;
  return gained;
}

// Has room for the frame's span, of which `used` entries are copied.
static struct pk_sprof_entry *copy_frame(const struct pk_sprof_entry *frame, size_t used) {
  return memcpy(pk_realloc(NULL, frame->span, sizeof *frame), frame, used * sizeof *frame);
}

static struct pk_sprof_entry *apply_insertions(const struct pk_sprof *profile,
                                               const struct fold_state *state,
                                               struct pk_sprof_entry *frame, size_t gained) {
  size_t unmoved = frame->span - gained;
  frame = pk_sprof_is_in_block(profile, frame) ? copy_frame(frame, unmoved)
                                               : pk_realloc(frame, frame->span, sizeof *frame);
  for (size_t i = state->insertions.size; i--;) {
    struct insertion insertion = state->insertions.data[i];
    struct pk_sprof_entry *at = frame + insertion.position;
    memmove(at + gained, at, (unmoved - insertion.position) * sizeof *frame);
    gained -= insertion.subtree->span;
    memcpy(at + gained, insertion.subtree, insertion.subtree->span * sizeof *frame);
    unmoved = insertion.position;
  }
  return frame;
}

static struct pk_sprof_entry **find_sum(struct pk_sprof *profile,
                                        struct pk_sprof_function *function,
                                        const struct pk_sprof_entry *frame) {
  PK_GROW_TO(profile->by_key, frame->key);
  struct pk_sprof_entry **first = &profile->by_key.data[frame->key];
  uint64_t checksum = PK_SPROF_DETAILS(frame).checksum;
  if (!profile->keeps_checksum_variants || !*first || PK_SPROF_DETAILS(*first).checksum == checksum)
    return first;
  function->merge_status = PK_SPROF_CHECKSUM_MISMATCH;
  uint32_t variant = pk_idmap_intern(
      &profile->variant_ids,
      pk_pair((uint32_t)frame->key, pk_idmap_intern(&profile->checksums, checksum)));
  PK_GROW_TO(profile->checksum_variants, variant);
  return &profile->checksum_variants.data[variant];
}

// The sums are scattered in memory, so this prefetches in two steps: the table slot of a later
// function, and the sum of a sooner one, whose slot an earlier call has fetched.
static void fetch_ahead(const struct pk_sprof *profile, const struct pk_sprof_batch *batch,
                        const struct pk_sprof_function *next) {
  const struct pk_sprof_entry *sooner = pk_sprof_batch_frame(batch, next + 1);
  const struct pk_sprof_entry *later = pk_sprof_batch_frame(batch, next + 3);
  if (later->key < profile->by_key.size)
    pk_prefetch(&profile->by_key.data[later->key]);
  const char *sum = (const char *)pk_sprof_find(profile, sooner->key);
  for (size_t at = 0; sum && at < PK_MIN(sooner->span * sizeof *sooner, 1024); at += 64)
    pk_prefetch(sum + at);
}

static void fold_all_but_frames(struct pk_sprof *profile, const struct pk_sprof_batch *batch) {
  pk_sprof_add_mismatches(&profile->mismatches, batch->mismatches);
  PK_FOR_EACH (timestamp, batch->timestamps) {
    PK_GROW_TO(profile->timestamps, timestamp->name);
    uint64_t *earliest = &profile->timestamps.data[timestamp->name];
    *earliest = *earliest ? PK_MIN(*earliest, timestamp->time) : timestamp->time;
  }
  for (struct pk_str list = pk_buffer_str(&batch->symbol_list); list.size;)
    pk_sprof_add_symbol(profile, pk_str_take_until(&list, '\0'));
}

void pk_sprof_fold(struct pk_sprof *profile, struct pk_sprof_batch *batch) {
  PK_AUTO(fold_state) state = {.names = profile->names,
                               .keeps_checksum_variants = profile->keeps_checksum_variants,
                               .mismatches = &profile->mismatches};
  PK_FOR_EACH (function, batch->functions) {
    if (&PK_LAST(batch->functions) - function >= 4)
      fetch_ahead(profile, batch, function + 1);
    const struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    struct pk_sprof_entry **sum = find_sum(profile, function, frame);
    if (!*sum) {
      *sum = copy_frame(frame, frame->span);
      continue;
    }
    state.base = *sum;
    state.insertions.size = 0;
    state.overflow = false;
    state.merge_status = function->merge_status;
    size_t gained = fold_frame(&state, *sum, frame);
    if (gained)
      *sum = apply_insertions(profile, &state, *sum, gained);
    function->merge_status =
        !state.merge_status && state.overflow ? PK_SPROF_OVERFLOW : state.merge_status;
  }
  fold_all_but_frames(profile, batch);
}

void pk_sprof_adopt(struct pk_sprof *profile, struct pk_sprof_batch *batch) {
  PK_FOR_EACH (function, batch->functions) {
    struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    *find_sum(profile, function, frame) = frame;
  }
  fold_all_but_frames(profile, batch);
  profile->block = batch->entries;
  batch->entries = (struct pk_sprof_entries){0};
  batch->functions.size = 0;
}
