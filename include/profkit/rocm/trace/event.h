// What every ROCm profiler's output comes down to: events of a few kinds, each with a name, times
// and the ids that link it to others. An event is a plain value and owns nothing.
#ifndef PROFKIT_ROCM_TRACE_EVENT_H
#define PROFKIT_ROCM_TRACE_EVENT_H

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/str.h"

enum pk_roc_kind {
  PK_ROC_KERNEL,
  PK_ROC_HIP,
  PK_ROC_HSA,
  PK_ROC_RCCL,
  PK_ROC_ROCDECODE,
  PK_ROC_ROCJPEG,
  PK_ROC_OTHER, // of a domain that is not listed here
  PK_ROC_MARKER,
  PK_ROC_COPY,
  PK_ROC_ALLOCATION,
  PK_ROC_SCRATCH,
  PK_ROC_COUNTER, // one counter of one dispatch
  PK_ROC_SAMPLE,
  PK_ROC_KINDS
};

#define PK_ROC_ONLY(kind) (1U << (kind))
#define PK_ROC_API_CALLS (PK_ROC_ONLY(PK_ROC_MARKER) - PK_ROC_ONLY(PK_ROC_HIP))
#define PK_ROC_HOST_KINDS (PK_ROC_API_CALLS | PK_ROC_ONLY(PK_ROC_MARKER))
#define PK_ROC_TIMED_KINDS (PK_ROC_ONLY(PK_ROC_COUNTER) - 1)
#define PK_ROC_ALL_KINDS (PK_ROC_ONLY(PK_ROC_KINDS) - 1)

struct pk_roc_kind_info {
  const char *name;
  const char *domain; // its row in rocprofv3's domain_stats
  const char *flag;   // of rocprofv3, to record it
};

extern const struct pk_roc_kind_info pk_roc_kinds[PK_ROC_KINDS];

// PyTorch's annotations, operators and Python frames are all of the kind PK_ROC_MARKER. An
// annotation has that kind's usual `domain`, as a roctx range has; the others have these texts.
#define PK_ROC_OPERATOR_DOMAIN "MARKER_OPERATOR"
#define PK_ROC_PYTHON_DOMAIN "MARKER_PYTHON"

// The annotation that PyTorch's profiler puts around each iteration.
static inline bool pk_roc_is_profiler_step(struct pk_str name) {
  return pk_str_starts_with(name, PK_STR("ProfilerStep#"));
}

// A number that the input does not give. A missing text or device is PK_NO_ID.
#define PK_ROC_NONE UINT64_MAX

// Texts are ids in the trace's pool of names. The groups are the levels of pk_roc_detail.
struct pk_roc_event {
  enum pk_roc_kind kind;
  uint32_t name, domain;
  uint64_t start, end; // nanoseconds on the host's clock; only counters may lack them

  uint32_t process;
  uint32_t device, source_device; // of a copy: to and from

  uint64_t correlation; // shared with the API call behind it; never 0
  uint64_t thread;      // none for a range of the whole process

  uint64_t dispatch, queue, stream;
  uint64_t bytes, address;
  uint64_t grid[3], workgroup[3]; // in work-items
  uint64_t vgprs, accum_vgprs, sgprs;
  uint64_t lds_bytes, scratch_bytes; // per workgroup, and per work-item
  uint32_t shapes;                   // of an operator's inputs, such as "[[8, 64], [64]]"
  uint32_t group;                    // the process group of a collective kernel
  uint32_t counter, instances;       // the value is the sum of so many instances of the counter
  double value;
  uint32_t source_line, stall_reason;
  bool is_stalled;
};

// PK_ROC_NONE if the sizes are unknown.
uint64_t pk_roc_work_items(const uint64_t sizes[3]);
uint64_t pk_roc_workgroups(const struct pk_roc_event *event);

#endif
