// The counters that one process gives in a row for one dispatch make a piece. Pieces are sorted by
// dispatch id, and then merged.
#include "dispatches.h"

#include "../input/counter_titles.h"
#include "counter_kind.h"
#include "profkit/rocm/trace/kernel_name.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/sorter.h"

#include <inttypes.h>

enum { COUNTER_LIMIT = 20000 };

// In the place of a counter's number. An accumulator gets its own once its pass is known in full.
#define UNWANTED (PK_NO_ID - 1)
#define ACCUMULATOR (PK_NO_ID - 2)

// Only one pass has its ranges and calls read, so it decides these for the others.
#define LINKED_FILTERS (PK_ROC_BY_RANGE | PK_ROC_BY_STEP)

// In the sorter, its readings follow it.
struct piece {
  struct pk_roc_dispatch dispatch;
  uint32_t series; // the same in all passes, for one kernel name on one device of one rank
  uint32_t count;
  bool is_selected, is_later_pass;
};

struct held_piece {
  struct piece piece;
  size_t first_reading;
};

PK_DEFINE_VECTOR(readings, struct pk_roc_reading)

// What a process says of its PK_ROC_ACCUMULATOR.
struct accumulator {
  uint32_t name, counter; // as the input has the former; the latter is its number
  uint32_t level_name;    // what a level counter of the process would make of it
  bool is_given, has_level, has_other_level;
};

struct merge {
  struct pk_roc_trace *trace;
  struct pk_roc_dispatch_scan *scan;
  struct pk_sorter *sorter;
  struct pk_remap counters, bare_names; // by name
  uint64_t unmatched;                   // dispatches of a workload that only its later passes have

  struct pk_remap level_names; // by the name of a level counter: that of its accumulator
  PK_VECTOR(struct accumulator) accumulators; // by process

  struct pk_idmap users, used_devices; // by process and device; by recording and device
  struct pk_id_vector queue_by_user, users_by_device;
  struct pk_idmap ranks, queues, series;

  struct piece piece; // that is being filled
  bool has_piece;
  struct readings readings;
  struct pk_buffer item;

  PK_VECTOR(struct held_piece) held; // those with the current id, whose readings are in `readings`
  struct pk_id_vector next_by_piece, last_by_series;
  struct readings merged;
  struct pk_id_vector places, givers; // in `merged`, by counter; the process behind each place
};

static void merge_cleanup(struct merge *merge) {
  pk_sorter_free(merge->sorter);
  pk_remap_cleanup(&merge->counters);
  pk_remap_cleanup(&merge->bare_names);
  struct pk_idmap *maps[] = {&merge->users, &merge->used_devices, &merge->ranks, &merge->queues,
                             &merge->series};
  for (size_t i = 0; i < PK_COUNT(maps); i++)
    pk_idmap_cleanup(maps[i]);
  struct pk_id_vector *lists[] = {&merge->queue_by_user, &merge->users_by_device,
                                  &merge->next_by_piece, &merge->last_by_series,
                                  &merge->places,        &merge->givers};
  for (size_t i = 0; i < PK_COUNT(lists); i++)
    pk_id_vector_cleanup(lists[i]);
  readings_cleanup(&merge->readings);
  readings_cleanup(&merge->merged);
  pk_buffer_cleanup(&merge->item);
  free(merge->held.data);
  pk_remap_cleanup(&merge->level_names);
  free(merge->accumulators.data);
}

static const struct pk_roc_recording *recording_of(const struct merge *merge, uint32_t process) {
  return merge->trace->recordings.all.data[pk_roc_process(merge->trace, process)->scope];
}

// A queue is a device as one rank of one program uses it. Ranks are recordings of their own, but
// for the processes in one file of rocprof. rocprof-compute numbers the dispatches of them all.
static uint32_t find_queue(struct merge *merge, const struct pk_roc_event *event) {
  uint32_t user = pk_idmap_intern(&merge->users, pk_pair(event->process, event->device));
  if (user < merge->queue_by_user.size)
    return merge->queue_by_user.data[user];
  const struct pk_roc_recording *recording = recording_of(merge, event->process);
  uint32_t used = pk_idmap_intern(&merge->used_devices, pk_pair(recording->id, event->device));
  PK_GROW_TO(merge->users_by_device, used);
  uint32_t place = recording->home->workload ? 0 : merge->users_by_device.data[used]++;
  uint32_t rank = pk_idmap_intern(&merge->ranks, pk_pair(recording->program, place));
  uint32_t device_name = pk_roc_device(merge->trace, event->device)->name;
  PK_PUSH(merge->queue_by_user, pk_idmap_intern(&merge->queues, pk_pair(rank, device_name)));
  return PK_LAST(merge->queue_by_user);
}

// rocprof-compute may shorten the names in only some files of a workload.
static uint32_t name_to_match(struct merge *merge, const struct pk_roc_event *event) {
  if (!recording_of(merge, event->process)->home->workload)
    return event->name;
  uint32_t known = pk_remap_get(&merge->bare_names, event->name);
  if (known != PK_NO_ID)
    return known;
  struct pk_str name = pk_roc_without_kd(pk_roc_text(merge->trace, event->name));
  return pk_remap_set(&merge->bare_names, event->name,
                      pk_strpool_intern(merge->trace->names, pk_roc_truncate_kernel(name)));
}

static void start_piece(struct merge *merge, const struct pk_roc_event *event) {
  memset(&merge->piece, 0, sizeof merge->piece); // Its padding may go to a file.
  merge->has_piece = true;
  struct pk_roc_dispatch *dispatch = &merge->piece.dispatch;
  dispatch->name = event->name;
  dispatch->device = event->device;
  dispatch->id = event->dispatch;
  dispatch->workgroups = pk_roc_workgroups(event);
  dispatch->start = event->start;
  dispatch->end = event->end;
  dispatch->process = event->process;
  dispatch->correlation = event->correlation;
  dispatch->thread = event->thread;
  merge->piece.series = pk_idmap_intern(
      &merge->series, pk_pair(find_queue(merge, event), name_to_match(merge, event)));
  merge->piece.is_later_pass = recording_of(merge, event->process)->is_later_pass;
  merge->piece.is_selected =
      pk_roc_selects(merge->trace, event, PK_ROC_ALL_FILTERS & ~LINKED_FILTERS);
}

static struct pk_error *finish_piece(struct merge *merge) {
  if (!merge->has_piece)
    return NULL;
  PK_RESERVE(merge->readings, 1);
  merge->piece.count = (uint32_t)merge->readings.size;
  merge->item.size = merge->readings.size = 0;
  pk_put_str(&merge->item, (struct pk_str){(const char *)&merge->piece, sizeof merge->piece});
  pk_put_str(&merge->item, (struct pk_str){(const char *)merge->readings.data,
                                           merge->piece.count * sizeof *merge->readings.data});
  return pk_sorter_add(merge->sorter, merge->piece.dispatch.id, pk_buffer_str(&merge->item));
}

static uint32_t number_counter(struct merge *merge, uint32_t name) {
  struct pk_roc_dispatch_scan *scan = merge->scan;
  struct pk_str text = pk_roc_text(merge->trace, name);
  uint32_t known = pk_remap_get(&merge->counters, name);
  if (known != PK_NO_ID && known != ACCUMULATOR)
    return known;
  if (!scan->wants(scan->context, text))
    return pk_remap_set(&merge->counters, name, UNWANTED);
  PK_PUSH(scan->counters, (struct pk_roc_counter){name, pk_roc_counter_is_rate(text)});
  return pk_remap_set(&merge->counters, name, (uint32_t)scan->counters.size - 1);
}

static uint32_t meet_counter(struct merge *merge, uint32_t name) {
  struct pk_str text = pk_roc_text(merge->trace, name);
  const char *accumulator = pk_roc_accumulator_of(text);
  if (accumulator)
    pk_remap_set(&merge->level_names, name,
                 pk_strpool_intern(merge->trace->names, pk_str_of(accumulator)));
  return pk_roc_same_title(text, PK_STR(PK_ROC_ACCUMULATOR))
             ? pk_remap_set(&merge->counters, name, ACCUMULATOR)
             : number_counter(merge, name);
}

static void note_accumulator(struct merge *merge, const struct pk_roc_event *event,
                             uint32_t counter) {
  uint32_t level_name = pk_remap_get(&merge->level_names, event->counter);
  if (counter != ACCUMULATOR && level_name == PK_NO_ID)
    return;
  PK_GROW_TO(merge->accumulators, event->process);
  struct accumulator *accumulator = &merge->accumulators.data[event->process];
  if (counter == ACCUMULATOR) {
    accumulator->is_given = true;
    accumulator->name = event->counter;
    return;
  }
  accumulator->has_other_level |= accumulator->has_level && accumulator->level_name != level_name;
  accumulator->has_level = true;
  accumulator->level_name = level_name;
}

// An accumulator is named for the level counter of its pass, if that has only one.
static void number_accumulators(struct merge *merge) {
  PK_FOR_EACH (accumulator, merge->accumulators) {
    bool is_clear = accumulator->has_level && !accumulator->has_other_level;
    if (accumulator->is_given)
      accumulator->counter =
          number_counter(merge, is_clear ? accumulator->level_name : accumulator->name);
  }
}

static bool continues_piece(const struct merge *merge, const struct pk_roc_event *event) {
  const struct pk_roc_dispatch *current = &merge->piece.dispatch;
  return merge->has_piece && merge->readings.size < COUNTER_LIMIT &&
         event->dispatch == current->id && event->name == current->name &&
         event->process == current->process && event->device == current->device;
}

static struct pk_error *add_counter(void *context, const struct pk_roc_event *event) {
  struct merge *merge = context;
  uint32_t counter = pk_remap_get(&merge->counters, event->counter);
  if (PK_UNLIKELY(counter == PK_NO_ID))
    counter = meet_counter(merge, event->counter);
  note_accumulator(merge, event, counter);
  if (counter == COUNTER_LIMIT)
    return pk_error_new("there are more than %d different counters", COUNTER_LIMIT);
  if (!continues_piece(merge, event)) {
    PK_TRY(finish_piece(merge));
    start_piece(merge, event);
  }
  // A piece without readings may still be the one that has the times or the links.
  if (counter != UNWANTED)
    PK_PUSH(merge->readings, (struct pk_roc_reading){counter, event->instances, event->value});
  return NULL;
}

static void merge_readings(struct merge *merge, const struct held_piece *held) {
  uint32_t process = held->piece.dispatch.process;
  for (size_t i = 0; i < held->piece.count; i++) {
    struct pk_roc_reading reading = merge->readings.data[held->first_reading + i];
    if (reading.counter == ACCUMULATOR)
      reading.counter = merge->accumulators.data[process].counter;
    if (reading.counter == UNWANTED)
      continue;
    uint32_t *place = &merge->places.data[reading.counter];
    if (*place >= merge->merged.size || merge->merged.data[*place].counter != reading.counter) {
      *place = (uint32_t)merge->merged.size;
      merge->givers.data[*place] = process;
      PK_PUSH(merge->merged, reading);
    } else if (merge->givers.data[*place] == process) {
      merge->merged.data[*place].value += reading.value;
      merge->merged.data[*place].instances += reading.instances;
    }
  }
}

static struct pk_error *give_dispatch(struct merge *merge, uint32_t first) {
  const struct piece *linked = &merge->held.data[first].piece;
  struct pk_roc_dispatch dispatch = linked->dispatch;
  merge->merged.size = 0;
  for (uint32_t id = first; id != PK_NO_ID; id = merge->next_by_piece.data[id]) {
    const struct held_piece *held = &merge->held.data[id];
    merge_readings(merge, held);
    if (linked->is_later_pass && !held->piece.is_later_pass)
      linked = &held->piece;
  }
  if (!linked->is_selected || !merge->merged.size)
    return NULL;
  merge->unmatched +=
      linked->is_later_pass && recording_of(merge, dispatch.process)->home->workload;
  dispatch.process = linked->dispatch.process;
  dispatch.correlation = linked->dispatch.correlation;
  dispatch.thread = linked->dispatch.thread;
  PK_FOR_EACH (reading, merge->merged)
    if (merge->scan->counters.data[reading->counter].is_rate)
      reading->value /= reading->instances;
  return merge->scan->take(merge->scan->context, &dispatch, merge->merged.data, merge->merged.size);
}

// The pieces of each series make a list, and `last_by_series` is reset as each list is given.
static struct pk_error *give_held(struct merge *merge) {
  for (uint32_t id = 0; id < merge->held.size; id++) {
    uint32_t *last = &merge->last_by_series.data[merge->held.data[id].piece.series];
    if (*last != PK_NO_ID)
      PK_TRY(give_dispatch(merge, id));
    *last = PK_NO_ID;
  }
  merge->held.size = merge->next_by_piece.size = merge->readings.size = 0;
  return NULL;
}

static void hold(struct merge *merge, struct pk_str item) {
  struct held_piece held = {.first_reading = merge->readings.size};
  memcpy(&held.piece, item.data, sizeof held.piece);
  PK_RESERVE(merge->readings, held.piece.count + 1);
  pk_copy((char *)(merge->readings.data + held.first_reading),
          pk_str_skip(item, sizeof held.piece));
  merge->readings.size += held.piece.count;
  uint32_t id = (uint32_t)merge->held.size, *last = &merge->last_by_series.data[held.piece.series];
  if (*last != PK_NO_ID)
    merge->next_by_piece.data[*last] = id;
  *last = id;
  PK_PUSH(merge->next_by_piece, PK_NO_ID);
  PK_PUSH(merge->held, held);
}

static struct pk_error *merge_pieces(struct merge *merge) {
  PK_GROW_TO(merge->places, merge->scan->counters.size);
  PK_GROW_TO(merge->givers, merge->scan->counters.size);
  while (merge->last_by_series.size < merge->series.keys.size)
    PK_PUSH(merge->last_by_series, PK_NO_ID);
  for (;;) {
    uint64_t id;
    struct pk_str item;
    PK_TRY(pk_sorter_next(merge->sorter, &id, &item));
    if (merge->held.size && (!item.data || id != merge->held.data[0].piece.dispatch.id))
      PK_TRY(give_held(merge));
    if (!item.data)
      return NULL;
    hold(merge, item);
  }
}

struct pk_error *pk_roc_scan_dispatches(struct pk_roc_trace *trace,
                                        struct pk_roc_dispatch_scan *scan) {
  PK_AUTO(merge) merge = {trace, scan, pk_sorter_new()};
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_COUNTER), PK_ROC_EVERYTHING,
                                                   LINKED_FILTERS, add_counter, &merge}));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_COUNTER)));
  PK_TRY(finish_piece(&merge));
  number_accumulators(&merge);
  PK_TRY(merge_pieces(&merge));
  if (merge.unmatched && !trace->selection.filters)
    pk_warn("the workload's passes differ: its first lacks the id or kernel name of %" PRIu64
            " of the dispatches, and these count apart",
            merge.unmatched);
  return NULL;
}
