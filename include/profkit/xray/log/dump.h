// Prints FDR logs and instrumentation maps as they are stored, in the layouts of `llvm-xray fdr-
// dump` and `llvm-xray extract`.
#ifndef PROFKIT_XRAY_LOG_DUMP_H
#define PROFKIT_XRAY_LOG_DUMP_H

#include "profkit/support/io/output.h"
#include "profkit/xray/map/names.h"

// The program's map in YAML, with names unless `as_numbers` is set.
struct pk_error *pk_xray_write_map(const struct pk_xray_names *names, struct pk_output *output);

// Every record of an FDR log, in file order and as far as it can be read.
struct pk_error *pk_xray_dump_fdr(const char *path, bool recover, struct pk_output *output);
// The same for a log that is checked first, with each thread's buffers together.
struct pk_error *pk_xray_dump_fdr_blocks(const char *path, bool recover, struct pk_output *output);

#endif
