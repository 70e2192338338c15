// Gives out the slices of a trace by their start, and outer ones before inner ones.
#include "trace.h"

#include "profkit/support/base/sort.h"

static int compare_by_track(uint32_t a, uint32_t b, const void *context) {
  const struct pk_chrome_trace *trace = context;
  const struct pk_chrome_slice *left = &trace->together.data[a].slice,
                               *right = &trace->together.data[b].slice;
  int order = PK_COMPARE(left->track, right->track);
  return order ? order : PK_COMPARE(left->order, right->order);
}

// Of equal slices the earlier in the file is the outer, but LLVM writes each when it ends.
static int compare_by_reach(uint32_t a, uint32_t b, const void *context) {
  const struct pk_chrome_trace *trace = context;
  const struct pk_chrome_waiting_slice *left = &trace->together.data[a],
                                       *right = &trace->together.data[b];
  int order = PK_COMPARE(right->reach, left->reach);
  return order || !trace->is_from_llvm ? order : PK_COMPARE(right->slice.order, left->slice.order);
}

// Longer slices go first. B events of a track keep their order, so each reaches as far as any after
// it.
static void order_together(struct pk_chrome_trace *trace) {
  struct pk_id_vector *ids = &trace->together_order;
  pk_sort_ids(ids->data, ids->size, compare_by_track, trace);
  const struct pk_chrome_waiting_slice *later = NULL;
  for (size_t i = ids->size; i--;) {
    struct pk_chrome_waiting_slice *waiting = &trace->together.data[ids->data[i]];
    if (!waiting->slice.depth)
      continue;
    if (later && later->slice.track == waiting->slice.track)
      waiting->reach = PK_MAX(waiting->reach, later->reach);
    later = waiting;
  }
  pk_sort_ids(ids->data, ids->size, compare_by_reach, trace);
}

static struct pk_error *gather_together(struct pk_chrome_trace *trace) {
  trace->together.size = trace->together_arguments.size = trace->together_order.size = 0;
  trace->given = 0;
  uint64_t key;
  if (!trace->ahead.data)
    PK_TRY(pk_sorter_next(trace->slices, &key, &trace->ahead));
  while (trace->ahead.data) {
    struct pk_chrome_slice slice;
    struct pk_str arguments = pk_chrome_unpack(trace->ahead, &slice);
    slice.start -= trace->origin;
    slice.end -= trace->origin;
    if (trace->together.size && slice.start != trace->together.data->slice.start)
      break;
    PK_PUSH(trace->together_order, (uint32_t)trace->together.size);
    PK_PUSH(trace->together,
            (struct pk_chrome_waiting_slice){.slice = slice,
                                             .reach = slice.end,
                                             .arguments_offset = trace->together_arguments.size,
                                             .arguments_size = arguments.size});
    pk_put_str(&trace->together_arguments, arguments);
    PK_TRY(pk_sorter_next(trace->slices, &key, &trace->ahead));
  }
  if (trace->together.size > 1)
    order_together(trace);
  return NULL;
}

struct pk_error *pk_chrome_next_slice(struct pk_chrome_trace *trace,
                                      const struct pk_chrome_slice **slice,
                                      struct pk_str *arguments) {
  *slice = NULL;
  if (trace->given == trace->together.size)
    PK_TRY(gather_together(trace));
  if (!trace->together.size)
    return NULL;
  const struct pk_chrome_waiting_slice *waiting =
      &trace->together.data[trace->together_order.data[trace->given++]];
  *slice = &waiting->slice;
  *arguments = (struct pk_str){trace->together_arguments.data + waiting->arguments_offset,
                               waiting->arguments_size};
  return NULL;
}
