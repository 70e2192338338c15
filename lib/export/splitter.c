#include "profkit/export/timelines.h"

#include "profkit/model/sinks.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/id_set.h"

#include <unistd.h>

// No format takes more for an event, or the declaration of its track, apart from their texts.
enum { EVENT_ROOM = 128, TRACK_ROOM = 512, ESCAPED_BYTE_ROOM = 6 };

// Perfetto v47 shows deeper slices at the wrong level.
enum { PERFETTO_LEVELS = 255 };

struct track {
  uint32_t depth;
  // The rest is kept only where there are pieces.
  struct pk_id_vector open; // functions
  uint64_t room;            // for a begin or an end of each of them
  uint64_t time;            // of its latest event, or where it was cut
  bool is_written;          // whether its slices are open in the current piece
};

struct pk_splitter {
  struct pk_sink sink;
  const struct pk_timeline *timeline;
  struct pk_split_options options;
  struct pk_output *output;
  void *writer;
  PK_VECTOR(struct track) tracks;
  uint64_t closing_room; // for the ends of all written slices
  size_t pieces;
  uint32_t greatest_depth;
  struct pk_id_set flows; // that started in the current piece
  struct pk_event_arguments arguments;
};

static void put_piece_path(struct pk_buffer *out, const char *path, size_t piece) {
  const char *name = basename(path);
  struct pk_str unpacked = pk_str_of(name);
  pk_str_drop_suffix(&unpacked, ".gz");
  const char *dot = memrchr(name, '.', unpacked.size);
  dot = dot && dot > name ? dot : pk_str_end(unpacked);
  pk_put_format(out, "%.*s.%zu%s", (int)(dot - path), path, piece, dot);
}

static struct pk_error *start_piece(struct pk_splitter *splitter) {
  const struct pk_split_options *options = &splitter->options;
  splitter->pieces++;
  pk_id_set_cleanup(&splitter->flows);
  PK_AUTO(pk_buffer) path = {0};
  if (options->piece_size)
    put_piece_path(&path, options->path, splitter->pieces);
  PK_AUTO(pk_output) *previous = splitter->output;
  splitter->output = NULL;
  PK_TRY(pk_output_open_as_named(path.size ? path.data : options->path, options->kind,
                                 &splitter->output));
  if (previous)
    PK_TRY(pk_output_join(splitter->output, &previous));
  splitter->writer =
      options->writer->start(splitter->timeline, options->description, &splitter->output->pending);
  return NULL;
}

static void finish_piece(struct pk_splitter *splitter) {
  splitter->options.writer->finish(splitter->writer);
  splitter->writer = NULL;
}

struct pk_error *pk_splitter_finish(struct pk_splitter *splitter) {
  finish_piece(splitter);
  PK_TRY(pk_output_commit(splitter->output));
  if (splitter->greatest_depth > PERFETTO_LEVELS)
    pk_warn("slices nest %u levels deep, and Perfetto shows only %d rightly; "
            "`prof-convert --hide=REGEX` takes levels out",
            splitter->greatest_depth, PERFETTO_LEVELS);
  PK_AUTO(pk_buffer) next = {0};
  if (splitter->options.piece_size)
    put_piece_path(&next, splitter->options.path, splitter->pieces + 1);
  if (next.size && access(next.data, F_OK) == 0)
    pk_warn("wrote %zu piece%s; %s and any after it are older, and not part of this trace",
            splitter->pieces, pk_plural(splitter->pieces), next.data);
  return NULL;
}

void pk_splitter_cleanup(struct pk_splitter **pointer) {
  struct pk_splitter *splitter = *pointer;
  if (!splitter)
    return;
  if (splitter->writer)
    splitter->options.writer->finish(splitter->writer);
  pk_output_close(splitter->output);
  PK_FOR_EACH (track, splitter->tracks)
    pk_id_vector_cleanup(&track->open);
  free(splitter->tracks.data);
  pk_id_set_cleanup(&splitter->flows);
  pk_event_arguments_cleanup(&splitter->arguments);
  free(splitter);
}

// Opens all of a track's slices, or closes them.
static void switch_track(struct pk_splitter *splitter, uint32_t id, uint64_t time) {
  struct track *track = &splitter->tracks.data[id];
  track->is_written = !track->is_written;
  track->time = time;
  splitter->closing_room += track->is_written ? track->room : 0 - track->room;
  for (size_t i = 0; i < track->open.size; i++) {
    uint32_t function = track->open.data[track->is_written ? i : track->open.size - 1 - i];
    splitter->options.writer->put(
        splitter->writer,
        &(struct pk_event){time, id, function, track->is_written ? PK_BEGIN : PK_END});
  }
}

static uint64_t room_for_text(const struct pk_splitter *splitter, uint32_t text) {
  return ESCAPED_BYTE_ROOM * pk_text(splitter->timeline->functions, text).size;
}

static uint64_t room_for_event(const struct pk_splitter *splitter, const struct pk_event *event) {
  return EVENT_ROOM +
         room_for_text(splitter, splitter->timeline->functions->data[event->function].label);
}

static struct pk_error *make_room(struct pk_splitter *splitter, const struct pk_event *event) {
  const struct pk_timeline *timeline = splitter->timeline;
  const struct track *track = &splitter->tracks.data[event->track];
  const struct pk_track *declared = &timeline->tracks.data[event->track];
  uint64_t room = TRACK_ROOM + 2 * room_for_event(splitter, event) +
                  room_for_text(splitter, declared->name) +
                  room_for_text(splitter, timeline->processes.data[declared->process].name);
  for (const struct pk_argument *argument = event->arguments;
       argument < event->arguments + event->argument_count; argument++)
    room += EVENT_ROOM + ESCAPED_BYTE_ROOM * (argument->key.size + argument->text.size);
  uint64_t used =
      splitter->output->written + splitter->output->pending.size + splitter->closing_room;
  if (used + room + (track->is_written ? 0 : 2 * track->room) <= splitter->options.piece_size)
    return NULL;
  uint64_t needed = room + 2 * track->room + ESCAPED_BYTE_ROOM * splitter->options.description.size;
  if (needed > splitter->options.piece_size)
    return pk_error_new("--split: a piece needs %ju bytes for one event and the slices around it",
                        (uintmax_t)needed);
  for (uint32_t id = 0; id < splitter->tracks.size; id++) {
    uint64_t latest = splitter->tracks.data[id].time;
    if (splitter->tracks.data[id].is_written)
      switch_track(splitter, id, timeline->is_in_order ? PK_MAX(event->time, latest) : latest);
  }
  finish_piece(splitter);
  return start_piece(splitter);
}

static struct pk_error *fit_into_piece(struct pk_splitter *splitter, const struct pk_event *event) {
  PK_TRY(make_room(splitter, event));
  struct track *track = &splitter->tracks.data[event->track];
  if (!track->is_written)
    switch_track(splitter, event->track, PK_MIN(track->time, event->time));
  track->time = event->time;
  pk_follow_stack(&track->open, event);
  uint64_t room = event->type == PK_INSTANT ? 0 : room_for_event(splitter, event);
  room = event->type == PK_END ? 0 - room : room;
  track->room += room;
  splitter->closing_room += room;
  return NULL;
}

// An arrow cannot end in a file in which it does not start.
static void put_with_arguments(struct pk_splitter *splitter, struct pk_event event) {
  splitter->arguments.size = 0;
  for (const struct pk_argument *argument = event.arguments;
       argument < event.arguments + event.argument_count; argument++) {
    if (argument->type == PK_ARGUMENT_FLOW_OUT)
      pk_id_set_add(&splitter->flows, argument->number);
    if (argument->type != PK_ARGUMENT_FLOW_IN || pk_id_set_has(&splitter->flows, argument->number))
      PK_PUSH(splitter->arguments, *argument);
  }
  event.arguments = splitter->arguments.data;
  event.argument_count = (uint32_t)splitter->arguments.size;
  splitter->options.writer->put(splitter->writer, &event);
}

static struct pk_error *take_event(struct pk_sink *sink, const struct pk_event *event) {
  struct pk_splitter *splitter = (struct pk_splitter *)sink;
  PK_GROW_TO(splitter->tracks, event->track);
  uint32_t *depth = &splitter->tracks.data[event->track].depth;
  *depth += (uint32_t)((event->type == PK_BEGIN) - (event->type == PK_END));
  splitter->greatest_depth = PK_MAX(splitter->greatest_depth, *depth);
  if (splitter->options.piece_size)
    PK_TRY(fit_into_piece(splitter, event));
  if (event->argument_count)
    put_with_arguments(splitter, *event);
  else
    splitter->options.writer->put(splitter->writer, event);
  return pk_output_drain(splitter->output);
}

struct pk_sink *pk_splitter_sink(struct pk_splitter *splitter) { return &splitter->sink; }

struct pk_error *pk_splitter_start(const struct pk_timeline *timeline,
                                   const struct pk_split_options *options,
                                   struct pk_splitter **result) {
  *result = PK_NEW(struct pk_splitter, 1);
  **result = (struct pk_splitter){{take_event}, timeline, *options};
  return start_piece(*result);
}
