// Whose samples count: --thread, --pid, --comm, --from and --to.
#ifndef PROFKIT_PERF_FILTER_H
#define PROFKIT_PERF_FILTER_H

#include "profkit/model/timeline.h"
#include "profkit/support/cli/options.h"

// An id is -1, and the thread's name empty, where it is not known.
struct pk_perf_task {
  int32_t pid, tid;
  struct pk_str command;
};

// Starts as all zeros but for the first two.
struct pk_perf_filter {
  struct pk_period period; // from the first sample
  struct pk_thread_filter *threads;
  struct pk_thread_filter pids;
  struct pk_str_vector commands;
  unsigned matches; // a reader adds the bits that pk_perf_filter_match has given
};

// Takes the texts of --pid and --comm, which it borrows.
struct pk_error *pk_perf_filter_parse(struct pk_perf_filter *filter, struct pk_arguments pids,
                                      struct pk_arguments commands);
void pk_perf_filter_cleanup(struct pk_perf_filter *filter);

// A bit for each flag that lets the task pass.
enum { PK_PERF_MATCHES_ALL = 7 };
unsigned pk_perf_filter_match(const struct pk_perf_filter *filter, struct pk_perf_task task);

static inline bool pk_perf_filter_keeps_time(const struct pk_perf_filter *filter, uint64_t time) {
  return filter->period.from <= time && time < filter->period.to;
}

// Fails if --pid or --comm has matched nothing, and tells the thread filter whether it has.
struct pk_error *pk_perf_filter_finish(const struct pk_perf_filter *filter);

#endif
