#include "calls.h"

#include "forks.h"
#include "profkit/support/diagnostics.h"
#include "profkit/support/escape.h"
#include "profkit/support/pipeline.h"
#include "profkit/support/sort.h"

#include <inttypes.h>

enum { STRAYS_SHOWN = 10, USEFUL_THREADS = 3 };

struct replay {
  struct pk_xray_calls *calls;
  const struct pk_xray_log *log;
  struct pk_xray_stream *stream;
  struct pk_xray_fork_filter forks;
  uint64_t inherited_exits; // of calls that began before the log did
};

static void replay_cleanup(struct replay *replay) {
  pk_xray_stream_free(replay->stream);
  pk_xray_fork_filter_cleanup(&replay->forks);
}

struct job {
  struct pk_xray_batch batch;
  struct pk_calls calls;
};

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_xray_batch_cleanup(&job->batch);
  free(job->calls.data);
}

static struct pk_error *read_batch(void *context, struct pk_job *pipeline_job) {
  struct replay *replay = context;
  struct job *job = pipeline_job->scratch;
  PK_TRY(pk_xray_stream_next(replay->stream, &job->batch));
  pipeline_job->last = !job->batch.size;
  if (pk_xray_log_has_forks(replay->log))
    pk_xray_drop_repeats(&replay->forks, &job->batch);
  return NULL;
}

static void add_tracks(struct pk_xray_calls *calls) {
  struct pk_replayer *replayer = &calls->replayer;
  size_t known = replayer->stacks.size;
  pk_replayer_add_tracks(replayer, calls->timeline.tracks.keys.size);
  for (size_t track = known; calls->has_tree_per_thread && track < replayer->stacks.size; track++)
    replayer->stacks.data[track].path = pk_calltree_child(
        &replayer->tree, PK_EMPTY_PATH, pk_xray_thread_id(&calls->timeline, track));
}

static const struct pk_xray_record *find_record(const struct pk_xray_batch *batch, size_t event) {
  const struct pk_xray_record *record = batch->data;
  for (; event || pk_xray_is_event(record->kind); record++)
    event -= !pk_xray_is_event(record->kind);
  return record;
}

static struct pk_error *replay_batch(void *context, struct pk_job *pipeline_job) {
  struct replay *replay = context;
  struct pk_xray_calls *calls = replay->calls;
  struct job *job = pipeline_job->scratch;
  const struct pk_xray_header *header = pk_xray_log_header(replay->log);
  bool may_begin_late = header->type == PK_XRAY_FDR || pk_xray_log_has_forks(replay->log);
  pk_xray_timeline_load(&calls->timeline, header, &job->batch);
  add_tracks(calls);
  job->calls.size = 0;
  size_t next = 0;
  for (enum pk_stray stray;
       (stray = pk_replay_calls(&calls->replayer, calls->timeline.events.data,
                                calls->timeline.events.size, &next, &job->calls));) {
    if (stray == PK_STRAY_ON_EMPTY_STACK && may_begin_late)
      replay->inherited_exits++;
    else if (calls->strays++ < STRAYS_SHOWN)
      PK_TRY(calls->report_stray(calls, find_record(&job->batch, next - 1),
                                 pk_xray_log_name(replay->log)));
  }
  return NULL;
}

static struct pk_error *hand_over(void *context, struct pk_job *pipeline_job) {
  const struct pk_xray_calls *calls = ((const struct replay *)context)->calls;
  const struct job *job = pipeline_job->scratch;
  return calls->take(calls->context, job->calls.data, job->calls.size);
}

struct pk_error *pk_xray_replay_log(struct pk_xray_calls *calls, const struct pk_xray_log *log,
                                    enum pk_xray_order order) {
  bool has_forks = pk_xray_log_has_forks(log);
  PK_AUTO(replay) replay = {calls, log,
                            pk_xray_stream_new(log, has_forks ? PK_XRAY_AS_RECORDED : order)};
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_batch, PK_IN_ORDER}, {replay_batch, PK_IN_ORDER}, {hand_over, PK_IN_ORDER}},
      .context = &replay,
      .job_count = SIZE_MAX,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = calls->options->common->threads,
      .useful_threads = USEFUL_THREADS,
  }));
  pk_xray_report_repeats(&replay.forks, pk_xray_log_name(log));
  if (replay.inherited_exits)
    pk_warn("%s: skipped %" PRIu64 " exit%s without an entry, from calls that began before %s",
            pk_xray_log_name(log), replay.inherited_exits, pk_plural(replay.inherited_exits),
            has_forks ? "a fork" : "the oldest buffer");
  return NULL;
}

void pk_xray_finish_replay(const struct pk_xray_calls *calls, const char *path) {
  if (calls->strays > STRAYS_SHOWN)
    pk_warn("%s: %" PRIu64 " records fit no call; the first %d are shown", path, calls->strays,
            STRAYS_SHOWN);
  size_t unfinished = 0;
  PK_FOR_EACH (stack, calls->replayer.stacks)
    unfinished += stack->size;
  if (unfinished)
    pk_warn("%s: %zu unfinished call%s still open at the end of the log and not counted", path,
            unfinished, unfinished == 1 ? " is" : "s are");
}

void pk_xray_calls_cleanup(struct pk_xray_calls *calls) {
  pk_replayer_cleanup(&calls->replayer);
  pk_xray_timeline_cleanup(&calls->timeline);
}

void pk_xray_print_stacks(const struct pk_xray_calls *calls, const char *indent) {
  PK_AUTO_VECTOR(struct pk_keyed) threads = {0};
  for (size_t track = 0; track < calls->replayer.stacks.size; track++)
    if (calls->replayer.stacks.data[track].has_begun)
      PK_PUSH(threads, (struct pk_keyed){pk_xray_thread_id(&calls->timeline, track), track});
  pk_sort_keyed(threads.data, threads.size);
  PK_AUTO(pk_buffer) name = {0};
  PK_FOR_EACH (thread, threads) {
    const struct pk_stack *stack = &calls->replayer.stacks.data[thread->value];
    pk_notify("Thread ID: %" PRIu64, thread->key);
    if (!stack->size && *indent)
      pk_notify("%s(empty stack)", indent);
    for (size_t depth = stack->size; depth; depth--) {
      name.size = 0;
      pk_xray_put_name(&name, calls->options->names,
                       pk_xray_function_id(&calls->timeline, stack->data[depth - 1].name));
      pk_notify("%s#%zu\t%.*s", indent, depth, (int)name.size, name.data);
    }
  }
}

void pk_xray_put_short_name(struct pk_buffer *out, const struct pk_xray_names *names, int32_t id,
                            size_t limit, size_t kept) {
  PK_AUTO(pk_buffer) name = {0};
  pk_xray_put_name(&name, names, id);
  bool is_cut = name.size > limit;
  pk_put_printable(out, is_cut ? pk_utf8_prefix(pk_buffer_str(&name), kept) : pk_buffer_str(&name),
                   "");
  pk_put(out, is_cut ? "..." : "");
}
