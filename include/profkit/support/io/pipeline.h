// The one way in which profkit shares out work. Numbered jobs pass through a row of stages. A stage
// works on several jobs at once, or on one at a time in order, so results and errors are the same
// for any number of threads.
#ifndef PROFKIT_SUPPORT_IO_PIPELINE_H
#define PROFKIT_SUPPORT_IO_PIPELINE_H

#include "profkit/support/base/error.h"

struct pk_job {
  size_t index;
  // Carries the job from stage to stage. It starts zeroed and is then reused by later jobs.
  void *scratch;
  // An in-order first stage sets this to make the job the final one.
  bool last;
};

enum pk_stage_order { PK_IN_PARALLEL, PK_IN_ORDER };

struct pk_stage {
  struct pk_error *(*run)(void *context, struct pk_job *job);
  enum pk_stage_order order;
};

enum { PK_MAX_STAGES = 4 };

struct pk_pipeline {
  struct pk_stage stages[PK_MAX_STAGES];
  void *context;
  size_t job_count; // SIZE_MAX to go on until a job is marked last
  size_t scratch_size;
  void (*release_scratch)(void *scratch);
  unsigned threads; // 0 for one per core
  // The most threads that can help; each holds a job's memory. 0 for no limit.
  unsigned useful_threads;
};

// Returns the error of the earliest job that failed; later jobs are abandoned.
struct pk_error *pk_pipeline_run(const struct pk_pipeline *pipeline);

#endif
