// Messages on standard error.
#ifndef PROFKIT_SUPPORT_CLI_CONSOLE_H
#define PROFKIT_SUPPORT_CLI_CONSOLE_H

#include "profkit/support/base/caller.h"
#include "profkit/support/base/diagnostics.h"

// The name under which the program was started.
const char *pk_tool_name(void);

// For a caller's `show_message`. It writes `TOOL: warning: MESSAGE`, and needs no context.
void pk_print_message(void *context, enum pk_severity severity, struct pk_str message);

// A clock for how long something takes.
uint64_t pk_now_ns(void);

// Whether standard error is a terminal that understands escape sequences.
bool pk_has_terminal(void);

#endif
