#include "batch.h"

void pk_perf_batch_cleanup(struct pk_perf_batch *batch) {
  free(batch->entries.data);
  pk_id_vector_cleanup(&batch->frames);
  free(batch->places.data);
  pk_idmap_cleanup(&batch->place_keys);
  pk_perf_reader_cleanup(&batch->reader);
  pk_perf_stack_cleanup(&batch->stack);
  for (size_t i = 0; i < PK_PERF_SLOTS; i++)
    free(batch->slots[i].frames.data);
}

// A place whose key another one has taken gets the next that is free.
static uint32_t number_place(struct pk_perf_batch *batch, struct pk_perf_place place) {
  for (uint64_t key = place.offset + place.module * UINT64_C(0x9e3779b97f4a7c15);; key++) {
    uint32_t id = pk_idmap_intern(&batch->place_keys, key);
    if (id == batch->places.size) {
      PK_PUSH(batch->places, place);
      pk_perf_namer_prepare(batch->plan->namer, place);
    }
    if (batch->places.data[id].offset == place.offset &&
        batch->places.data[id].module == place.module)
      return id;
  }
}

static struct pk_perf_place find_place(const struct pk_perf_last_stack *slot,
                                       struct pk_perf_frame frame) {
  if (frame.mode == PK_PERF_ELSEWHERE)
    return (struct pk_perf_place){.module = PK_PERF_NO_USER_MAP};
  bool in_kernel = frame.mode == PK_PERF_IN_KERNEL;
  const struct pk_perf_map *map =
      pk_perf_find_map(in_kernel ? slot->kernel : slot->user, frame.address);
  if (!map)
    return (struct pk_perf_place){.module =
                                      in_kernel ? PK_PERF_NO_KERNEL_MAP : PK_PERF_NO_USER_MAP};
  return (struct pk_perf_place){frame.address - map->start + map->offset, map->module};
}

// The innermost frame is never shared.
static uint32_t count_shared(const struct pk_perf_last_stack *slot,
                             const struct pk_perf_stack *stack) {
  const struct pk_perf_frame *old = slot->frames.data + slot->frames.size;
  const struct pk_perf_frame *new = stack->frames.data + stack->frames.size;
  size_t most = PK_MIN(slot->frames.size, stack->frames.size - 1);
  uint32_t shared = 0;
  while (shared < most && (--old)->address == (--new)->address && old->mode == new->mode)
    shared++;
  return shared;
}

static void add_stack(struct pk_perf_batch *batch, struct pk_perf_entry entry,
                      struct pk_perf_view user, struct pk_perf_view kernel) {
  const struct pk_perf_stack *stack = &batch->stack;
  struct pk_perf_last_stack *slot = &batch->slots[pk_perf_slot_of(entry.tid)];
  if (slot->frames.size && slot->entry.tid == entry.tid && slot->entry.pid == entry.pid &&
      slot->entry.command == entry.command && slot->entry.is_cut == entry.is_cut &&
      pk_perf_views_equal(slot->user, user) && pk_perf_views_equal(slot->kernel, kernel))
    entry.shared = count_shared(slot, stack);
  entry.added = (uint32_t)stack->frames.size - entry.shared;
  PK_PUSH(batch->entries, entry);
  slot->entry = entry;
  slot->user = user;
  slot->kernel = kernel;
  slot->frames.size = 0;
  PK_APPEND(slot->frames, stack->frames.data, stack->frames.size);
  for (size_t i = entry.added; i--;)
    PK_PUSH(batch->frames, number_place(batch, find_place(slot, stack->frames.data[i])));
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
    batch->slots[i].frames.size = 0;
  return pk_perf_read_samples(reader ? reader : &batch->reader, plan->namer->binaries->recording,
                              chunk, take_sample, batch);
}
