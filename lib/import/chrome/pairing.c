// Joins the events that begin and end a slice, in order of time.
//
// An E without a name ends its track's latest slice, and one with a name the latest of that name.
// Slices above that one were left without an exit, as by a throw, and have no duration, unless an E
// of their own follows. Those that are open at the end last until their track's last event.
#include "trace.h"

// The arguments of an open slice belong to it. A closed one has another form.
struct open_slice {
  struct pk_chrome_slice slice;
  struct pk_buffer arguments;
  uint32_t place;
};

PK_DEFINE_VECTOR(open_slices, struct open_slice)

// A name on a track.
struct place {
  uint32_t open_count;
  struct open_slice left; // the latest that was left without an exit
};

struct pairing {
  struct pk_chrome_trace *trace;
  PK_VECTOR(struct open_slices) stacks; // by track, and one more for the current asynchronous id
  struct pk_idmap place_ids;
  PK_VECTOR(struct place) places;
  struct pk_sorter *async; // by id, and then by time
  uint64_t order;
};

static void pairing_cleanup(struct pairing *pairing) {
  PK_FOR_EACH (stack, pairing->stacks) {
    PK_FOR_EACH (open, *stack)
      pk_buffer_cleanup(&open->arguments);
    open_slices_cleanup(stack);
  }
  free(pairing->stacks.data);
  pk_idmap_cleanup(&pairing->place_ids);
  PK_FOR_EACH (place, pairing->places)
    pk_buffer_cleanup(&place->left.arguments);
  free(pairing->places.data);
  pk_sorter_free(pairing->async);
}

static void push(struct pairing *pairing, struct open_slices *stack, struct pk_chrome_slice begin,
                 struct pk_str arguments) {
  begin.order = pairing->order++;
  PK_PUSH(*stack, (struct open_slice){begin});
  if (arguments.size)
    pk_put_str(&PK_LAST(*stack).arguments, arguments);
}

static struct pk_error *close_slice(struct pairing *pairing, struct open_slice *open, uint64_t end,
                                    enum pk_chrome_form form, struct pk_str end_arguments) {
  PK_AUTO(pk_buffer) arguments = open->arguments;
  struct pk_chrome_slice slice = open->slice;
  *open = (struct open_slice){0};
  slice.end = end;
  slice.form = form;
  if (end_arguments.size)
    pk_put_str(&arguments, end_arguments);
  pairing->trace->unfinished += form == PK_CHROME_UNFINISHED;
  return pk_chrome_sort_slice(pairing->trace, pairing->trace->slices, slice.start, slice,
                              pk_buffer_str(&arguments));
}

static struct pk_error *give_up_on(struct pairing *pairing, struct open_slice *left) {
  if (left->slice.form != PK_CHROME_BEGIN)
    return NULL;
  return close_slice(pairing, left, left->slice.start, PK_CHROME_UNFINISHED, PK_STR(""));
}

static struct pk_error *close_all(struct pairing *pairing, struct open_slices *stack) {
  while (stack->size) {
    struct open_slice *open = &stack->data[--stack->size];
    uint64_t end = pairing->trace->tracks.data[open->slice.track].last_time;
    PK_TRY(close_slice(pairing, open, PK_MAX(end, open->slice.start), PK_CHROME_UNFINISHED,
                       PK_STR("")));
  }
  return NULL;
}

static uint32_t find_place(struct pairing *pairing, const struct pk_chrome_slice *half) {
  uint32_t id = pk_idmap_intern(&pairing->place_ids, pk_pair(half->track, half->name));
  PK_GROW_TO(pairing->places, id);
  return id;
}

static void begin_slice(struct pairing *pairing, struct pk_chrome_slice begin,
                        struct pk_str arguments) {
  struct open_slices *stack = &pairing->stacks.data[begin.track];
  begin.depth = (uint32_t)stack->size + 1;
  push(pairing, stack, begin, arguments);
  PK_LAST(*stack).place = find_place(pairing, &begin);
  pairing->places.data[PK_LAST(*stack).place].open_count++;
}

static struct pk_error *end_slice(struct pairing *pairing, struct pk_chrome_slice end,
                                  struct pk_str arguments) {
  struct open_slices *stack = &pairing->stacks.data[end.track];
  bool ends_top = stack->size && (!end.name || end.name == PK_LAST(*stack).slice.name);
  uint32_t id = ends_top ? PK_LAST(*stack).place : find_place(pairing, &end);
  struct place *place = &pairing->places.data[id];
  if (!place->open_count && place->left.slice.form == PK_CHROME_BEGIN)
    return close_slice(pairing, &place->left, end.start, PK_CHROME_SLICE, arguments);
  if (!place->open_count) {
    pairing->trace->stray_ends++;
    return NULL;
  }
  for (; PK_LAST(*stack).place != id; stack->size--) {
    struct place *passed = &pairing->places.data[PK_LAST(*stack).place];
    PK_TRY(give_up_on(pairing, &passed->left));
    passed->open_count--;
    passed->left = PK_LAST(*stack);
  }
  place->open_count--;
  return close_slice(pairing, &stack->data[--stack->size], end.start, PK_CHROME_SLICE, arguments);
}

static struct pk_error *pair_on_tracks(struct pairing *pairing) {
  for (;;) {
    uint64_t time;
    struct pk_str item;
    PK_TRY(pk_sorter_next(pairing->trace->halves, &time, &item));
    if (!item.data)
      break;
    struct pk_chrome_slice half;
    struct pk_str arguments = pk_chrome_unpack(item, &half);
    if (half.async_id)
      PK_TRY(pk_sorter_add(pairing->async, half.async_id, item));
    else if (half.form == PK_CHROME_BEGIN)
      begin_slice(pairing, half, arguments);
    else
      PK_TRY(end_slice(pairing, half, arguments));
  }
  PK_FOR_EACH (stack, pairing->stacks)
    PK_TRY(close_all(pairing, stack));
  PK_FOR_EACH (place, pairing->places)
    PK_TRY(give_up_on(pairing, &place->left));
  return NULL;
}

static struct pk_error *pair_by_id(struct pairing *pairing) {
  struct open_slices *stack = &PK_LAST(pairing->stacks);
  for (uint64_t id = 0, next = 0;; id = next) {
    struct pk_str item;
    PK_TRY(pk_sorter_next(pairing->async, &next, &item));
    if (!item.data || next != id)
      PK_TRY(close_all(pairing, stack));
    if (!item.data)
      return NULL;
    struct pk_chrome_slice half;
    struct pk_str arguments = pk_chrome_unpack(item, &half);
    if (half.form == PK_CHROME_BEGIN)
      push(pairing, stack, half, arguments);
    else if (stack->size)
      PK_TRY(close_slice(pairing, &stack->data[--stack->size], half.start, PK_CHROME_SLICE,
                         arguments));
    else
      pairing->trace->stray_ends++;
  }
}

struct pk_error *pk_chrome_pair_events(struct pk_chrome_trace *trace) {
  PK_AUTO(pairing) pairing = {trace, .async = pk_sorter_new()};
  PK_GROW_TO(pairing.stacks, trace->tracks.size);
  PK_TRY(pair_on_tracks(&pairing));
  pk_sorter_free(trace->halves);
  trace->halves = NULL;
  return pair_by_id(&pairing);
}
