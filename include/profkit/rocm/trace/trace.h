// The output of rocprofv3, rocprofv2 and rocprof, as CSV or SQLite, read as a stream of events.
// Events are not kept: each scan reads the files again. Memory: the names, processes and devices.
#ifndef PROFKIT_ROCM_TRACE_TRACE_H
#define PROFKIT_ROCM_TRACE_TRACE_H

#include "profkit/rocm/trace/event.h"
#include "profkit/support/cli/options.h"

// Whether an input that starts with these bytes has the header of a ROCm CSV file.
bool pk_roc_recognize(struct pk_str head);
bool pk_roc_is_database(struct pk_str head);

// Null or empty where there is no filter. The texts are borrowed.
struct pk_roc_options {
  const char *name_pattern, *range, *from, *to;
  const char *step_pattern, *skipped_steps;
  struct pk_arguments devices;
  struct pk_arguments categories; // each is NAME=REGEX
  bool truncates_kernels;
  bool keeps_to_own_thread; // no range gets the launches of helper threads
  bool reads_only_counters; // so it does not matter which pass would give the kernels
  unsigned threads;
  bool recover;
  const char *output;      // the path that the run writes, which a folder's files do not include
  struct pk_input **first; // for pk_input_take, with the first path
};

struct pk_roc_trace;

// Paths are files or folders.
struct pk_error *pk_roc_open(const char *const *paths, size_t count,
                             const struct pk_roc_options *options, struct pk_roc_trace **trace);
void pk_roc_close(struct pk_roc_trace *trace);
static inline void pk_roc_trace_cleanup(struct pk_roc_trace **trace) { pk_roc_close(*trace); }

// Each level adds to the one before. Only the columns that it needs are read.
enum pk_roc_detail { PK_ROC_TIMES, PK_ROC_PLACES, PK_ROC_LINKS, PK_ROC_EVERYTHING };

enum pk_roc_filter {
  PK_ROC_BY_NAME = 1,
  PK_ROC_BY_DEVICE = 2,
  PK_ROC_BY_TIME = 4,
  PK_ROC_BY_RANGE = 8,
  PK_ROC_BY_STEP = 16,
  PK_ROC_ALL_FILTERS = 31
};

struct pk_roc_query {
  unsigned kinds;
  enum pk_roc_detail detail;
  unsigned ignored_filters;
  // Called by one thread at a time: file by file, API calls first, and in each file's order.
  struct pk_error *(*take)(void *context, const struct pk_roc_event *event);
  void *context;
  bool skips_call_names; // API calls may then come with an empty name
};

// May be repeated. Memory: the distinct names, and about a megabyte per thread.
struct pk_error *pk_roc_scan(struct pk_roc_trace *trace, const struct pk_roc_query *query);

// The kinds that the input may hold.
unsigned pk_roc_kinds_offered(const struct pk_roc_trace *trace);

// After a scan for `kinds`: an error that names the flag to record them, if the input has none.
struct pk_error *pk_roc_require(const struct pk_roc_trace *trace, unsigned kinds);

// After the last scan: an error for a filter that cannot apply to the input, and a warning for
// one that keeps nothing.
struct pk_error *pk_roc_check_filters(struct pk_roc_trace *trace);

// Followed by a NUL.
struct pk_str pk_roc_text(const struct pk_roc_trace *trace, uint32_t text);

struct pk_roc_recorded_window {
  uint64_t start, end;
};

struct pk_roc_process {
  uint32_t host;
  uint32_t scope; // processes of one scope share their correlation ids
  uint32_t run;   // a text: its Guid, or what its files' names have in common
  uint64_t pid;
  uint64_t rank;       // in a distributed job, or PK_ROC_NONE
  uint64_t world_size; // the job's ranks, or PK_ROC_NONE
  uint32_t namesakes;  // the earlier processes that have its host, pid and rank
  bool is_pytorch;     // PyTorch's profiler has recorded it
  // Of PyTorch: from the first event to the last of each of its files, in order. Between these
  // windows the profiler was off.
  const struct pk_roc_recorded_window *windows;
  size_t window_count;
};

// What is unknown is 0.
struct pk_roc_gpu_size {
  uint32_t compute_units, dies, waves_per_unit;
};

static inline uint32_t pk_roc_gpu_count(uint64_t given) {
  return given > UINT32_MAX ? 0 : (uint32_t)given;
}

struct pk_roc_device {
  uint32_t host;
  uint64_t node;
  uint32_t name, type, model, product; // texts; the name is such as "Agent 2"
  struct pk_roc_gpu_size size;
};

// The pointers last until the next event.
const struct pk_roc_process *pk_roc_process(const struct pk_roc_trace *trace, uint32_t process);
const struct pk_roc_device *pk_roc_device(const struct pk_roc_trace *trace, uint32_t device);
struct pk_str pk_roc_host_name(const struct pk_roc_trace *trace, uint32_t host);

// How much of a period lies between the windows of the process's recording.
uint64_t pk_roc_paused_time(const struct pk_roc_trace *trace, uint32_t process, uint64_t from,
                            uint64_t to);

// All devices, by host and number, for the caller to free.
uint32_t *pk_roc_devices_in_order(const struct pk_roc_trace *trace);

// For reports: with the host in front if there are several.
struct pk_str pk_roc_process_label(const struct pk_roc_trace *trace, uint32_t process);
struct pk_str pk_roc_device_label(const struct pk_roc_trace *trace, uint32_t device);

#endif
