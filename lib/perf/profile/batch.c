#include "batch.h"

void pk_perf_batch_cleanup(struct pk_perf_batch *batch) {
  free(batch->entries.data);
  pk_id_vector_cleanup(&batch->frames);
  pk_perf_places_cleanup(&batch->places);
  free(batch->recent);
  pk_perf_reader_cleanup(&batch->reader);
  pk_perf_stack_cleanup(&batch->stack);
  for (size_t i = 0; i < PK_PERF_SLOTS; i++) {
    free(batch->slots[i].frames.data);
    pk_id_vector_cleanup(&batch->slots[i].places);
  }
}

static struct pk_perf_place find_place(const struct pk_perf_batch *batch,
                                       const struct pk_perf_last_stack *slot,
                                       struct pk_perf_frame frame) {
  if (frame.mode == PK_PERF_ELSEWHERE)
    return (struct pk_perf_place){.module = PK_PERF_NO_USER_MAP};
  bool in_kernel = frame.mode == PK_PERF_IN_KERNEL;
  const struct pk_perf_map *map =
      pk_perf_find_map(in_kernel ? slot->kernel : slot->user, frame.address);
  if (!map)
    return (struct pk_perf_place){.module =
                                      in_kernel ? PK_PERF_NO_KERNEL_MAP : PK_PERF_NO_USER_MAP};
  return pk_perf_coarsen_place(
      batch->plan->namer,
      (struct pk_perf_place){frame.address - map->start + map->offset, map->module});
}

static uint32_t number_frame(struct pk_perf_batch *batch, const struct pk_perf_last_stack *slot,
                             struct pk_perf_frame frame) {
  uint32_t context = slot->epoch << 2 | frame.mode;
  struct pk_perf_recent_place *recent =
      &batch->recent[(frame.address + context) * UINT64_C(0x9e3779b97f4a7c15) >>
                     (64 - PK_PERF_RECENT_BITS)];
  if (recent->address != frame.address || recent->context != context)
    *recent = (struct pk_perf_recent_place){
        frame.address, context,
        pk_perf_number_place(&batch->places, find_place(batch, slot, frame))};
  return recent->place;
}

static size_t count_equal_frames(const struct pk_perf_last_stack *slot,
                                 const struct pk_perf_stack *stack) {
  size_t most = PK_MIN(slot->frames.size, stack->frames.size), equal = 0;
  for (; equal < most; equal++) {
    const struct pk_perf_frame *old = &slot->frames.data[slot->frames.size - 1 - equal];
    const struct pk_perf_frame *new = &stack->frames.data[stack->frames.size - 1 - equal];
    if (old->address != new->address || old->mode != new->mode)
      break;
  }
  return equal;
}

// The threads of a process share an epoch, and so what has been looked up.
static void set_views(struct pk_perf_batch *batch, struct pk_perf_last_stack *slot,
                      struct pk_perf_view user, struct pk_perf_view kernel) {
  const struct pk_perf_last_stack *same = batch->slots, *end = batch->slots + PK_PERF_SLOTS;
  while (same < end && !(same->epoch && pk_perf_views_equal(same->user, user) &&
                         pk_perf_views_equal(same->kernel, kernel)))
    same++;
  slot->epoch = same < end ? same->epoch : ++batch->epochs;
  slot->user = user;
  slot->kernel = kernel;
  slot->frames.size = 0;
}

static void add_place(struct pk_perf_batch *batch, struct pk_perf_last_stack *slot,
                      struct pk_perf_entry *entry, uint32_t place) {
  if (!entry->added && entry->shared < slot->places.size &&
      slot->places.data[entry->shared] == place) {
    entry->shared++;
    return;
  }
  slot->places.size = entry->shared + entry->added++;
  PK_PUSH(slot->places, place);
  PK_PUSH(batch->frames, place);
}

static void add_stack(struct pk_perf_batch *batch, struct pk_perf_entry entry,
                      struct pk_perf_view user, struct pk_perf_view kernel) {
  struct pk_perf_stack *stack = &batch->stack;
  struct pk_perf_last_stack *slot = &batch->slots[pk_perf_slot_of(entry.tid)];
  if (!slot->epoch || !pk_perf_views_equal(slot->user, user) ||
      !pk_perf_views_equal(slot->kernel, kernel))
    set_views(batch, slot, user, kernel);
  if (slot->entry.tid != entry.tid || slot->entry.pid != entry.pid ||
      slot->entry.command != entry.command || slot->entry.is_cut != entry.is_cut)
    slot->frames.size = slot->places.size = 0;
  if (entry.is_cut)
    add_place(batch, slot, &entry,
              pk_perf_number_place(&batch->places, (struct pk_perf_place){.module = PK_PERF_CUT}));
  size_t equal = slot->frames.size ? count_equal_frames(slot, stack) : 0;
  entry.shared += (uint32_t)equal;
  for (size_t i = stack->frames.size - equal; i--;)
    add_place(batch, slot, &entry, number_frame(batch, slot, stack->frames.data[i]));
  PK_PUSH(batch->entries, entry);
  slot->entry = entry;
  slot->places.size = entry.shared + entry.added;
  struct pk_perf_frames spare = slot->frames;
  slot->frames = stack->frames;
  stack->frames = spare;
}

static void take_sample(void *context, const struct pk_perf_sample *sample) {
  struct pk_perf_batch *batch = context;
  const struct pk_perf_batch_plan *plan = batch->plan;
  const struct pk_perf_recording *recording = plan->namer->binaries->recording;
  const struct pk_perf_processes *processes = &recording->processes;
  const char *command = pk_perf_thread_name(processes, sample->tid, sample->moment);
  unsigned matches =
      pk_perf_filter_match(plan->filter, (struct pk_perf_task){sample->pid, sample->tid,
                                                               pk_str_of(command ? command : "")});
  batch->matches |= matches;
  uint64_t time = sample->time - PK_MIN(sample->time, recording->first_time);
  if (plan->columns[sample->event] == PK_NO_ID || matches != PK_PERF_MATCHES_ALL ||
      !pk_perf_filter_keeps_time(plan->filter, time))
    return;
  struct pk_perf_view user = pk_perf_view_of(processes, sample->pid, sample->moment);
  pk_perf_stack_read(&batch->stack, sample, user);
  add_stack(batch,
            (struct pk_perf_entry){sample->weight, command, sample->pid, sample->tid,
                                   plan->columns[sample->event], .is_cut = batch->stack.is_cut},
            user, pk_perf_view_of(processes, PK_PERF_KERNEL_PID, sample->moment));
}

struct pk_error *pk_perf_batch_read(struct pk_perf_batch *batch,
                                    const struct pk_perf_batch_plan *plan,
                                    struct pk_perf_reader *reader, size_t chunk) {
  batch->plan = plan;
  batch->stack.binaries = plan->namer->binaries;
  batch->entries.size = batch->frames.size = 0;
  for (size_t i = 0; i < PK_PERF_SLOTS; i++)
    batch->slots[i].frames.size = batch->slots[i].places.size = 0;
  if (!batch->recent)
    batch->recent = PK_NEW(struct pk_perf_recent_place, 1 << PK_PERF_RECENT_BITS);
  return pk_perf_read_samples(reader ? reader : &batch->reader, plan->namer->binaries->recording,
                              chunk, take_sample, batch);
}
