// Callgrind writes its counts when a process ends, and on entering the C library's functions that
// fork or exec. This finds the processes that went another way, by holding what valgrind's logs
// tell against the reasons that the profiles give for being written.
#ifndef PROFKIT_LIB_RECORD_CALLGRIND_LOSSES_H
#define PROFKIT_LIB_RECORD_CALLGRIND_LOSSES_H

#include "recorder.h"

// Adds the flags that make callgrind write at those functions.
void pk_dump_at_forks_and_execs(struct pk_launch *launch);

// Of the latest run. Its files are `log.PID.*` and `callgrind.PID.*`.
void pk_note_callgrind_losses(struct pk_recording *recording);

#endif
