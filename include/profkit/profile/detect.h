// Which family an input belongs to, by its content.
#ifndef PROFKIT_PROFILE_DETECT_H
#define PROFKIT_PROFILE_DETECT_H

#include "profkit/support/error.h"

// If the error is about an input of the wrong kind, adds what it is and which tool reads it.
// Passes null through.
struct pk_error *pk_profile_suggest_tool(struct pk_error *error);

#endif
