// A timeline: well-nested slices on named tracks, in nanoseconds from 0. A reader declares tracks
// as it meets them, and emits events in time order within each track. They flow through a chain of
// sinks, and none is kept. Memory: the processes and tracks.
#ifndef PROFKIT_MODEL_TIMELINE_H
#define PROFKIT_MODEL_TIMELINE_H

#include "profkit/model/functions.h"
#include "profkit/support/base/error.h"

// `pid` and `tid` are unique and below 2^31, as viewers need, and are the real ids where those are.
// Names are texts.
struct pk_process {
  uint64_t real_pid;
  uint32_t pid, name;
};

// Times on tracks of different kinds are not added.
enum pk_track_kind {
  PK_TRACK_HOST,
  PK_TRACK_KERNELS,
  PK_TRACK_ASYNC, // spans that are on no thread, such as requests
  PK_TRACK_OTHER, // such as copies to a GPU
  PK_TRACK_KINDS
};

extern const char *const pk_track_kind_names[PK_TRACK_KINDS];

struct pk_track {
  uint64_t real_tid;
  uint32_t process, tid, name;
  bool is_thread;
  enum pk_track_kind kind; // a reader sets it after adding a track that is not the host's
};

// Flows are numbered densely from 1.
enum pk_argument_type {
  PK_ARGUMENT_NUMBER,
  PK_ARGUMENT_TEXT,
  PK_ARGUMENT_FLOW_OUT,
  PK_ARGUMENT_FLOW_IN
};

struct pk_argument {
  enum pk_argument_type type;
  struct pk_str key, text;
  uint64_t number;
};

PK_DEFINE_VECTOR(pk_event_arguments, struct pk_argument)

enum pk_event_type { PK_BEGIN = 1, PK_END, PK_INSTANT };

// It lives only as long as the call that passes it on.
struct pk_event {
  uint64_t time;
  uint32_t track, function;
  enum pk_event_type type;
  uint32_t argument_count;
  const struct pk_argument *arguments;
};

// The first member of a sink's own struct.
struct pk_sink {
  struct pk_error *(*take)(struct pk_sink *sink, const struct pk_event *event);
};

static inline struct pk_error *pk_emit(struct pk_sink *sink, const struct pk_event *event) {
  return sink->take(sink, event);
}

// Starts as all zeros but for the first two, which it borrows.
struct pk_timeline {
  struct pk_functions *functions;
  struct pk_sink *sink;
  bool is_in_order; // across tracks too
  PK_VECTOR(struct pk_process) processes;
  PK_VECTOR(struct pk_track) tracks;
  struct pk_idmap pids, tids;
  uint32_t made_up_ids;
};

uint32_t pk_timeline_add_process(struct pk_timeline *timeline, uint64_t pid, struct pk_str name);
uint32_t pk_timeline_add_track(struct pk_timeline *timeline, uint32_t process, uint64_t tid,
                               bool is_thread, struct pk_str name);
void pk_timeline_cleanup(struct pk_timeline *timeline);

// From `from` up to, but without, `to`.
struct pk_period {
  uint64_t from, to;
};

#define PK_ALL_TIME ((struct pk_period){0, UINT64_MAX})

static inline bool pk_is_all_time(struct pk_period period) {
  return !period.from && period.to == UINT64_MAX;
}

// The threads that a reader keeps; all if there are none.
struct pk_thread_filter {
  struct pk_idmap ids;
  bool has_matched;
};

// Adds ids that are separated by commas; false if the list is not of that form.
bool pk_thread_filter_add(struct pk_thread_filter *filter, const char *list);

static inline bool pk_keeps_thread(struct pk_thread_filter *filter, uint64_t thread) {
  bool keeps = !filter->ids.keys.size || pk_idmap_find(&filter->ids, thread) != PK_NO_ID;
  filter->has_matched |= keeps;
  return keeps;
}

#endif
