// What to tell a user who has given a tool a file of another kind than it reads.
#ifndef PROFKIT_IMPORT_WRONG_KIND_H
#define PROFKIT_IMPORT_WRONG_KIND_H

#include "profkit/support/cli/process.h"

// As pk_exit_status. For an input of the wrong kind it adds what that is, and which tool reads it.
int pk_tool_exit_status(struct pk_error *error);

#endif
