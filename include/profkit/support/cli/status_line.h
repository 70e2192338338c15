// The line of progress on a terminal. It appears once a tool has worked for a second. A thread
// keeps it going through work that reports no progress of its own.
#ifndef PROFKIT_SUPPORT_CLI_STATUS_LINE_H
#define PROFKIT_SUPPORT_CLI_STATUS_LINE_H

#include "profkit/support/base/caller.h"

// Does nothing unless standard error is a terminal.
void pk_status_line_start(void);
// Erases the line and ends its thread. Call it before a fork or an exec; an exit does so itself.
void pk_status_line_stop(void);

// These are for the members of `struct pk_caller`.
void pk_status_line_show_message(void *context, enum pk_severity severity, struct pk_str message);
void pk_status_line_show_progress(const struct pk_progress *progress, bool is_over);
void pk_status_line_yield_screen(enum pk_screen_use use);

#endif
