// What a recording counted, and how its samples are laid out.
#ifndef PROFKIT_PERF_EVENT_H
#define PROFKIT_PERF_EVENT_H

#include "profkit/support/base/str.h"

// The fields that a sample may have, as bits of perf_event_attr's sample_type.
enum pk_perf_field {
  PK_PERF_IP = 0x1,
  PK_PERF_TID = 0x2,
  PK_PERF_TIME = 0x4,
  PK_PERF_ADDR = 0x8,
  PK_PERF_READ = 0x10,
  PK_PERF_CALLCHAIN = 0x20,
  PK_PERF_ID = 0x40,
  PK_PERF_CPU = 0x80,
  PK_PERF_PERIOD = 0x100,
  PK_PERF_STREAM_ID = 0x200,
  PK_PERF_RAW = 0x400,
  PK_PERF_BRANCH_STACK = 0x800,
  PK_PERF_REGS_USER = 0x1000,
  PK_PERF_STACK_USER = 0x2000,
  PK_PERF_IDENTIFIER = 0x10000,
};

// Bits of branch_sample_type.
enum pk_perf_branch_filter {
  PK_PERF_ANY_BRANCH = 0x8,
  PK_PERF_OPEN_CALLS = 0x800,
  PK_PERF_BRANCH_INDEX = 1 << 17,
  PK_PERF_BRANCH_COUNTERS = 1 << 19,
};

struct pk_perf_event {
  const char *name; // unique in its recording, such as `cycles:u`
  uint32_t type;
  uint64_t config;
  uint64_t period; // of a sample that does not give its own
  uint64_t fields, read_format, branch_filter, user_registers;
  unsigned max_frames; // at which the kernel ends a call chain
  bool is_inherited, excludes_user, excludes_kernel;
  bool has_trailers; // other records than samples end in their thread, time and id too
  uint64_t sample_count;
};

// Whether its periods are nanoseconds.
bool pk_perf_event_is_time(const struct pk_perf_event *event);
// Whether it is there only for the records of maps and threads.
bool pk_perf_event_is_dummy(const struct pk_perf_event *event);

#endif
