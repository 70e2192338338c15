#ifndef PROFKIT_XRAY_UNCHANGED_H
#define PROFKIT_XRAY_UNCHANGED_H

#include "profkit/xray/names.h"

// Names are read from a program as they are needed. Call this after the last use of them: it fails
// if a program has changed in the meantime.
struct pk_error *pk_xray_names_check(const struct pk_xray_names *names);

#endif
