// Valgrind before 3.20 gives up on the DWARF 5 that clang writes, and has no flag to leave it
// unread. So it is given copies of the program and its libraries in which that section has another
// name.
#ifndef PROFKIT_LIB_RECORD_PLAIN_COPY_H
#define PROFKIT_LIB_RECORD_PLAIN_COPY_H

#include "recorder.h"

// Changes the launch to run such copies. `is_done` stays false if no file needs one.
struct pk_error *pk_run_plain_copies(struct pk_recording *recording, bool *is_done);

#endif
