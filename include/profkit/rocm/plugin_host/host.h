// A stand-in for rocprofv2: loads a plugin, supplies the host's functions and delivers records.
// Those functions have no context, so a process has one host at a time.
#ifndef PROFKIT_ROCM_PLUGIN_HOST_HOST_H
#define PROFKIT_ROCM_PLUGIN_HOST_HOST_H

#include "profkit/rocm/plugin/abi.h"
#include "profkit/support/base/error.h"

struct pk_host_options {
  const char *plugin;
  const char *folder;   // to create and name in OUTPUT_PATH, or null
  bool has_old_records; // the 168-byte profiler records of ROCm 5.7 and 6.0
  unsigned threads;     // how many deliver buffers at once
};

struct pk_host;

// Loads and initializes the plugin.
struct pk_error *pk_host_open(const struct pk_host_options *options, struct pk_host **host);
// Finalizes the plugin. Records that were not flushed are dropped.
void pk_host_close(struct pk_host *host);

// A number from 1 that the host's functions turn back into the name. It serves as an operation, as
// a counter's handle, and as the `kernel` of a dispatch that is sent.
uint32_t pk_host_add_name(struct pk_host *host, struct pk_str name);
// Valid until the host is closed.
const char *pk_host_name(const struct pk_host *host, uint32_t number);

// These copy the record, and a dispatch's counters, and fill in the kind. A tracer record's `name`
// must last until the host is flushed.
struct pk_error *pk_host_send_dispatch(struct pk_host *host, struct pk_rp_profiler_record record);
struct pk_error *pk_host_send_traced(struct pk_host *host, struct pk_rp_tracer_record record);
struct pk_error *pk_host_send_sample(struct pk_host *host, struct pk_rp_sample_record record);
struct pk_error *pk_host_flush(struct pk_host *host);

#endif
