#include "ranges.h"

#include "profkit/support/base/escape.h"
#include "rows.h"

// A sorter's item is this, and then the message as a CSV field.
struct roctx_call {
  uint64_t time, correlation;
  uint32_t thread, operation;
};

// Items of calls that wait for their partners, each followed by its size.
struct call_stack {
  struct pk_buffer bytes;
};

struct pairing {
  struct pk_ranges *ranges;
  struct pk_trace_files *files;
  uint64_t last_time;
  struct pk_idmap threads;
  PK_VECTOR(struct call_stack) pushes; // by id in `threads`
  struct call_stack starts, stops;     // of one range id
};

static void pairing_cleanup(struct pairing *pairing) {
  pk_idmap_cleanup(&pairing->threads);
  PK_FOR_EACH (stack, pairing->pushes)
    pk_buffer_cleanup(&stack->bytes);
  free(pairing->pushes.data);
  pk_buffer_cleanup(&pairing->starts.bytes);
  pk_buffer_cleanup(&pairing->stops.bytes);
}

static void push(struct call_stack *stack, struct pk_str item) {
  pk_put_str(&stack->bytes, item);
  pk_put_le64(&stack->bytes, item.size);
}

// Valid until the next push.
static struct pk_str pop(struct call_stack *stack) {
  size_t size = pk_le64(stack->bytes.data + stack->bytes.size - 8);
  stack->bytes.size -= size + 8;
  return (struct pk_str){stack->bytes.data + stack->bytes.size, size};
}

static struct roctx_call call_of(struct pk_str item) {
  struct roctx_call call;
  memcpy(&call, item.data, sizeof call);
  return call;
}

static struct pk_error *write_range(struct pk_trace_files *files, struct pk_str opening,
                                    uint64_t end) {
  struct roctx_call call = call_of(opening);
  pk_write_call(files, PK_FILE_MARKERS,
                (struct pk_call_row){pk_str_skip(opening, sizeof call), call.thread,
                                     call.correlation, call.time, PK_MAX(end, call.time)});
  return pk_trace_files_flush(files, PK_FLUSH_LARGE);
}

void pk_ranges_cleanup(struct pk_ranges *ranges) {
  pk_sorter_free(ranges->by_time);
  pk_sorter_free(ranges->by_id);
  pk_buffer_cleanup(&ranges->scratch);
}

struct pk_error *pk_ranges_add(struct pk_ranges *ranges, const struct pk_rp_tracer_record *record,
                               struct pk_trace_files *files) {
  struct roctx_call call = {record->begin, record->correlation, record->thread, record->operation};
  ranges->scratch.size = 0;
  pk_put_bytes(&ranges->scratch, &call, sizeof call);
  pk_put_csv_field(&ranges->scratch, pk_str_of(record->name ? record->name : ""));
  struct pk_str item = pk_buffer_str(&ranges->scratch);
  if (call.operation == PK_RP_MARK)
    return write_range(files, item, call.time);
  bool has_id = call.operation == PK_RP_START || call.operation == PK_RP_STOP;
  struct pk_sorter **sorter = has_id ? &ranges->by_id : &ranges->by_time;
  if (!*sorter)
    *sorter = pk_sorter_new();
  return pk_sorter_add(*sorter, has_id ? record->external_id : call.time, item);
}

static struct pk_error *write_unclosed(struct pairing *pairing, struct call_stack *stack) {
  while (stack->bytes.size) {
    struct pk_str item = pop(stack);
    bool is_mark = call_of(item).operation == PK_MARK_OR_PUSH;
    pairing->ranges->unclosed += !is_mark;
    PK_TRY(write_range(pairing->files, item, is_mark ? 0 : pairing->last_time));
  }
  return NULL;
}

static struct pk_error *pair_by_thread(struct pairing *pairing, struct pk_sorter *sorter) {
  for (;;) {
    uint64_t time;
    struct pk_str item;
    PK_TRY(pk_sorter_next(sorter, &time, &item));
    if (!item.data)
      break;
    uint32_t thread = pk_idmap_intern(&pairing->threads, call_of(item).thread);
    PK_GROW_TO(pairing->pushes, thread);
    struct call_stack *stack = &pairing->pushes.data[thread];
    if (call_of(item).operation != PK_RP_POP)
      push(stack, item);
    else if (stack->bytes.size)
      PK_TRY(write_range(pairing->files, pop(stack), time));
    else
      pairing->ranges->unopened++;
  }
  PK_FOR_EACH (stack, pairing->pushes)
    PK_TRY(write_unclosed(pairing, stack));
  return NULL;
}

static struct pk_error *pair_by_id(struct pairing *pairing, struct pk_sorter *sorter) {
  struct call_stack *starts = &pairing->starts, *stops = &pairing->stops;
  for (uint64_t id = 0, previous = 0;; previous = id) {
    struct pk_str item;
    PK_TRY(pk_sorter_next(sorter, &id, &item));
    if (!item.data || id != previous) {
      PK_TRY(write_unclosed(pairing, starts));
      for (; stops->bytes.size; pop(stops))
        pairing->ranges->unopened++;
    }
    if (!item.data)
      return NULL;
    push(call_of(item).operation == PK_RP_START ? starts : stops, item);
    if (starts->bytes.size && stops->bytes.size)
      PK_TRY(write_range(pairing->files, pop(starts), call_of(pop(stops)).time));
  }
}

struct pk_error *pk_ranges_write(struct pk_ranges *ranges, uint64_t last_time,
                                 struct pk_trace_files *files) {
  PK_AUTO(pairing) pairing = {ranges, files, last_time};
  if (ranges->by_time)
    PK_TRY(pair_by_thread(&pairing, ranges->by_time));
  return ranges->by_id ? pair_by_id(&pairing, ranges->by_id) : NULL;
}
