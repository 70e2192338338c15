// The reports `steps`, `categories`, `idle` and `ranks` as tables of a profile.
#ifndef PROFKIT_ROCM_REPORT_ATTACHED_TABLES_H
#define PROFKIT_ROCM_REPORT_ATTACHED_TABLES_H

#include "profkit/model/profile.h"
#include "profkit/rocm/trace/trace.h"

// Leaves out those that the trace has nothing for.
struct pk_error *pk_roc_attach_tables(struct pk_roc_trace *trace, struct pk_profile *profile);

#endif
