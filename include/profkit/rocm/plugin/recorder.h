// Turns a host's records into rocprofv3's CSV files, as the environment's variables direct.
// One thread at a time may use it. After an error, only finish it.
// Memory: the distinct names, and two sorters for roctx ranges.
#ifndef PROFKIT_ROCM_PLUGIN_RECORDER_H
#define PROFKIT_ROCM_PLUGIN_RECORDER_H

#include "profkit/rocm/plugin/abi.h"
#include "profkit/support/base/error.h"

// What starts each line that the plugin prints in the profiled program.
#define PK_PLUGIN_PREFIX "profkit plugin: "

struct pk_recorder;

struct pk_recorder *pk_recorder_new(void);
// Writes nothing.
void pk_recorder_free(struct pk_recorder *recorder);

struct pk_error *pk_recorder_take_buffer(struct pk_recorder *recorder,
                                         const struct pk_rp_header *begin,
                                         const struct pk_rp_header *end, uint64_t session,
                                         uint64_t buffer);
struct pk_error *pk_recorder_take_record(struct pk_recorder *recorder,
                                         struct pk_rp_tracer_record record);

// Writes the ranges and whatever else is waiting, and warns of what was left out.
struct pk_error *pk_recorder_finish(struct pk_recorder *recorder);
// Writes only the finished rows, which is safe even after memory has run out.
struct pk_error *pk_recorder_flush(struct pk_recorder *recorder);

#endif
