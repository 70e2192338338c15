#include "profkit/xray/scene.h"

#include "forks.h"
#include "profkit/model/replay.h"

#include "profkit/support/diagnostics.h"
#include "profkit/xray/timeline.h"

#include <inttypes.h>

struct thread {
  uint32_t track; // of the scene; PK_NO_ID if the filter leaves it out
  uint64_t time;
};

struct player {
  const struct pk_xray_header *header;
  const struct pk_xray_names *names;
  struct pk_thread_filter *filter;
  struct pk_scene *scene;
  uint64_t origin;
  struct pk_xray_stream *stream;
  struct pk_xray_batch batch;
  struct pk_xray_fork_filter forks;
  struct pk_xray_timeline timeline;
  struct pk_replayer replayer;
  struct pk_steps steps;
  struct pk_idmap pids;
  PK_VECTOR(uint32_t) processes, scene_names;
  PK_VECTOR(struct thread) threads;
  PK_VECTOR(struct pk_note) notes;
  struct pk_buffer text;
};

static void player_cleanup(struct player *player) {
  pk_xray_stream_free(player->stream);
  pk_xray_batch_cleanup(&player->batch);
  pk_xray_fork_filter_cleanup(&player->forks);
  pk_xray_timeline_cleanup(&player->timeline);
  pk_replayer_cleanup(&player->replayer);
  free(player->steps.data);
  pk_idmap_cleanup(&player->pids);
  free(player->processes.data);
  free(player->scene_names.data);
  free(player->threads.data);
  free(player->notes.data);
  pk_buffer_cleanup(&player->text);
}

static inline uint64_t to_nanoseconds(uint64_t ticks, uint64_t frequency) {
  const uint64_t giga = 1000000000;
  if (!frequency || frequency == giga)
    return ticks;
  pk_u128 time = (pk_u128)ticks * giga / frequency;
  return (uint64_t)PK_MIN(time, UINT64_MAX - 1);
}

struct pk_error *pk_xray_first_time(const struct pk_xray_log *log, uint64_t *time) {
  PK_AUTO(player) player = {.stream = pk_xray_stream_new(log, PK_XRAY_BY_TIME)};
  PK_TRY(pk_xray_stream_next(player.stream, &player.batch));
  *time = player.batch.size
              ? to_nanoseconds(player.batch.data[0].tsc, pk_xray_log_header(log)->frequency)
              : UINT64_MAX;
  return NULL;
}

static struct pk_str numbered(struct player *player, const char *word, int64_t number) {
  player->text.size = 0;
  pk_put_format(&player->text, "%s%" PRId64, word, number);
  return pk_buffer_str(&player->text);
}

static void declare_new(struct player *player) {
  const struct pk_xray_timeline *timeline = &player->timeline;
  pk_replayer_add_tracks(&player->replayer, timeline->tracks.keys.size);
  while (player->threads.size < timeline->tracks.keys.size) {
    uint64_t key = timeline->tracks.keys.data[player->threads.size];
    uint32_t pid = (uint32_t)(key >> 32), tid = (uint32_t)key,
             process = pk_idmap_intern(&player->pids, pid);
    if (process == player->processes.size)
      PK_PUSH(player->processes,
              pk_scene_add_process(player->scene, pid, numbered(player, "process ", pid)));
    struct thread thread = {PK_NO_ID};
    if (pk_keeps_thread(player->filter, tid))
      thread.track = pk_scene_add_track(player->scene, player->processes.data[process], tid, true,
                                        numbered(player, "thread ", tid));
    PK_PUSH(player->threads, thread);
  }
  while (player->scene_names.size < timeline->names.keys.size) {
    int32_t id = pk_xray_function_id(timeline, (uint32_t)player->scene_names.size);
    player->text.size = 0;
    if (!pk_xray_put_name(&player->text, player->names, id))
      numbered(player, "#", id);
    PK_PUSH(player->scene_names,
            pk_strpool_intern(player->scene->names, pk_buffer_str(&player->text)));
  }
}

// The counters of two CPUs may disagree, but a thread's time never goes back.
static inline struct pk_error *play(struct player *player, uint32_t index, uint64_t ticks,
                                    struct pk_moment moment) {
  struct thread *thread = &player->threads.data[index];
  uint64_t time = to_nanoseconds(ticks, player->header->frequency);
  moment.time = thread->time = PK_MAX(thread->time, time - PK_MIN(time, player->origin));
  moment.track = thread->track;
  return moment.track == PK_NO_ID ? NULL : player->scene->play(player->scene->context, &moment);
}

// The notes go to the last step.
static struct pk_error *play_calls(struct player *player, size_t begin, size_t end) {
  struct pk_xray_timeline *timeline = &player->timeline;
  pk_xray_timeline_load(timeline, player->header,
                        &(struct pk_xray_batch){player->batch.data + begin, end - begin});
  declare_new(player);
  player->steps.size = 0;
  pk_replay_steps(&player->replayer, timeline->events.data, timeline->events.size, &player->steps);
  for (size_t i = 0, count = player->steps.size; i < count; i++) {
    const struct pk_step *step = &player->steps.data[i];
    PK_TRY(play(player, step->track, step->time,
                (struct pk_moment){.name = player->scene_names.data[step->name],
                                   .type = step->is_enter ? PK_BEGIN : PK_END,
                                   .note_count = i + 1 == count ? (uint32_t)player->notes.size : 0,
                                   .notes = player->notes.data}));
  }
  return NULL;
}

static void note_arguments(struct player *player, const struct pk_xray_record *record) {
  struct pk_xray_extra extra = pk_xray_get_extra(&player->batch, record);
  for (size_t i = 0; i < extra.argument_count; i++) {
    uint32_t key = pk_strpool_intern(player->scene->names, numbered(player, "arg", (int64_t)i));
    PK_PUSH(player->notes,
            (struct pk_note){PK_NOTE_NUMBER, pk_strpool_get(player->scene->names, key),
                             .number = pk_xray_argument(extra, i)});
  }
}

static struct pk_error *play_event(struct player *player, const struct pk_xray_record *record) {
  uint32_t thread =
      pk_idmap_intern(&player->timeline.tracks, pk_xray_thread_key(player->header, record));
  declare_new(player);
  bool is_typed = record->kind == PK_XRAY_TYPED_EVENT;
  const struct pk_note notes[] = {
      {PK_NOTE_TEXT, PK_STR("data"), pk_xray_get_extra(&player->batch, record).payload},
      {PK_NOTE_NUMBER, PK_STR("type"), .number = record->type},
  };
  uint32_t name =
      pk_strpool_intern(player->scene->names, pk_str_of(is_typed ? "typed event" : "custom event"));
  return play(player, thread, record->tsc,
              (struct pk_moment){
                  .name = name, .type = PK_INSTANT, .note_count = 1U + is_typed, .notes = notes});
}

static struct pk_error *play_batch(struct player *player) {
  size_t begin = 0;
  for (size_t i = 0; i < player->batch.size; i++) {
    const struct pk_xray_record *record = &player->batch.data[i];
    bool is_event = pk_xray_is_event(record->kind);
    if (!is_event && !(record->extra && pk_xray_is_enter(record->kind)))
      continue;
    if (!is_event)
      note_arguments(player, record);
    PK_TRY(play_calls(player, begin, i + 1));
    player->notes.size = 0;
    begin = i + 1;
    if (is_event)
      PK_TRY(play_event(player, record));
  }
  return play_calls(player, begin, player->batch.size);
}

static struct pk_error *close_unfinished(struct player *player, const char *log_name) {
  size_t count = 0;
  for (uint32_t thread = 0; thread < player->replayer.stacks.size; thread++) {
    const struct pk_stack *stack = &player->replayer.stacks.data[thread];
    count += stack->size;
    for (size_t depth = stack->size; depth--;)
      PK_TRY(play(player, thread, 0,
                  (struct pk_moment){.name = player->scene_names.data[stack->data[depth].name],
                                     .type = PK_END}));
  }
  if (count)
    pk_warn("%s: ended %zu unfinished call%s at the thread's last record", log_name, count,
            pk_plural(count));
  return NULL;
}

struct pk_error *pk_xray_play(const struct pk_xray_log *log, const struct pk_xray_names *names,
                              enum pk_xray_order order, uint64_t origin,
                              struct pk_thread_filter *threads, struct pk_scene *scene) {
  bool has_forks = pk_xray_log_has_forks(log);
  PK_AUTO(player) player = {pk_xray_log_header(log),
                            names,
                            threads,
                            scene,
                            origin,
                            pk_xray_stream_new(log, has_forks ? PK_XRAY_AS_RECORDED : order),
                            .replayer.rules.exit_rule = PK_EXIT_UNWINDS};
  const char *name = pk_xray_log_name(log);
  if (!player.header->frequency)
    pk_warn("%s: the cycle frequency is 0; a tick is taken for a nanosecond", name);
  for (;;) {
    PK_TRY(pk_xray_stream_next(player.stream, &player.batch));
    if (!player.batch.size)
      break;
    if (has_forks)
      pk_xray_drop_repeats(&player.forks, &player.batch);
    PK_TRY(play_batch(&player));
  }
  pk_xray_report_repeats(&player.forks, name);
  if (player.replayer.strays)
    pk_warn("%s: skipped %" PRIu64 " exit%s without an entry", name, player.replayer.strays,
            pk_plural(player.replayer.strays));
  return close_unfinished(&player, name);
}
