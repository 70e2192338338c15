#include "profkit/model/call_adder.h"

enum { PREFETCH_DISTANCE = 16, BATCH_SIZE = 4096 };

struct pk_error *pk_call_adder_start(struct pk_call_adder *adder, struct pk_profile *profile,
                                     struct pk_period period) {
  *adder = (struct pk_call_adder){
      .profile = profile,
      .period = period,
      .calls_column = pk_profile_add_calls_column(profile),
      .replayer = {.rules.exit_rule = PK_EXIT_UNWINDS, .tree = &profile->tree},
  };
  profile->has_single_calls = true;
  struct pk_column_key time = {PK_STR("time"), PK_UNIT_NANOSECONDS, "wall", .is_default = true};
  return pk_profile_add_column(profile, time, &adder->time_column);
}

void pk_call_adder_cleanup(struct pk_call_adder *adder) {
  pk_replayer_cleanup(&adder->replayer);
  pk_u64_vector_cleanup(&adder->thread_ids);
  free(adder->tallies.data);
}

void pk_call_adder_add_track(struct pk_call_adder *adder, struct pk_labels labels) {
  pk_replayer_add_tracks(&adder->replayer, adder->replayer.stacks.size + 1);
  PK_LAST(adder->replayer.stacks).path =
      pk_root_path(~pk_profile_add_labels(adder->profile, labels));
  if (adder->profile->slowest.limit)
    PK_PUSH(adder->thread_ids, labels.has_thread ? labels.thread : UINT64_MAX);
}

void pk_call_adder_nest(struct pk_call_adder *adder, const struct pk_call_event_vector *events,
                        struct pk_calls *calls) {
  for (size_t next = 0;
       pk_replay_calls(&adder->replayer, events->data, events->size, &next, calls);)
    adder->replayer.strays++;
}

// False if nothing of the call lies in the period.
static bool clip_call(struct pk_period period, struct pk_call *call) {
  uint64_t end = call->start + call->duration;
  if (call->start >= period.to || (call->start < period.from && end <= period.from))
    return false;
  call->start = PK_MAX(call->start, period.from);
  call->duration = PK_MIN(end, period.to) - call->start;
  return true;
}

static struct pk_error *add_single_call(struct pk_call_adder *adder, const struct pk_call *call) {
  uint64_t thread = adder->thread_ids.size ? adder->thread_ids.data[call->track] : UINT64_MAX;
  return pk_profile_add_single_call(adder->profile, call->node,
                                    (struct pk_single_call){.start = call->start,
                                                            .duration = call->duration,
                                                            .thread = thread,
                                                            .has_thread = thread != UINT64_MAX});
}

struct pk_error *pk_call_adder_add(struct pk_call_adder *adder, const struct pk_calls *calls) {
  const struct pk_profile *profile = adder->profile;
  bool clips = !pk_is_all_time(adder->period);
  bool keeps_single_calls = profile->details & PK_KEEP_DURATIONS || profile->slowest.limit;
  for (size_t i = 0; i < calls->size; i++) {
    size_t ahead = i + PREFETCH_DISTANCE;
    if (ahead < calls->size && calls->data[ahead].node < adder->tallies.size)
      pk_prefetch(&adder->tallies.data[calls->data[ahead].node]);
    struct pk_call call = calls->data[i];
    if (clips && !clip_call(adder->period, &call))
      continue;
    PK_GROW_TO(adder->tallies, call.node);
    struct pk_node_tally *tally = &adder->tallies.data[call.node];
    *tally = (struct pk_node_tally){pk_add_capped(tally->time, call.duration), tally->calls + 1};
    if (keeps_single_calls && !call.lacks_exit)
      PK_TRY(add_single_call(adder, &call));
  }
  return NULL;
}

// A parent comes before its children, so its own time is whole when it leaves that of its parent.
void pk_call_adder_finish(struct pk_call_adder *adder) {
  struct pk_node_tally *tallies = adder->tallies.data;
  uint32_t count = (uint32_t)adder->tallies.size;
  for (uint32_t node = 0; node < count; node++) {
    uint32_t parent = pk_calltree_parent(&adder->profile->tree, node);
    if (parent != PK_NO_ID)
      tallies[parent].time -= PK_MIN(tallies[parent].time, tallies[node].time);
  }
  for (uint32_t node = count; node--;) {
    pk_profile_add(adder->profile, node, adder->time_column, tallies[node].time);
    pk_profile_add(adder->profile, node, adder->calls_column, tallies[node].calls);
  }
  adder->tallies.size = 0;
}

static struct pk_error *add_batch(struct pk_adding_sink *sink) {
  const struct pk_timeline *timeline = sink->timeline;
  while (sink->adder.replayer.stacks.size < timeline->tracks.size) {
    const struct pk_track *track = &timeline->tracks.data[sink->adder.replayer.stacks.size];
    const struct pk_process *process = &timeline->processes.data[track->process];
    pk_call_adder_add_track(&sink->adder, (struct pk_labels){.process = process->real_pid,
                                                             .thread = track->real_tid,
                                                             .process_name = process->name,
                                                             .thread_name = track->name,
                                                             .has_thread = track->is_thread});
  }
  sink->calls.size = 0;
  pk_call_adder_nest(&sink->adder, &sink->events, &sink->calls);
  sink->events.size = 0;
  return pk_call_adder_add(&sink->adder, &sink->calls);
}

static struct pk_error *take_event(struct pk_sink *base, const struct pk_event *event) {
  struct pk_adding_sink *sink = (struct pk_adding_sink *)base;
  if (event->type == PK_INSTANT)
    return NULL;
  PK_PUSH(sink->events,
          (struct pk_call_event){.time = event->time,
                                 .name = pk_profile_add_entry(sink->adder.profile, event->function),
                                 .track = event->track & PK_TRACK_MASK,
                                 .is_enter = event->type == PK_BEGIN});
  return sink->events.size < BATCH_SIZE ? NULL : add_batch(sink);
}

struct pk_error *pk_adding_sink_start(struct pk_adding_sink *sink, struct pk_timeline *timeline,
                                      struct pk_profile *profile, struct pk_period period) {
  *sink = (struct pk_adding_sink){{take_event}, timeline};
  timeline->sink = &sink->sink;
  return pk_call_adder_start(&sink->adder, profile, period);
}

struct pk_error *pk_adding_sink_finish(struct pk_adding_sink *sink) {
  PK_TRY(add_batch(sink));
  pk_call_adder_finish(&sink->adder);
  return NULL;
}

void pk_adding_sink_cleanup(struct pk_adding_sink *sink) {
  pk_call_adder_cleanup(&sink->adder);
  pk_call_event_vector_cleanup(&sink->events);
  pk_calls_cleanup(&sink->calls);
}
