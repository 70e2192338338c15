// Logs as a profile. Most are sound and have no fork or throw, so the first attempt saves the
// passes that look for those, and gives up if it meets one.
#include "call_reader.h"
#include "functions.h"

#include "profkit/model/call_adder.h"
#include "profkit/support/io/pipeline.h"

enum { SERIAL_STAGES = 3, PREFETCH_DISTANCE = 8 };

// A stack this deep may be the frames of many throws, each of which would add call paths.
enum { SUSPICIOUS_DEPTH = 1 << 12 };

struct pass {
  struct pk_xray_functions *functions;
  struct pk_xray_call_reader reader;
  struct pk_call_adder adder;
  bool is_speculative;
  struct pk_id_vector locations; // by the reader's name
  PK_VECTOR(bool) keeps_track;
  uint64_t unfinished;
};

static void pass_cleanup(struct pass *pass) {
  pk_xray_call_reader_cleanup(&pass->reader);
  pk_call_adder_cleanup(&pass->adder);
  pk_id_vector_cleanup(&pass->locations);
  free(pass->keeps_track.data);
}

struct job {
  struct pk_xray_batch batch;
  struct pk_calls calls;
};

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_xray_batch_cleanup(&job->batch);
  pk_calls_cleanup(&job->calls);
}

static struct pk_error *read_batch(void *context, struct pk_job *job) {
  struct pass *pass = context;
  return pk_xray_call_reader_next(&pass->reader, &((struct job *)job->scratch)->batch, &job->last);
}

static struct pk_error *declare_new(struct pass *pass) {
  const struct pk_xray_call_events *calls = &pass->reader.calls;
  while (pass->keeps_track.size < calls->tracks.keys.size) {
    uint64_t key = calls->tracks.keys.data[pass->keeps_track.size];
    if (pass->is_speculative && key >> 32 != calls->tracks.keys.data[0] >> 32)
      return pk_error_new("the log may have forks");
    bool keeps = pk_keeps_thread(pass->functions->recording->thread_filter, (uint32_t)key);
    PK_PUSH(pass->keeps_track, keeps);
    pk_call_adder_add_track(&pass->adder,
                            (struct pk_labels){key >> 32, (uint32_t)key, .has_thread = keeps});
  }
  while (pass->locations.size < calls->names.keys.size) {
    uint32_t name = (uint32_t)pass->locations.size;
    if (name + PREFETCH_DISTANCE < calls->names.keys.size)
      pk_xray_functions_prefetch(pass->functions,
                                 pk_xray_function_id(calls, name + PREFETCH_DISTANCE));
    int32_t id = pk_xray_function_id(calls, name);
    uint32_t function = pk_xray_functions_add(pass->functions, id);
    PK_PUSH(pass->locations, pk_profile_add_entry(pass->adder.profile, function));
  }
  return NULL;
}

static void keep_and_locate(const struct pass *pass, struct pk_call_event_vector *events) {
  struct pk_call_event *kept = events->data;
  for (const struct pk_call_event *event = kept, *end = kept + events->size; event < end; event++) {
    *kept = *event;
    kept->name = pass->locations.data[event->name];
    kept += pass->keeps_track.data[kept->track];
  }
  events->size = (size_t)(kept - events->data);
}

static struct pk_error *nest_calls(void *context, struct pk_job *pipeline_job) {
  struct pass *pass = context;
  struct job *job = pipeline_job->scratch;
  const struct pk_replayer *replayer = &pass->adder.replayer;
  struct pk_call_event_vector *events = &pass->reader.calls.events;
  if (pipeline_job->last) {
    pk_xray_call_reader_close(&pass->reader, replayer);
    pass->unfinished = events->size;
  } else {
    pk_xray_call_reader_load(&pass->reader, &job->batch);
    PK_TRY(declare_new(pass));
    keep_and_locate(pass, events);
  }
  job->calls.size = 0;
  pk_call_adder_nest(&pass->adder, events, &job->calls);
  bool is_deep = events->size && replayer->stacks.data[events->data->track].size > SUSPICIOUS_DEPTH;
  if (pass->is_speculative && (replayer->unwound || is_deep))
    return pk_error_new("calls may lack their exit");
  return NULL;
}

static struct pk_error *add_calls(void *context, struct pk_job *job) {
  return pk_call_adder_add(&((struct pass *)context)->adder, &((struct job *)job->scratch)->calls);
}

static struct pk_error *run_pass(struct pass *pass, struct pk_period period,
                                 struct pk_profile *profile) {
  PK_TRY(pk_call_adder_start(&pass->adder, profile, period));
  bool is_serial = pk_xray_log_is_small(pass->reader.log) || profile->slowest.limit;
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_batch, PK_IN_ORDER}, {nest_calls, PK_IN_ORDER}, {add_calls, PK_IN_ORDER}},
      .context = pass,
      .job_count = SIZE_MAX,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = pass->functions->recording->threads,
      .useful_threads = is_serial ? 1 : SERIAL_STAGES,
  }));
  pk_call_adder_finish(&pass->adder);
  pk_xray_call_reader_report(&pass->reader, pass->adder.replayer.strays, pass->unfinished,
                             &profile->provenance);
  return NULL;
}

// It needs a profile that it can empty again, and one that does not ask when a call began.
static bool try_in_one_pass(struct pk_xray_functions *functions, struct pk_xray_log *log,
                            struct pk_period period, struct pk_profile *profile) {
  if (pk_calltree_size(&profile->tree) || !pk_is_all_time(period) || profile->slowest.limit)
    return false;
  PK_AUTO(pass) pass = {functions, pk_xray_call_reader_start(log, PK_XRAY_AS_RECORDED),
                        .is_speculative = true};
  struct pk_error *doubt = run_pass(&pass, period, profile);
  if (!doubt)
    return true;
  pk_error_free(doubt);
  functions->unknown_in_program = functions->unknown_in_library = 0;
  pk_profile_forget_stacks(profile);
  return false;
}

static struct pk_error *add_log(struct pk_xray_functions *functions, const struct pk_xray_log *log,
                                uint64_t origin, struct pk_period period,
                                struct pk_profile *profile) {
  PK_AUTO(pk_xray_unexited) unexited = {0};
  PK_AUTO(pk_xray_call_reader) search = pk_xray_call_reader_start(log, PK_XRAY_AS_RECORDED);
  PK_TRY(pk_xray_find_unexited(&search, &unexited));
  PK_AUTO(pass) pass = {functions, pk_xray_call_reader_start(log, PK_XRAY_AS_RECORDED)};
  pass.reader.unexited = &unexited;
  pass.reader.origin = origin;
  return run_pass(&pass, period, profile);
}

struct pk_error *pk_xray_add_to_profile(const struct pk_xray_recording *recording,
                                        struct pk_period period, struct pk_profile *profile) {
  PK_AUTO(pk_xray_functions) functions = {recording, profile->functions,
                                          .needs_files = profile->details & PK_KEEP_FILES};
  size_t done = try_in_one_pass(&functions, recording->logs[0], period, profile);
  uint64_t origin = 0;
  if (done < recording->log_count)
    PK_TRY(pk_xray_find_origin(recording, &origin));
  for (; done < recording->log_count; done++)
    PK_TRY(add_log(&functions, recording->logs[done], origin, period, profile));
  return pk_xray_functions_check(&functions);
}
