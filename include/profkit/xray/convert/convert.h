// Writes a log in the formats of `llvm-xray convert`.
#ifndef PROFKIT_XRAY_CONVERT_CONVERT_H
#define PROFKIT_XRAY_CONVERT_CONVERT_H

#include "profkit/support/io/output.h"
#include "profkit/xray/log/log.h"
#include "profkit/xray/map/names.h"

struct pk_xray_conversion {
  const struct pk_xray_log *log;
  enum pk_xray_order order;
  const struct pk_xray_names *names;
  struct pk_output *output;
  unsigned threads;
};

// Those that cannot hold everything in the log say so in a warning.
struct pk_error *pk_xray_write_raw(const struct pk_xray_conversion *conversion);
struct pk_error *pk_xray_write_yaml(const struct pk_xray_conversion *conversion);
struct pk_error *pk_xray_write_trace_event(const struct pk_xray_conversion *conversion);

#endif
