// XRay and gprof write when a process calls `exit`. This finds the processes that did not, by a
// preloaded library that logs each start, fork and exit. It cannot see into a static program,
// so one that can fork counts as having lost work.
#ifndef PROFKIT_LIB_RECORD_LOSSES_H
#define PROFKIT_LIB_RECORD_LOSSES_H

#include "recorder.h"

// The library, as the build has embedded it.
extern const struct pk_str pk_endings_library;

// Adds the library to the launch.
struct pk_error *pk_watch_endings(struct pk_recording *recording);

// Of the latest run, and only of programs that are built for the recorder. It gives the number of
// forks, less that of the lost processes.
size_t pk_note_lost_processes(struct pk_recording *recording);

#endif
