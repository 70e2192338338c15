// After a fork in basic mode, both processes write the records that had not been flushed, under the
// parent's ids. The second copy shows as a thread that goes back in time.
#ifndef PROFKIT_LIB_XRAY_LOG_FORKS_H
#define PROFKIT_LIB_XRAY_LOG_FORKS_H

#include "profkit/support/base/idmap.h"
#include "profkit/xray/log/log.h"

struct pk_xray_thread_history {
  struct pk_xray_record latest;
  bool is_repeating;
};

// All zeros is ready.
struct pk_xray_fork_filter {
  struct pk_idmap threads;
  PK_VECTOR(struct pk_xray_thread_history) histories;
  uint64_t dropped;
};

// A child that makes no call leaves no id of its own in the log, but only the second copy. This
// looks for one among the indexed runs, and sets `has_fork_sign`.
struct pk_error *pk_xray_find_repeated_buffer(struct pk_xray_log *log);

// For batches in recorded order.
void pk_xray_drop_repeats(struct pk_xray_fork_filter *filter, struct pk_xray_batch *batch);
// Warns of the dropped records, if any.
void pk_xray_report_repeats(const struct pk_xray_fork_filter *filter, const char *log_name);
void pk_xray_fork_filter_cleanup(struct pk_xray_fork_filter *filter);

#endif
