// roctx calls, made into marker rows. Records come in no order, so the two ends of a range wait in
// a sorter, and are paired when the program ends. All zeros is empty.
#ifndef PROFKIT_LIB_ROCM_PLUGIN_RANGES_H
#define PROFKIT_LIB_ROCM_PLUGIN_RANGES_H

#include "files.h"
#include "profkit/rocm/plugin/abi.h"
#include "profkit/support/io/sorter.h"

// Beside the ABI's operations: a call with a message and no id, whose record does not say which.
enum { PK_MARK_OR_PUSH = PK_RP_STOP + 1 };

struct pk_ranges {
  struct pk_sorter *by_time; // pushes and pops
  struct pk_sorter *by_id;   // starts and stops
  struct pk_buffer scratch;
  uint64_t unclosed, unopened;
};

void pk_ranges_cleanup(struct pk_ranges *ranges);

struct pk_error *pk_ranges_add(struct pk_ranges *ranges, const struct pk_rp_tracer_record *call,
                               struct pk_trace_files *files);

// A range that was never closed ends at `last_time`.
struct pk_error *pk_ranges_write(struct pk_ranges *ranges, uint64_t last_time,
                                 struct pk_trace_files *files);

#endif
