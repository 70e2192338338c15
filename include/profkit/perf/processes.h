// What was mapped where, and what each thread was called, at any moment of a recording. All changes
// are added first, in any order, so that samples can then be looked up in any order and on any
// thread. A moment is a time, or in a recording without times a place in the file.
// Memory: the changes.
#ifndef PROFKIT_PERF_PROCESSES_H
#define PROFKIT_PERF_PROCESSES_H

#include "profkit/support/base/error.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/base/vectors.h"

enum { PK_PERF_KERNEL_PID = -1 };

struct pk_perf_map {
  uint64_t start, end;
  uint64_t offset; // in the module, of `start`
  uint32_t module;
};

enum pk_perf_change_kind {
  PK_PERF_MAPS,
  PK_PERF_RENAMES,
  PK_PERF_EXECS, // and renames
  PK_PERF_FORKS, // a process, or with the parent's pid a thread
};

struct pk_perf_change {
  enum pk_perf_change_kind kind;
  uint64_t moment;
  int32_t pid, tid;
  union {
    struct pk_perf_map map;
    const char *name; // borrowed
    struct {
      int32_t parent_pid, parent_tid;
    };
  };
};

// The maps of one process, from its fork or exec to its next exec.
struct pk_perf_space;

// For each key, values by the moment from which they hold.
struct pk_perf_histories {
  struct pk_idmap keys;
  PK_VECTOR(PK_VECTOR(struct pk_keyed)) entries;
};

// All zeros is empty.
struct pk_perf_processes {
  PK_VECTOR(struct pk_perf_change) changes; // until they are settled
  PK_VECTOR(struct pk_perf_space *) spaces;
  PK_VECTOR(const char *) names;
  struct pk_perf_histories spaces_by_pid, names_by_tid;
};

void pk_perf_processes_cleanup(struct pk_perf_processes *processes);

// Call this after the last change. Of two at one moment, the one that was added first comes first.
struct pk_error *pk_perf_processes_settle(struct pk_perf_processes *processes);

// Null if the recording does not tell.
const char *pk_perf_thread_name(const struct pk_perf_processes *processes, int32_t tid,
                                uint64_t moment);

// A process's memory at one moment. Two equal views have the same maps.
struct pk_perf_view {
  const struct pk_perf_space *space; // null if nothing is known of it
  size_t map_count;
};

struct pk_perf_view pk_perf_view_of(const struct pk_perf_processes *processes, int32_t pid,
                                    uint64_t moment);

static inline bool pk_perf_views_equal(struct pk_perf_view a, struct pk_perf_view b) {
  return a.space == b.space && a.map_count == b.map_count;
}

PK_DEFINE_VECTOR(pk_perf_map_vector, struct pk_perf_map)

// The maps that each process made itself, one process after another.
struct pk_perf_map_vector pk_perf_list_maps(const struct pk_perf_processes *processes);

// The newest map that holds the address, or null.
const struct pk_perf_map *pk_perf_find_map(struct pk_perf_view view, uint64_t address);

#endif
