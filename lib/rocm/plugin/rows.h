// The text of each kind of row. Names are passed as finished CSV fields.
#ifndef PROFKIT_LIB_ROCM_PLUGIN_ROWS_H
#define PROFKIT_LIB_ROCM_PLUGIN_ROWS_H

#include "files.h"
#include "names.h"

struct pk_call_row {
  struct pk_str name;
  uint64_t thread, correlation, begin, end;
};

// `kind` is a file with the columns of an API trace.
void pk_write_call(struct pk_trace_files *files, enum pk_trace_file_kind kind,
                   struct pk_call_row call);
void pk_write_kernel(struct pk_trace_files *files, const struct pk_rp_profiler_record *dispatch,
                     struct pk_kernel_name kernel);
void pk_write_counter(struct pk_trace_files *files, const struct pk_rp_profiler_record *dispatch,
                      struct pk_kernel_name kernel, struct pk_str counter, double value);
void pk_write_copy(struct pk_trace_files *files, const struct pk_rp_tracer_record *copy,
                   struct pk_str direction);
void pk_write_sample(struct pk_trace_files *files, const struct pk_rp_sample_record *sample);

#endif
