// A record of a YAML log in the very form in which llvm-xray and we write it. That is read many
// times faster without libyaml.
#ifndef PROFKIT_LIB_XRAY_LOG_YAML_LINE_H
#define PROFKIT_LIB_XRAY_LOG_YAML_LINE_H

#include "profkit/xray/log/log.h"

// Makes the record the batch's only one. False for any other line, and for a record with a payload.
// The line must lie in a reader's window.
bool pk_xray_parse_yaml_line(struct pk_str line, struct pk_xray_batch *batch);

#endif
