#include "calls.h"

#include "../log/forks.h"
#include "pairs.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/io/pipeline.h"

#include <inttypes.h>

enum { STRAYS_SHOWN = 10, FRAMES_SHOWN = 8, SERIAL_STAGES = 3, PAIRING_THREADS = 8 };

struct replay {
  struct pk_xray_calls *calls;
  const struct pk_xray_log *log;
  bool is_speculative;
  struct pk_xray_stream *stream;
  struct pk_progress pairing;
  struct pk_xray_fork_filter forks;
  uint64_t inherited_exits; // of calls that began before the log did
};

static void replay_cleanup(struct replay *replay) {
  pk_xray_stream_free(replay->stream);
  pk_progress_cleanup(&replay->pairing);
  pk_xray_fork_filter_cleanup(&replay->forks);
}

struct job {
  struct pk_xray_pairs pairs;
  struct pk_xray_batch batch;
  struct pk_calls calls;
};

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_xray_pairs_cleanup(&job->pairs);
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
  pk_replayer_add_tracks(replayer, calls->call_events.tracks.keys.size);
  for (size_t track = known; calls->has_tree_per_thread && track < replayer->stacks.size; track++)
    replayer->stacks.data[track].path = pk_calltree_child(
        &calls->tree, PK_EMPTY_PATH, pk_xray_thread_id(&calls->call_events, track));
}

static const struct pk_xray_record *find_record(const struct pk_xray_batch *batch, size_t event) {
  const struct pk_xray_record *record = batch->data;
  for (; event || pk_xray_is_event(record->kind); record++)
    event -= !pk_xray_is_event(record->kind);
  return record;
}

static bool has_one_process(const struct pk_xray_call_events *call_events, size_t known_tracks) {
  const uint64_t *tracks = call_events->tracks.keys.data;
  for (size_t track = known_tracks; track < call_events->tracks.keys.size; track++)
    if (tracks[track] >> 32 != tracks[0] >> 32)
      return false;
  return true;
}

static struct pk_error *replay_batch(void *context, struct pk_job *pipeline_job) {
  struct replay *replay = context;
  struct pk_xray_calls *calls = replay->calls;
  struct job *job = pipeline_job->scratch;
  const struct pk_xray_header *header = pk_xray_log_header(replay->log);
  bool may_begin_late = header->type == PK_XRAY_FDR || pk_xray_log_has_forks(replay->log);

  pk_xray_call_events_load(&calls->call_events, header, &job->batch);
  if (replay->is_speculative && !has_one_process(&calls->call_events, calls->replayer.stacks.size))
    return pk_error_new("the log may have forks");
  add_tracks(calls);
  job->calls.size = 0;
  size_t next = 0;
  for (enum pk_stray stray;
       (stray = pk_replay_calls(&calls->replayer, calls->call_events.events.data,
                                calls->call_events.events.size, &next, &job->calls));) {

    if (stray == PK_STRAY_ON_EMPTY_STACK && may_begin_late)
      replay->inherited_exits++;
    else if (replay->is_speculative)
      return pk_error_new("a record fits no call");
    else if (calls->strays++ < STRAYS_SHOWN)
      PK_TRY(calls->report_stray(calls, find_record(&job->batch, next - 1),
                                 pk_xray_log_name(replay->log)));
  }
  return NULL;
}

static struct pk_error *hand_over(void *context, struct pk_job *pipeline_job) {
  const struct replay *replay = context;
  const struct pk_xray_calls *calls = replay->calls;
  const struct job *job = pipeline_job->scratch;
  uint64_t frequency = pk_xray_log_header(replay->log)->frequency;
  if (calls->frequency && frequency != calls->frequency)
    PK_FOR_EACH (call, job->calls) {
      pk_u128 ticks = pk_divide_rounded((pk_u128)call->duration * calls->frequency, frequency);
      call->duration = (uint64_t)PK_MIN(ticks, UINT64_MAX);
    }
  return calls->take(calls->context, job->calls.data, job->calls.size);
}

static struct pk_error *take_pairs(void *context, struct pk_job *pipeline_job) {
  struct job *job = pipeline_job->scratch;
  return pk_xray_take_pairs(&job->pairs, ((const struct replay *)context)->log, pipeline_job->index,
                            &job->batch);
}

static struct pk_error *replay_around_pairs(void *context, struct pk_job *pipeline_job) {
  struct replay *replay = context;
  struct job *job = pipeline_job->scratch;
  PK_TRY(replay_batch(context, pipeline_job));
  PK_TRY(hand_over(context, pipeline_job));
  pk_progress_advance(&replay->pairing, 1);
  return pk_xray_hand_over_pairs(&job->pairs, &replay->calls->call_events,
                                 replay->calls->paired_durations);
}

static struct pk_error *run_stages(struct replay *replay, enum pk_xray_order order) {
  struct pk_pipeline pipeline = {
      .stages = {{read_batch, PK_IN_ORDER}, {replay_batch, PK_IN_ORDER}, {hand_over, PK_IN_ORDER}},
      .job_count = SIZE_MAX,
      .useful_threads = pk_xray_log_is_small(replay->log) ? 1 : SERIAL_STAGES,
  };
  if (replay->is_speculative && replay->calls->paired_durations) {
    pipeline = (struct pk_pipeline){
        .stages = {{take_pairs, PK_IN_PARALLEL}, {replay_around_pairs, PK_IN_ORDER}},
        .job_count = pk_xray_count_chunks(replay->log),
        .useful_threads = PAIRING_THREADS,
    };
    replay->pairing = pk_progress_start("processing", pipeline.job_count);
  } else {
    replay->stream = pk_xray_stream_new(replay->log, order);
  }
  pipeline.context = replay;
  pipeline.scratch_size = sizeof(struct job);
  pipeline.release_scratch = release_job;
  pipeline.threads = replay->calls->options->common->threads;
  return pk_pipeline_run(&pipeline);
}

static struct pk_error *replay_once(struct pk_xray_calls *calls, const struct pk_xray_log *log,
                                    enum pk_xray_order order, bool is_speculative) {
  bool has_forks = pk_xray_log_has_forks(log);
  PK_AUTO(replay) replay = {calls, log, is_speculative};
  PK_TRY(run_stages(&replay, has_forks ? PK_XRAY_AS_RECORDED : order));
  pk_xray_report_repeats(&replay.forks, pk_xray_log_name(log));
  if (replay.inherited_exits)
    pk_warn("%s: skipped %" PRIu64 " exit%s without an entry, from calls that began before %s",
            pk_xray_log_name(log), replay.inherited_exits, pk_plural(replay.inherited_exits),
            has_forks ? "a fork" : "the oldest buffer");
  return NULL;
}

struct pk_error *pk_xray_replay_log(struct pk_xray_calls *calls, struct pk_xray_log *log,
                                    enum pk_xray_order order) {
  if (calls->forget && order == PK_XRAY_AS_RECORDED && !calls->replayer.stacks.size) {
    struct pk_error *failure = replay_once(calls, log, order, true);
    if (!failure)
      return NULL;
    pk_error_free(failure);
    calls->forget(calls->context);
    pk_xray_calls_cleanup(calls);
    calls->replayer = (struct pk_replayer){calls->replayer.rules, calls->replayer.tree};
    calls->tree = (struct pk_calltree){0};
    calls->call_events = (struct pk_xray_call_events){0};
  }
  PK_TRY(pk_xray_log_check(log, calls->options->common->threads));
  return replay_once(calls, log, order, false);
}

struct pk_error *pk_xray_replay_runs(struct pk_xray_calls *calls, struct pk_arguments paths,
                                     enum pk_xray_order order) {
  const struct pk_common_options *common = calls->options->common;
  PK_FOR_EACH (path, paths) {
    PK_AUTO(pk_xray_log) *log = NULL;
    PK_TRY(pk_xray_log_open_unchecked(*path, common->recover, common->threads, &log));
    uint64_t frequency = pk_xray_log_header(log)->frequency;
    if (path == paths.data)
      calls->frequency = frequency;
    if (!frequency != !calls->frequency)
      return pk_error_new("%s and %s cannot be added up: only one says how long a tick is",
                          paths.data[0], *path);
    if (!frequency && path == paths.data)
      pk_warn("%s: the cycle frequency is 0, so durations are in ticks and not in units of time",
              pk_xray_log_name(log));
    pk_replayer_drop_frames(&calls->replayer);
    calls->strays = 0;
    PK_TRY(pk_xray_replay_log(calls, log, order));
    pk_xray_finish_replay(calls, pk_xray_log_name(log));
  }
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
  pk_calltree_cleanup(&calls->tree);
  pk_xray_call_events_cleanup(&calls->call_events);
}

void pk_xray_print_stacks(const struct pk_xray_calls *calls, const char *indent) {
  PK_AUTO_VECTOR(struct pk_keyed) threads = {0};
  for (size_t track = 0; track < calls->replayer.stacks.size; track++)
    if (calls->replayer.stacks.data[track].has_begun)
      PK_PUSH(threads, (struct pk_keyed){pk_xray_thread_id(&calls->call_events, track), track});
  pk_sort_keyed(threads.data, threads.size);
  PK_AUTO(pk_buffer) name = {0};
  PK_FOR_EACH (thread, threads) {
    const struct pk_stack *stack = &calls->replayer.stacks.data[thread->value];
    pk_notify("Thread ID: %" PRIu64, thread->key);
    if (!stack->size && *indent)
      pk_notify("%s(empty stack)", indent);
    for (size_t depth = stack->size; depth; depth--) {
      if (stack->size - depth == FRAMES_SHOWN && !calls->options->common->is_drop_in) {
        pk_notify("%s(%zu more frame%s)", indent, depth, pk_plural(depth));
        break;
      }
      name.size = 0;
      pk_xray_put_name(&name, calls->options->names,
                       pk_xray_function_id(&calls->call_events, stack->data[depth - 1].name));
      pk_notify("%s#%zu\t%.*s", indent, depth, (int)name.size, name.data);
    }
  }
}

const char *pk_xray_advise_on_stray(const struct pk_xray_calls *calls) {
  if (calls->options->deduce_sibling_calls)
    return "-k skips the records that fit no call";
  return "a throw or a longjmp leaves calls without an exit; -d lets a later exit close them";
}
