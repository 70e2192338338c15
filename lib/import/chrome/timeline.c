// Emits slices as a timeline. Each takes the first lane of its track in which it fits, and only
// those of the host nest.
#include "trace.h"

#include <inttypes.h>

enum { LANE_LIMIT = 10000 };

struct frame {
  uint64_t end;
  uint32_t function, depth;
};

struct lane {
  uint32_t track; // of the timeline
  PK_VECTOR(struct frame) frames;
};

PK_DEFINE_VECTOR(lanes, struct lane)

struct emitter {
  struct pk_chrome_trace *trace;
  struct pk_timeline *timeline;
  struct pk_remap processes;
  PK_VECTOR(struct lanes) lanes; // by track of the trace
  struct pk_event_arguments arguments;
};

static void emitter_cleanup(struct emitter *emitter) {
  pk_remap_cleanup(&emitter->processes);
  PK_FOR_EACH (lanes, emitter->lanes) {
    PK_FOR_EACH (lane, *lanes)
      free(lane->frames.data);
    lanes_cleanup(lanes);
  }
  free(emitter->lanes.data);
  pk_event_arguments_cleanup(&emitter->arguments);
}

static uint32_t find_process(struct emitter *emitter, uint32_t id) {
  uint32_t known = pk_remap_get(&emitter->processes, id);
  if (known != PK_NO_ID)
    return known;
  const struct pk_chrome_process *process = &emitter->trace->processes.data[id];
  PK_AUTO(pk_buffer) name = {0};
  pk_put_str(&name, pk_chrome_text(emitter->trace, process->name));
  if (!name.size)
    pk_put_format(&name, "process %" PRIu64, process->pid);
  return pk_remap_set(
      &emitter->processes, id,
      pk_timeline_add_process(emitter->timeline, process->pid, pk_buffer_str(&name)));
}

static uint32_t add_lane(struct emitter *emitter, const struct pk_chrome_track *track,
                         size_t index) {
  PK_AUTO(pk_buffer) name = {0};
  pk_put_str(&name, pk_chrome_text(emitter->trace, track->name));
  if (!name.size && track->kind == PK_TRACK_ASYNC)
    pk_put(&name, "async");
  else if (!name.size)
    pk_put_format(&name, "%s %" PRIu64, track->is_thread ? "thread" : "stream", track->tid);
  if (index)
    pk_put_format(&name, " (lane %zu)", index + 1);
  bool is_thread = track->is_thread && !index;
  uint32_t id = pk_timeline_add_track(emitter->timeline, find_process(emitter, track->process),
                                      is_thread ? track->tid : 0, is_thread, pk_buffer_str(&name));
  emitter->timeline->tracks.data[id].kind = track->kind;
  return id;
}

static struct pk_error *close_until(struct emitter *emitter, struct lane *lane,
                                    const struct pk_chrome_slice *next) {
  for (; lane->frames.size; lane->frames.size--) {
    const struct frame *top = &PK_LAST(lane->frames);
    if (!pk_chrome_is_over(top->end, top->depth, next))
      break;
    PK_TRY(pk_emit(emitter->timeline->sink,
                   &(struct pk_event){top->end, lane->track, top->function, PK_END}));
  }
  return NULL;
}

static struct pk_error *find_lane(struct emitter *emitter, const struct pk_chrome_slice *slice,
                                  struct lane **found) {
  const struct pk_chrome_track *track = &emitter->trace->tracks.data[slice->track];
  struct lanes *lanes = &emitter->lanes.data[slice->track];
  bool nests = track->kind == PK_TRACK_HOST || slice->form == PK_CHROME_INSTANT;
  for (size_t i = 0; i < LANE_LIMIT; i++) {
    if (i == lanes->size)
      PK_PUSH(*lanes, (struct lane){add_lane(emitter, track, i)});
    struct lane *lane = *found = &lanes->data[i];
    PK_TRY(close_until(emitter, lane, slice));
    if (!lane->frames.size || (nests && slice->end <= PK_LAST(lane->frames).end))
      return NULL;
  }
  return pk_error_new("more than %d slices of one track overlap", LANE_LIMIT);
}

static struct pk_error *begin_slice(struct emitter *emitter, const struct pk_chrome_slice *slice,
                                    struct pk_str arguments) {
  struct lane *lane = NULL;
  PK_TRY(find_lane(emitter, slice, &lane));
  uint32_t function = pk_chrome_function(emitter->trace, slice->name, arguments);
  if (slice->form != PK_CHROME_INSTANT)
    PK_PUSH(lane->frames, (struct frame){slice->end, function, slice->depth});
  emitter->arguments.size = 0;
  while (arguments.size)
    PK_PUSH(emitter->arguments, pk_chrome_take_argument(&arguments));
  return pk_emit(
      emitter->timeline->sink,
      &(struct pk_event){.time = slice->start,
                         .track = lane->track,
                         .function = function,
                         .type = slice->form == PK_CHROME_INSTANT ? PK_INSTANT : PK_BEGIN,
                         .argument_count = (uint32_t)emitter->arguments.size,
                         .arguments = emitter->arguments.data});
}

struct pk_error *pk_chrome_emit_timeline(struct pk_chrome_trace *trace,
                                         struct pk_thread_filter *threads,
                                         struct pk_timeline *timeline) {
  PK_AUTO(emitter) emitter = {trace, timeline};
  PK_GROW_TO(emitter.lanes, trace->tracks.size);
  for (;;) {
    const struct pk_chrome_slice *slice;
    struct pk_str arguments;
    PK_TRY(pk_chrome_next_slice(trace, &slice, &arguments));
    if (!slice)
      break;
    if (pk_chrome_keeps_track(threads, &trace->tracks.data[slice->track]))
      PK_TRY(begin_slice(&emitter, slice, arguments));
  }
  PK_FOR_EACH (lanes, emitter.lanes)
    PK_FOR_EACH (lane, *lanes)
      PK_TRY(close_until(&emitter, lane, &(struct pk_chrome_slice){.start = UINT64_MAX}));
  return NULL;
}
