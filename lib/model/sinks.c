#include "profkit/model/sinks.h"

static struct pk_error *filter_event(struct pk_sink *sink, const struct pk_event *event) {
  struct pk_filter_sink *filter = (struct pk_filter_sink *)sink;
  PK_GROW_TO(filter->states, event->track);
  struct pk_id_vector *states = &filter->states.data[event->track];
  unsigned state = states->size ? PK_LAST(*states) : 0;
  if (event->type == PK_END)
    states->size--;
  else
    state = pk_focus_enter(filter->focus, state, event->function);
  if (event->type == PK_BEGIN)
    PK_PUSH(*states, state);
  return pk_focus_shows(state) ? pk_emit(filter->next, event) : NULL;
}

struct pk_filter_sink pk_filter_sink_start(struct pk_focus *focus, struct pk_sink *next) {
  return (struct pk_filter_sink){{filter_event}, .next = next, .focus = focus};
}

void pk_filter_sink_cleanup(struct pk_filter_sink *filter) {
  PK_FOR_EACH (states, filter->states)
    pk_id_vector_cleanup(states);
  free(filter->states.data);
}

// Emits a begin for each of the functions, outermost first, or an end for each, innermost first.
static struct pk_error *emit_stack(struct pk_sink *sink, const struct pk_id_vector *functions,
                                   struct pk_event event) {
  for (size_t i = 0; i < functions->size; i++) {
    event.function = functions->data[event.type == PK_BEGIN ? i : functions->size - 1 - i];
    PK_TRY(pk_emit(sink, &event));
  }
  return NULL;
}

static struct pk_error *clip_event(struct pk_sink *sink, const struct pk_event *event) {
  struct pk_clipper *clipper = (struct pk_clipper *)sink;
  struct pk_period period = clipper->period;
  PK_GROW_TO(clipper->tracks, event->track);
  struct pk_clipped_track *track = &clipper->tracks.data[event->track];
  if (track->has_left)
    return NULL;
  bool is_early =
      event->time < period.from || (event->time == period.from && event->type == PK_END);
  if (!track->has_entered && !is_early) {
    track->has_entered = true;
    PK_TRY(emit_stack(clipper->next, &track->open,
                      (struct pk_event){period.from, event->track, .type = PK_BEGIN}));
  }
  if (event->time >= period.to) {
    track->has_left = true;
    return emit_stack(clipper->next, &track->open,
                      (struct pk_event){period.to, event->track, .type = PK_END});
  }
  pk_follow_stack(&track->open, event);
  return track->has_entered ? pk_emit(clipper->next, event) : NULL;
}

struct pk_clipper pk_clipper_start(struct pk_period period, struct pk_sink *next) {
  return (struct pk_clipper){{clip_event}, .next = next, .period = period};
}

void pk_clipper_cleanup(struct pk_clipper *clipper) {
  PK_FOR_EACH (track, clipper->tracks)
    pk_id_vector_cleanup(&track->open);
  free(clipper->tracks.data);
}
