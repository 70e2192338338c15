// Replays logs for the reports, and deals with records that fit no call. Memory: the open frames of
// each thread, a few batches, and the call tree if one is built.
#ifndef PROFKIT_LIB_XRAY_REPORT_CALLS_H
#define PROFKIT_LIB_XRAY_REPORT_CALLS_H

#include "profkit/model/latencies.h"
#include "profkit/model/replay.h"
#include "profkit/xray/log/call_events.h"
#include "profkit/xray/log/log.h"
#include "profkit/xray/report/reports.h"

struct pk_xray_calls {
  const struct pk_xray_report_options *options;
  struct pk_replayer replayer;
  struct pk_calltree tree;  // built if the replayer points to it
  bool has_tree_per_thread; // the roots of the call tree are then named by thread id

  // Receives complete calls, in order, while the replay goes on in another thread.
  struct pk_error *(*take)(void *context, const struct pk_call *calls, size_t count);
  // If set, the first attempt is speculative: it skips the log's check, and gives up at anything
  // unusual. This is then called to discard the calls so far, before a checked replay.
  void (*forget)(void *context);
  // If this is set too, a speculative attempt adds most calls' durations to it by name, and `take`
  // gets only the others. See pairs.h.
  struct pk_latencies *paired_durations;
  void *context;
  // Prints what the reference prints about a stray record. Returns its error, unless keeping going.
  struct pk_error *(*report_stray)(const struct pk_xray_calls *calls,
                                   const struct pk_xray_record *record, const char *path);

  struct pk_xray_call_events call_events;
  uint64_t strays;
  uint64_t frequency; // of the ticks that `take` gets; set by pk_xray_replay_runs
};

// The log need not be checked. A speculative attempt is made only at a first log, read as recorded.
struct pk_error *pk_xray_replay_log(struct pk_xray_calls *calls, struct pk_xray_log *log,
                                    enum pk_xray_order order);
// Adds up logs of separate runs: each starts with empty stacks, and has its ticks scaled to those
// of the first. It includes pk_xray_finish_replay.
struct pk_error *pk_xray_replay_runs(struct pk_xray_calls *calls, struct pk_arguments paths,
                                     enum pk_xray_order order);
// After the last log: warns of calls that never ended, and of strays that were not shown.
void pk_xray_finish_replay(const struct pk_xray_calls *calls, const char *path);
void pk_xray_calls_cleanup(struct pk_xray_calls *calls);

// Prints every thread's stack on stderr, each frame after `indent`. Only the drop-in prints all of
// a deep one.
void pk_xray_print_stacks(const struct pk_xray_calls *calls, const char *indent);

// What to try after a record that fits no call.
const char *pk_xray_advise_on_stray(const struct pk_xray_calls *calls);

#endif
