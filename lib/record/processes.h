// Which program and libraries each process of a run had. Neither an XRay log nor gprof data says,
// so glibc's loader is asked to log that, in a file for each process that it starts.
#ifndef PROFKIT_LIB_RECORD_PROCESSES_H
#define PROFKIT_LIB_RECORD_PROCESSES_H

#include "recorder.h"

struct pk_recorded_process {
  const char *program;           // its path, once pk_find_process has given it
  const char *name;              // as it was started
  struct pk_arguments libraries; // in the order in which they were initialised
};

struct pk_recorded_processes {
  struct pk_recorded_process *data;
  size_t size, capacity;
  struct pk_idmap pids;
  struct pk_id_vector by_pid; // a forked process shares its parent's entry
};

// Adds the loader's variables to the launch.
void pk_log_processes(struct pk_recording *recording);

// Of the latest run. The first entry is the program itself, for processes that were not logged.
struct pk_recorded_processes pk_read_processes(struct pk_recording *recording);
void pk_recorded_processes_cleanup(struct pk_recorded_processes *processes);

// It fails if that process's program cannot be found.
struct pk_error *pk_find_process(struct pk_recording *recording,
                                 struct pk_recorded_processes *processes, uint64_t pid,
                                 const struct pk_recorded_process **process);

#endif
