// Which family an input belongs to, by its content.
#ifndef PROFKIT_PROFILE_DETECT_H
#define PROFKIT_PROFILE_DETECT_H

#include "profkit/support/diagnostics.h"

// As pk_exit_status. For an input of the wrong kind it adds what that is, and which tool reads it.
int pk_tool_exit_status(struct pk_error *error);

#endif
