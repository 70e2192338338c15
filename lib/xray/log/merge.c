#include "merge.h"

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/sort.h"

enum {
  OVERLAP_LIMIT = 4096,
  WINDOW_BUDGET = 12 << 20, // shared by the open runs
  MAX_WINDOW = 32 << 10,
  WINDOW_BYTES_PER_RECORD = 128,
};

struct open_run {
  struct pk_xray_cursor cursor;
  struct pk_xray_batch decoded;
  size_t next;
};

// Runs are keyed by the tsc of their next record; the value is the run's number and its slot.
struct pk_xray_merge {
  const struct pk_xray_log *log;
  struct pk_keyed *waiting; // in order, and then a key that is never due
  size_t opened;
  struct pk_keyed *heap;
  size_t heap_size;
  struct open_run *slots;
  size_t slot_count, window;
  struct pk_id_vector free_slots;
};

static size_t count_overlap(const struct pk_xray_log *log, const struct pk_keyed *by_start) {
  PK_AUTO_FREE struct pk_keyed *ends = PK_NEW(struct pk_keyed, OVERLAP_LIMIT + 1);
  size_t open = 0, most = 0;
  for (size_t i = 0; i < log->runs.size && most <= OVERLAP_LIMIT; i++) {
    while (open && pk_keyed_less(ends[0], by_start[i]))
      pk_heap_pop(ends, &open);
    const struct pk_xray_run *run = &log->runs.data[by_start[i].value >> 32];
    pk_heap_push(ends, open++, (struct pk_keyed){run->last_tsc, by_start[i].value});
    most = PK_MAX(most, open);
  }
  return most;
}

struct pk_xray_merge *pk_xray_merge_new(const struct pk_xray_log *log) {
  if (log->has_too_many_runs)
    return NULL;
  size_t count = log->runs.size;
  struct pk_keyed *waiting = PK_NEW(struct pk_keyed, count + 1);
  for (uint32_t run = 0; run < count; run++)
    waiting[run] = (struct pk_keyed){log->runs.data[run].first_tsc, pk_pair(run, 0)};
  pk_sort_keyed(waiting, count);
  waiting[count] = (struct pk_keyed){UINT64_MAX, UINT64_MAX};
  size_t overlap = count_overlap(log, waiting);
  if (overlap > OVERLAP_LIMIT) {
    free(waiting);
    return NULL;
  }

  struct pk_xray_merge *merge = PK_NEW(struct pk_xray_merge, 1);
  *merge = (struct pk_xray_merge){
      .log = log,
      .waiting = waiting,
      .heap = PK_NEW(struct pk_keyed, overlap),
      .slots = PK_NEW(struct open_run, overlap),
      .slot_count = overlap,
      .window = PK_MIN(MAX_WINDOW, WINDOW_BUDGET / (overlap + 1)),
  };
  for (uint32_t slot = 0; slot < overlap; slot++)
    PK_PUSH(merge->free_slots, slot);
  return merge;
}

void pk_xray_merge_free(struct pk_xray_merge *merge) {
  if (!merge)
    return;
  for (size_t slot = 0; slot < merge->slot_count; slot++) {
    pk_reader_cleanup(&merge->slots[slot].cursor.reader);
    pk_xray_batch_cleanup(&merge->slots[slot].decoded);
  }
  free(merge->slots);
  free(merge->free_slots.data);
  free(merge->heap);
  free(merge->waiting);
  free(merge);
}

static struct pk_error *decode_more(const struct pk_xray_merge *merge, struct open_run *run) {
  pk_xray_batch_clear(&run->decoded);
  run->next = 0;
  return merge->log->decode(merge->log, &run->cursor, &run->decoded,
                            merge->window / WINDOW_BYTES_PER_RECORD);
}

static struct pk_error *open_next_run(struct pk_xray_merge *merge) {
  struct pk_keyed entry = merge->waiting[merge->opened++];
  if (merge->free_slots.size) {
    uint32_t slot = merge->free_slots.data[--merge->free_slots.size];
    struct open_run *run = &merge->slots[slot];
    pk_xray_cursor_start(&run->cursor, merge->log, &merge->log->runs.data[entry.value >> 32].extent,
                         merge->window);
    PK_TRY(decode_more(merge, run));
    entry.value |= slot;
    pk_heap_push(merge->heap, merge->heap_size++, entry);
    if (run->decoded.size && run->decoded.data[0].tsc == entry.key)
      return NULL;
  }
  return pk_error_new("%s: the file changed while it was being read", merge->log->input->name);
}

// The latest tsc that the top run may give before it is another run's turn.
static uint64_t end_of_turn(const struct pk_xray_merge *merge) {
  struct pk_keyed runner_up = merge->waiting[merge->opened];
  for (size_t child = 1; child < PK_MIN(merge->heap_size, 3); child++)
    if (pk_keyed_less(merge->heap[child], runner_up))
      runner_up = merge->heap[child];
  return runner_up.key - (runner_up.value < merge->heap[0].value);
}

static void take_turn(struct open_run *run, uint64_t last_tsc, struct pk_xray_batch *batch,
                      size_t limit) {
  const struct pk_xray_record *from = run->decoded.data + run->next;
  const struct pk_xray_record *end =
      from + PK_MIN(run->decoded.size - run->next, limit - batch->size);
  struct pk_xray_record *to = batch->data + batch->size;
  do {
    *to++ = *from;
    if (PK_UNLIKELY(from->extra)) {
      batch->size = (size_t)(to - batch->data);
      pk_xray_restore_extra(batch, pk_xray_stored_extra(&run->decoded, from));
    }
    from++;
  } while (from < end && from->tsc <= last_tsc);
  batch->size = (size_t)(to - batch->data);
  run->next = (size_t)(from - run->decoded.data);
}

struct pk_error *pk_xray_merge_next(struct pk_xray_merge *merge, struct pk_xray_batch *batch,
                                    size_t limit) {
  struct pk_keyed *heap = merge->heap;
  PK_RESERVE(*batch, limit);
  while (!pk_xray_batch_is_full(batch, limit)) {
    if (!merge->heap_size && merge->opened == merge->log->runs.size)
      break;
    if (!merge->heap_size || pk_keyed_less(merge->waiting[merge->opened], heap[0])) {
      PK_TRY(open_next_run(merge));
      continue;
    }
    uint32_t slot = (uint32_t)heap[0].value;
    struct open_run *run = &merge->slots[slot];
    take_turn(run, end_of_turn(merge), batch, limit);
    if (run->next == run->decoded.size)
      PK_TRY(decode_more(merge, run));
    if (run->decoded.size) {
      struct pk_keyed next = {run->decoded.data[run->next].tsc, heap[0].value};
      pk_heap_replace_top(heap, merge->heap_size, next);
    } else {
      pk_heap_pop(heap, &merge->heap_size);
      PK_PUSH(merge->free_slots, slot);
    }
  }
  return NULL;
}
