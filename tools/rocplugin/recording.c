// The four functions that rocprofv2 calls. After a failure, which is printed once, further records
// are refused, and finalize keeps what came before.
#include "guard.h"

#include "profkit/rocm/plugin/recorder.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialized;
static struct pk_recorder *recorder;
static enum outcome worst;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void release_lock(void) { pthread_mutex_unlock(&lock); }

// What the parent has yet to write is not the child's. The child starts files of its own.
static void forget_parent(void) {
  pk_recorder_free(recorder);
  recorder = NULL;
  worst = SUCCEEDED;
  release_lock();
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(take_lock, release_lock, forget_parent);
}

static void run(struct pk_error *(*work)(void *), void *context) {
  enum outcome outcome = run_guarded(work, context, worst == SUCCEEDED);
  worst = PK_MAX(worst, outcome);
}

static struct pk_error *start(void *unused) {
  (void)unused;
  recorder = pk_recorder_new();
  return NULL;
}

static struct pk_error *refuse_version(void *major) {
  return pk_error_new("the host has version %u of the plugin interface, not %d", *(uint32_t *)major,
                      PK_RP_MAJOR_VERSION);
}

// rocprofv2 crashes after a refusal, so nothing but the version leads to one.
int rocprofiler_plugin_initialize(uint32_t major, uint32_t minor, void *data) {
  (void)minor, (void)data;
  if (major != PK_RP_MAJOR_VERSION) {
    run_guarded(refuse_version, &major, true);
    return -1;
  }
  take_lock();
  if (!is_initialized) {
    is_initialized = true;
    worst = SUCCEEDED;
    run(start, NULL);
  }
  release_lock();
  return 0;
}

static int record(struct pk_error *(*work)(void *), void *context) {
  take_lock();
  if (is_initialized && !recorder && worst == SUCCEEDED)
    run(start, NULL);
  if (recorder && worst == SUCCEEDED)
    run(work, context);
  int status = recorder && worst == SUCCEEDED ? 0 : -1;
  release_lock();
  return status;
}

struct delivery {
  const struct pk_rp_header *begin, *end;
  uint64_t session, buffer;
};

static struct pk_error *take_buffer(void *context) {
  const struct delivery *delivery = context;
  return pk_recorder_take_buffer(recorder, delivery->begin, delivery->end, delivery->session,
                                 delivery->buffer);
}

int rocprofiler_plugin_write_buffer_records(const struct pk_rp_header *begin,
                                            const struct pk_rp_header *end, uint64_t session,
                                            uint64_t buffer) {
  return record(take_buffer, &(struct delivery){begin, end, session, buffer});
}

static struct pk_error *take_record(void *single) {
  return pk_recorder_take_record(recorder, *(struct pk_rp_tracer_record *)single);
}

int rocprofiler_plugin_write_record(struct pk_rp_tracer_record single) {
  return record(take_record, &single);
}

static struct pk_error *finish(void *context) { return pk_recorder_finish(context); }
static struct pk_error *flush(void *context) { return pk_recorder_flush(context); }

void rocprofiler_plugin_finalize(void) {
  take_lock();
  if (recorder && worst != RAN_OUT_OF_MEMORY)
    run(finish, recorder);
  if (recorder && worst != SUCCEEDED)
    run(flush, recorder);
  pk_recorder_free(recorder);
  recorder = NULL;
  is_initialized = false;
  release_lock();
}
