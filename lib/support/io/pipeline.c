#include "profkit/support/io/pipeline.h"

#include "profkit/support/base/caller.h"
#include "profkit/support/io/cores.h"

#include <pthread.h>

// Readers recurse as deep as their stated nesting limits.
enum { STACK_SIZE = 8 << 20 };

// A stage often takes less time than waking a thread does, so an idle one first looks this often.
enum { SPINS = 100000 };

enum slot_state { FREE, WAITING, RUNNING };

struct slot {
  struct pk_job job;
  enum slot_state state;
  size_t stage;
};

struct scheduler {
  const struct pk_pipeline *pipeline;
  const struct pk_caller *caller;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  _Atomic size_t changes;
  struct slot *slots;
  size_t slot_count, running;
  size_t next_job;
  size_t job_limit;            // jobs from here on are not wanted
  size_t turns[PK_MAX_STAGES]; // how many jobs have passed each stage
  struct pk_error *error;
};

static bool may_run(const struct scheduler *scheduler, size_t stage, size_t job) {
  return job < scheduler->job_limit &&
         (scheduler->pipeline->stages[stage].order == PK_IN_PARALLEL ||
          scheduler->turns[stage] == job);
}

static bool is_runnable(const struct scheduler *scheduler, const struct slot *slot) {
  return slot->state == WAITING && may_run(scheduler, slot->stage, slot->job.index);
}

// Prefers the slot that this thread had last, which is in its cache, and then the oldest job.
static struct slot *find_work(struct scheduler *scheduler, struct slot *previous) {
  if (previous && is_runnable(scheduler, previous))
    return previous;
  struct slot *oldest = NULL, *unused = previous && previous->state == FREE ? previous : NULL;
  for (struct slot *slot = scheduler->slots; slot < scheduler->slots + scheduler->slot_count;
       slot++) {
    if (slot->state == FREE && !unused)
      unused = slot;
    else if (is_runnable(scheduler, slot) && (!oldest || slot->job.index < oldest->job.index))
      oldest = slot;
  }
  if (oldest || !unused || !may_run(scheduler, 0, scheduler->next_job))
    return oldest;
  unused->job.index = scheduler->next_job++;
  unused->stage = 0;
  return unused;
}

static void finish_stage(struct scheduler *scheduler, struct slot *slot, struct pk_error *error) {
  size_t index = slot->job.index;
  if (index >= scheduler->job_limit) {
    pk_error_free(error);
  } else if (error) {
    pk_error_free(scheduler->error);
    scheduler->error = error;
    scheduler->job_limit = index;
  } else if (slot->job.last) {
    scheduler->job_limit = index + 1;
  }
  scheduler->turns[slot->stage++]++;
  bool has_more = slot->stage < PK_MAX_STAGES && scheduler->pipeline->stages[slot->stage].run;
  slot->state = has_more ? WAITING : FREE;
}

static void wait_for_change(struct scheduler *scheduler) {
  size_t seen = scheduler->changes;
  pthread_mutex_unlock(&scheduler->lock);
  for (int spins = 0; spins < SPINS && scheduler->changes == seen;)
    spins++;
  pthread_mutex_lock(&scheduler->lock);
  if (scheduler->changes == seen)
    pthread_cond_wait(&scheduler->changed, &scheduler->lock);
}

static void *work(void *argument) {
  struct scheduler *scheduler = argument;
  const struct pk_pipeline *pipeline = scheduler->pipeline;
  struct slot *previous = NULL;
  pk_set_caller(scheduler->caller);
  pthread_mutex_lock(&scheduler->lock);
  for (;;) {
    struct slot *slot = find_work(scheduler, previous);
    if (!slot && !scheduler->running)
      break;
    if (!slot) {
      wait_for_change(scheduler);
      continue;
    }
    slot->state = RUNNING;
    scheduler->running++;
    pthread_mutex_unlock(&scheduler->lock);
    struct pk_error *error = pipeline->stages[slot->stage].run(pipeline->context, &slot->job);
    pthread_mutex_lock(&scheduler->lock);
    scheduler->running--;
    finish_stage(scheduler, slot, error);
    scheduler->changes++;
    pthread_cond_broadcast(&scheduler->changed);
    previous = slot;
  }
  pthread_mutex_unlock(&scheduler->lock);
  return NULL;
}

static size_t count_threads(const struct pk_pipeline *pipeline) {
  size_t useful = pipeline->job_count;
  if (pipeline->useful_threads)
    useful = PK_MIN(useful, pipeline->useful_threads);
  if (useful <= 1)
    return 1;
  size_t threads = pipeline->threads ? pipeline->threads : pk_count_cores();
  return PK_MIN(threads, useful);
}

// The calling thread works too, so a thread that cannot be started only costs time.
static void run_threads(struct scheduler *scheduler, size_t count) {
  PK_AUTO_FREE pthread_t *helpers = PK_NEW(pthread_t, count);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  size_t started = 0;
  while (started + 1 < count &&
         pthread_create(&helpers[started], &attributes, work, scheduler) == 0)
    started++;
  pthread_attr_destroy(&attributes);
  work(scheduler);
  for (size_t i = 0; i < started; i++)
    pthread_join(helpers[i], NULL);
}

struct pk_error *pk_pipeline_run(const struct pk_pipeline *pipeline) {
  size_t threads = count_threads(pipeline);
  // With a spare slot, a thread whose job must wait its turn can begin another.
  struct scheduler scheduler = {
      .pipeline = pipeline,
      .caller = pk_current_caller(),
      .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
      .changed = PTHREAD_COND_INITIALIZER,
      .slots = PK_NEW(struct slot, threads + 1),
      .slot_count = threads + 1,
      .job_limit = pipeline->job_count,
  };
  // The padding keeps two threads' scratch out of one cache line.
  for (size_t i = 0; i < scheduler.slot_count; i++)
    scheduler.slots[i].job.scratch = pk_alloc(1, pipeline->scratch_size + 128);

  run_threads(&scheduler, threads);

  for (size_t i = 0; i < scheduler.slot_count; i++) {
    if (pipeline->release_scratch)
      pipeline->release_scratch(scheduler.slots[i].job.scratch);
    free(scheduler.slots[i].job.scratch);
  }
  free(scheduler.slots);
  return scheduler.error;
}
