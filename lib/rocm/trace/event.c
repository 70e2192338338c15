#include "profkit/rocm/trace/event.h"

#include "profkit/support/base/number.h"

const struct pk_roc_kind_info pk_roc_kinds[PK_ROC_KINDS] = {
    [PK_ROC_KERNEL] = {"kernel", "KERNEL_DISPATCH", "--kernel-trace"},
    [PK_ROC_HIP] = {"hip", "HIP_API", "--hip-trace"},
    [PK_ROC_HSA] = {"hsa", "HSA_API", "--hsa-trace"},
    [PK_ROC_RCCL] = {"rccl", "RCCL_API", "--rccl-trace"},
    [PK_ROC_ROCDECODE] = {"rocdecode", "ROCDECODE_API", "--rocdecode-trace"},
    [PK_ROC_ROCJPEG] = {"rocjpeg", "ROCJPEG_API", "--rocjpeg-trace"},
    [PK_ROC_OTHER] = {"other", "OTHER_API", "--sys-trace"},
    [PK_ROC_MARKER] = {"marker", "MARKER_API", "--marker-trace"},
    [PK_ROC_COPY] = {"copy", "MEMORY_COPY", "--memory-copy-trace"},
    [PK_ROC_ALLOCATION] = {"allocation", "MEMORY_ALLOCATION", "--memory-allocation-trace"},
    [PK_ROC_SCRATCH] = {"scratch", "SCRATCH_MEMORY", "--scratch-memory-trace"},
    [PK_ROC_COUNTER] = {"counter", "COUNTER_COLLECTION", "--pmc COUNTER..."},
    [PK_ROC_SAMPLE] = {"sample", "PC_SAMPLING", "--pc-sampling-beta-enabled --output-format csv"},
};

uint64_t pk_roc_work_items(const uint64_t sizes[3]) {
  bool overflow;
  uint64_t product = sizes[0];
  for (size_t axis = 1; axis < 3 && product != PK_ROC_NONE; axis++)
    if (sizes[axis] != PK_ROC_NONE)
      product = pk_multiply_saturating(product, sizes[axis], &overflow);
  return product;
}

uint64_t pk_roc_workgroups(const struct pk_roc_event *event) {
  uint64_t counts[3];
  for (size_t axis = 0; axis < 3; axis++) {
    uint64_t items = event->grid[axis], size = event->workgroup[axis];
    bool is_known = items != PK_ROC_NONE && size != PK_ROC_NONE && size;
    counts[axis] = is_known ? items / size + (items % size != 0) : PK_ROC_NONE;
  }
  return pk_roc_work_items(counts);
}
