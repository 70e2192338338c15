// One file of Chrome's trace-event JSON, as slices in order of their start. events.c reads the
// events, pairing.c joins those that begin and end a slice, and order.c gives the slices out.
//
// Memory: three sorters, the names and tracks, the open slices, and those that start at once.
#ifndef PROFKIT_LIB_IMPORT_CHROME_TRACE_H
#define PROFKIT_LIB_IMPORT_CHROME_TRACE_H

#include "profkit/model/profile.h"
#include "profkit/model/timeline.h"
#include "profkit/support/io/input.h"
#include "profkit/support/io/sorter.h"

// A pid or tid that is no number gets one from here on, and its text for a name.
enum { PK_CHROME_FIRST_MADE_UP_ID = 2100000000 };

// Names are ids in the trace's texts, where 0 is the empty one.
struct pk_chrome_process {
  uint64_t pid;
  uint32_t name;
};

struct pk_chrome_track {
  uint64_t tid;
  uint64_t last_time;
  uint32_t process, name;
  enum pk_track_kind kind;
  bool is_thread;
};

enum pk_chrome_form {
  PK_CHROME_SLICE,
  PK_CHROME_UNFINISHED, // a slice whose end was not recorded
  PK_CHROME_INSTANT,
  // These wait to be paired.
  PK_CHROME_BEGIN,
  PK_CHROME_END,
};

// In a sorter it is followed by its arguments.
struct pk_chrome_slice {
  uint64_t start, end;
  union {
    uint64_t order;    // of slices that start at once
    uint64_t async_id; // until it is paired: a hash that both ends share
  };
  uint32_t track, name;
  uint32_t depth; // from 1, among the B and E events of its track; 0 for any other slice
  enum pk_chrome_form form;
};

struct pk_chrome_waiting_slice {
  struct pk_chrome_slice slice;
  uint64_t reach; // the end by which it is ordered
  size_t arguments_offset, arguments_size;
};

// Starts as all zeros but for the first three.
struct pk_chrome_trace {
  struct pk_functions *functions;
  bool keeps_arguments; // else only `detail`
  bool ignores_detail;

  struct pk_strpool *texts;
  PK_VECTOR(struct pk_chrome_process) processes;
  PK_VECTOR(struct pk_chrome_track) tracks;
  struct pk_sorter *halves, *slices; // by time
  struct pk_buffer scratch;
  uint64_t origin; // the time of the first event
  uint64_t counts[PK_TRACK_KINDS];
  bool is_from_llvm;
  struct pk_buffer caveats; // of the timeline that we exported it from, a sentence per line

  uint64_t skipped, stray_ends, unfinished;

  // The slices that start at once, and the first that starts later.
  PK_VECTOR(struct pk_chrome_waiting_slice) together;
  struct pk_buffer together_arguments;
  struct pk_id_vector together_order;
  size_t given;
  struct pk_str ahead;
  struct pk_remap function_ids; // by name
};

struct pk_error *pk_chrome_read_events(struct pk_chrome_trace *trace, struct pk_input *input);
struct pk_error *pk_chrome_pair_events(struct pk_chrome_trace *trace);
void pk_chrome_trace_cleanup(struct pk_chrome_trace *trace);

// An item of a sorter is a slice and then its arguments.
struct pk_error *pk_chrome_sort_slice(struct pk_chrome_trace *trace, struct pk_sorter *sorter,
                                      uint64_t key, struct pk_chrome_slice slice,
                                      struct pk_str arguments);

static inline struct pk_str pk_chrome_unpack(struct pk_str item, struct pk_chrome_slice *slice) {
  memcpy(slice, item.data, sizeof *slice);
  return pk_str_skip(item, sizeof *slice);
}

void pk_chrome_put_argument(struct pk_buffer *out, struct pk_argument argument);
// Removes the first from `arguments`, which must not be empty.
struct pk_argument pk_chrome_take_argument(struct pk_str *arguments);

// Gives the next slice, outer ones first, with its times counted from the origin. `slice` is null
// after the last. It and the arguments live until the next call.
struct pk_error *pk_chrome_next_slice(struct pk_chrome_trace *trace,
                                      const struct pk_chrome_slice **slice,
                                      struct pk_str *arguments);
uint32_t pk_chrome_function(struct pk_chrome_trace *trace, uint32_t name, struct pk_str arguments);

// Whether a slice of this end and depth is over when `next` starts. Where times cannot tell, the
// order of B and E events does.
static inline bool pk_chrome_is_over(uint64_t end, uint32_t depth,
                                     const struct pk_chrome_slice *next) {
  bool encloses = depth && depth < next->depth && next->end <= end;
  return end < next->start || (end == next->start && !encloses);
}

static inline struct pk_str pk_chrome_text(const struct pk_chrome_trace *trace, uint32_t text) {
  return pk_strpool_get(trace->texts, text);
}

// What is no thread is kept only if threads are not filtered.
static inline bool pk_chrome_keeps_track(struct pk_thread_filter *threads,
                                         const struct pk_chrome_track *track) {
  return track->is_thread ? pk_keeps_thread(threads, track->tid) : !threads->ids.keys.size;
}

// Adds up the slices on tracks of one kind.
struct pk_error *pk_chrome_add_costs(struct pk_chrome_trace *trace, enum pk_track_kind kind,
                                     struct pk_period period, struct pk_thread_filter *threads,
                                     struct pk_profile *profile);
struct pk_error *pk_chrome_emit_timeline(struct pk_chrome_trace *trace,
                                         struct pk_thread_filter *threads,
                                         struct pk_timeline *timeline);

#endif
