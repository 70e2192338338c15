// Everything that goes to standard error: errors, warnings and progress.
#ifndef PROFKIT_SUPPORT_BASE_DIAGNOSTICS_H
#define PROFKIT_SUPPORT_BASE_DIAGNOSTICS_H

#include "profkit/support/base/error.h"

// The name under which the program was started.
const char *pk_tool_name(void);

void pk_warn(const char *format, ...) PK_PRINTF(1);
// Something that the user should know, although nothing is wrong.
void pk_note(const char *format, ...) PK_PRINTF(1);
// Without a prefix, for lines that must read exactly as a reference tool's do.
void pk_notify(const char *format, ...) PK_PRINTF(1);

static inline const char *pk_plural(uint64_t count) { return count == 1 ? "" : "s"; }

// The exit status for any error: 1, unless a tool needs that for something else.
extern int pk_failure_status;

// Prints and frees the error, if any, and gives main's return value.
int pk_exit_status(struct pk_error *error);

// A status line that appears on a terminal once the work has taken a second.
// One thread at a time may use it.
struct pk_progress {
  const char *activity; // null when there is no terminal
  uint64_t total, done;
  uint64_t next_update_ns;
  bool visible;
};

// A total of 0 means an unknown number of bytes.
struct pk_progress pk_progress_start(const char *activity, uint64_t total);
void pk_progress_advance(struct pk_progress *progress, uint64_t amount);
void pk_progress_cleanup(struct pk_progress *progress);

#endif
