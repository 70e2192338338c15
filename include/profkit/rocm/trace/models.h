// A ROCm trace in the shared models, where a kernel's name has no `.kd`.
// Memory: sorters for the events, the open ranges, and what the model holds.
#ifndef PROFKIT_ROCM_TRACE_MODELS_H
#define PROFKIT_ROCM_TRACE_MODELS_H

#include "profkit/model/profile.h"
#include "profkit/model/timeline.h"
#include "profkit/rocm/trace/trace.h"

// Each host's time starts at 0. Work that overlaps without nesting goes to further lanes, and a
// flow leads from each call to each of its kernels and copies, or without the call from their
// range.
struct pk_error *pk_roc_emit_timeline(struct pk_roc_trace *trace, unsigned kinds,
                                      struct pk_thread_filter *threads,
                                      struct pk_timeline *timeline);

// Whether a profile's `event`, which may be null, can only mean one of the trace's counters.
bool pk_roc_is_counter_event(const struct pk_roc_trace *trace, const char *event);

// Adds each kernel's time, or its count of such an event, below its launching call and the ranges
// that it belongs to. The roots are labelled with the process and the launching thread.
struct pk_error *pk_roc_add_kernel_costs(struct pk_roc_trace *trace,
                                         struct pk_thread_filter *threads,
                                         struct pk_profile *profile);

// Call this before adding costs. It tells the profile which run each process belongs to, how many
// ranks a run has, and with `needs_kernels` whether calls launch kernels that the trace lacks.
struct pk_error *pk_roc_add_runs(struct pk_roc_trace *trace, bool needs_kernels,
                                 struct pk_profile *profile);

struct pk_error *pk_roc_add_utilization(struct pk_roc_trace *trace, struct pk_profile *profile);

#endif
