#include "profkit/export/timelines.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/id_set.h"

#include <unistd.h>

// No format takes more for a moment, or the declaration of its track, apart from their texts.
enum { MOMENT_ROOM = 128, TRACK_ROOM = 512, ESCAPED_BYTE_ROOM = 6 };

// Perfetto v47 shows deeper slices at the wrong level.
enum { PERFETTO_LEVELS = 255 };

struct frame {
  uint32_t name;
  uint32_t level; // the number of shown frames up to this one
  unsigned focus_state;
  bool is_shown;
  uint64_t room; // for a begin or an end of each shown frame up to this one
};

struct track {
  PK_VECTOR(struct frame) stack;
  uint64_t time;   // of its latest moment, or where it was cut
  bool is_written; // whether its frames are open in the current piece
  bool is_over;
};

struct pk_cutter {
  struct pk_scene *scene;
  struct pk_cut_options options;
  struct pk_output *output;
  void *writer;
  PK_VECTOR(struct track) tracks;
  uint64_t closing_room; // for the ends of all written frames
  size_t pieces;
  uint32_t levels;        // the most that were written
  struct pk_id_set flows; // that started in the current piece
  PK_VECTOR(struct pk_note) notes;
};

static void put_piece_path(struct pk_buffer *out, const char *path, size_t piece) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  struct pk_str unpacked = pk_str_of(name);
  pk_str_drop_suffix(&unpacked, ".gz");
  const char *dot = memrchr(name, '.', unpacked.size);
  dot = dot && dot > name ? dot : pk_str_end(unpacked);
  pk_put_format(out, "%.*s.%zu%s", (int)(dot - path), path, piece, dot);
}

static struct pk_error *start_piece(struct pk_cutter *cutter) {
  const struct pk_cut_options *options = &cutter->options;
  cutter->pieces++;
  pk_id_set_cleanup(&cutter->flows);
  PK_AUTO(pk_buffer) path = {0};
  if (options->piece_size)
    put_piece_path(&path, options->path, cutter->pieces);
  PK_AUTO(pk_output) *previous = cutter->output;
  cutter->output = options->path ? NULL : pk_output_new_counter();
  if (options->path)
    PK_TRY(pk_output_open_as_named(path.size ? path.data : options->path, options->kind,
                                   &cutter->output));
  if (options->path && previous)
    PK_TRY(pk_output_join(cutter->output, &previous));
  cutter->writer =
      options->writer->start(cutter->scene, &cutter->output->pending, options->writer_context);
  return NULL;
}

static void finish_piece(struct pk_cutter *cutter) {
  cutter->options.writer->finish(cutter->writer);
  cutter->writer = NULL;
}

struct pk_error *pk_cutter_finish(struct pk_cutter *cutter) {
  finish_piece(cutter);
  PK_TRY(pk_output_commit(cutter->output));
  if (cutter->options.writer->is_for_perfetto && cutter->levels > PERFETTO_LEVELS)
    pk_warn("slices nest %u levels deep, and Perfetto shows only %d rightly; "
            "`prof-convert --hide=REGEX` takes levels out",
            cutter->levels, PERFETTO_LEVELS);
  PK_AUTO(pk_buffer) next = {0};
  if (cutter->options.piece_size)
    put_piece_path(&next, cutter->options.path, cutter->pieces + 1);
  if (next.size && access(next.data, F_OK) == 0)
    pk_warn("wrote %zu piece%s; %s and any after it are older, and not part of this trace",
            cutter->pieces, pk_plural(cutter->pieces), next.data);
  return NULL;
}

void pk_cutter_cleanup(struct pk_cutter **pointer) {
  struct pk_cutter *cutter = *pointer;
  if (!cutter)
    return;
  if (cutter->writer)
    cutter->options.writer->finish(cutter->writer);
  pk_output_close(cutter->output);
  PK_FOR_EACH (track, cutter->tracks)
    free(track->stack.data);
  free(cutter->tracks.data);
  pk_id_set_cleanup(&cutter->flows);
  free(cutter->notes.data);
  free(cutter);
}

static uint64_t room_of(const struct track *track) {
  return track->stack.size ? PK_LAST(track->stack).room : 0;
}

static uint32_t level_of(const struct track *track) {
  return track->stack.size ? PK_LAST(track->stack).level : 0;
}

// Opens all of a track's frames, or closes them.
static void switch_track(struct pk_cutter *cutter, uint32_t id, uint64_t time) {
  struct track *track = &cutter->tracks.data[id];
  track->is_written = !track->is_written;
  track->time = time;
  cutter->levels = PK_MAX(cutter->levels, level_of(track));
  cutter->closing_room += track->is_written ? room_of(track) : 0 - room_of(track);
  for (size_t i = 0; i < track->stack.size; i++) {
    const struct frame *frame =
        &track->stack.data[track->is_written ? i : track->stack.size - 1 - i];
    if (frame->is_shown)
      cutter->options.writer->put(
          cutter->writer,
          &(struct pk_moment){time, id, frame->name, track->is_written ? PK_BEGIN : PK_END});
  }
}

static uint64_t room_for_text(const struct pk_cutter *cutter, uint32_t name) {
  return ESCAPED_BYTE_ROOM * pk_strpool_get(cutter->scene->names, name).size;
}

static struct pk_error *make_room(struct pk_cutter *cutter, const struct pk_moment *moment) {
  const struct track *track = &cutter->tracks.data[moment->track];
  const struct pk_scene_track *declared = &cutter->scene->tracks.data[moment->track];
  uint64_t room = TRACK_ROOM + 2 * (MOMENT_ROOM + room_for_text(cutter, moment->name)) +
                  room_for_text(cutter, declared->name) +
                  room_for_text(cutter, cutter->scene->processes.data[declared->process].name);
  for (size_t i = 0; i < moment->note_count; i++)
    room += MOMENT_ROOM + ESCAPED_BYTE_ROOM * moment->notes[i].text.size;
  uint64_t used = cutter->output->written + cutter->output->pending.size + cutter->closing_room;
  if (used + room + (track->is_written ? 0 : 2 * room_of(track)) <= cutter->options.piece_size)
    return NULL;
  if (room + 2 * room_of(track) > cutter->options.piece_size)
    return pk_error_new("--split: a piece needs %ju bytes for one event and the slices around it",
                        (uintmax_t)(room + 2 * room_of(track)));
  for (uint32_t id = 0; id < cutter->tracks.size; id++)
    if (cutter->tracks.data[id].is_written)
      switch_track(cutter, id,
                   cutter->scene->is_in_order ? PK_MIN(moment->time, cutter->options.to)
                                              : cutter->tracks.data[id].time);
  finish_piece(cutter);
  return start_piece(cutter);
}

// An arrow cannot end in a file in which it does not start.
static void put_with_notes(struct pk_cutter *cutter, struct pk_moment moment) {
  cutter->notes.size = 0;
  for (const struct pk_note *note = moment.notes; note < moment.notes + moment.note_count; note++) {
    if (note->type == PK_NOTE_FLOW_OUT)
      pk_id_set_add(&cutter->flows, note->number);
    if (note->type != PK_NOTE_FLOW_IN || pk_id_set_has(&cutter->flows, note->number))
      PK_PUSH(cutter->notes, *note);
  }
  moment.notes = cutter->notes.data;
  moment.note_count = (uint32_t)cutter->notes.size;
  cutter->options.writer->put(cutter->writer, &moment);
}

// Pushes or pops a frame, and tells whether the moment passes the filters.
static inline bool follow(struct pk_cutter *cutter, struct track *track,
                          const struct pk_moment *moment) {
  uint64_t room = room_of(track);
  struct frame frame = {moment->name, .is_shown = true, .room = room};
  if (moment->type == PK_END) {
    frame = track->stack.data[--track->stack.size];
  } else if (PK_UNLIKELY(cutter->options.focus)) {
    frame.focus_state =
        pk_focus_enter(cutter->options.focus,
                       track->stack.size ? PK_LAST(track->stack).focus_state : 0, moment->name);
    frame.is_shown = pk_focus_keeps(frame.focus_state) && !pk_focus_hides(frame.focus_state);
  }
  if (moment->type == PK_BEGIN) {
    if (PK_UNLIKELY(cutter->options.piece_size) && frame.is_shown)
      frame.room += MOMENT_ROOM + room_for_text(cutter, moment->name);
    frame.level = level_of(track) + frame.is_shown;
    if (PK_UNLIKELY(frame.level > cutter->levels) && track->is_written)
      cutter->levels = frame.level;
    PK_PUSH(track->stack, frame);
  }
  cutter->closing_room += track->is_written ? room_of(track) - room : 0;
  return frame.is_shown;
}

static struct pk_error *play(void *context, const struct pk_moment *moment) {
  struct pk_cutter *cutter = context;
  const struct pk_cut_options *options = &cutter->options;
  PK_COVER(cutter->tracks, moment->track);
  struct track *track = &cutter->tracks.data[moment->track];
  bool is_early = moment->time < options->from ||
                  (moment->time == options->from && moment->type == PK_END && !track->is_written);
  if (PK_UNLIKELY(is_early || track->is_over)) {
    follow(cutter, track, moment);
    return NULL;
  }
  if (PK_UNLIKELY(options->piece_size))
    PK_TRY(make_room(cutter, moment));
  if (PK_UNLIKELY(!track->is_written))
    switch_track(cutter, moment->track, PK_MAX(track->time, options->from));
  track->time = moment->time;
  if (PK_UNLIKELY(moment->time >= options->to)) {
    switch_track(cutter, moment->track, options->to);
    track->is_over = true;
  }
  if (!follow(cutter, track, moment) || track->is_over)
    return NULL;
  if (moment->note_count)
    put_with_notes(cutter, *moment);
  else
    options->writer->put(cutter->writer, moment);
  return pk_output_drain(cutter->output);
}

struct pk_error *pk_cutter_start(struct pk_scene *scene, const struct pk_cut_options *options,
                                 struct pk_cutter **result) {
  struct pk_cutter *cutter = *result = PK_NEW(struct pk_cutter, 1);
  cutter->scene = scene;
  cutter->options = *options;
  scene->play = play;
  scene->context = cutter;
  return start_piece(cutter);
}
