// Writes a log in the formats of `llvm-xray convert`. The log has been checked, and the thread
// count changes no byte. Memory: a few batches of records, and for trace_event the distinct call
// paths.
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

// A writer whose format cannot hold everything in the log says so in a warning.
struct pk_error *pk_xray_write_raw(const struct pk_xray_conversion *conversion);
struct pk_error *pk_xray_write_yaml(const struct pk_xray_conversion *conversion);
struct pk_error *pk_xray_write_trace_event(const struct pk_xray_conversion *conversion);

#endif
