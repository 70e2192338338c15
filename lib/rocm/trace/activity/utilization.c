// How busy each device was over time, in bins that widen as the trace goes on.
#include "profkit/rocm/trace/models.h"

#include "activity.h"

struct binning {
  struct pk_roc_trace *trace;
  struct pk_profile *profile;
  struct pk_idmap hosts;
  struct pk_u64_vector origins; // by host
  PK_VECTOR(struct pk_utilization) by_device;
};

static void binning_cleanup(struct binning *binning) {
  pk_idmap_cleanup(&binning->hosts);
  pk_u64_vector_cleanup(&binning->origins);
  free(binning->by_device.data);
}

static void widen_bins(struct binning *binning) {
  binning->profile->bin_width *= 2;
  binning->profile->bins_used = (binning->profile->bins_used + 1) / 2;
  PK_FOR_EACH (device, binning->by_device)
    for (size_t bin = 0; bin < PK_UTILIZATION_BINS; bin++)
      device->busy[bin] =
          2 * bin < PK_UTILIZATION_BINS ? device->busy[2 * bin] + device->busy[2 * bin + 1] : 0;
}

static void add_busy_time(void *context, uint32_t device, uint64_t from, uint64_t to) {
  struct binning *binning = context;
  struct pk_profile *profile = binning->profile;
  uint32_t host = pk_idmap_intern(&binning->hosts, pk_roc_device(binning->trace, device)->host);
  if (host == binning->origins.size)
    PK_PUSH(binning->origins, from);
  from -= binning->origins.data[host];
  to -= binning->origins.data[host];
  PK_GROW_TO(binning->by_device, device);

  while ((to - 1) / profile->bin_width >= PK_UTILIZATION_BINS)
    widen_bins(binning);
  for (uint64_t step; from < to; from += step) {
    step = PK_MIN(to - from, profile->bin_width - from % profile->bin_width);
    binning->by_device.data[device].busy[from / profile->bin_width] += step;
  }
  profile->bins_used = PK_MAX(profile->bins_used, (to - 1) / profile->bin_width + 1);
}

struct pk_error *pk_roc_add_utilization(struct pk_roc_trace *trace, struct pk_profile *profile) {
  PK_AUTO(binning) binning = {trace, profile};
  PK_AUTO(pk_roc_activity) activity = {.take_busy_time = add_busy_time, .context = &binning};
  profile->bin_width = 1;
  PK_TRY(pk_roc_activity_read(trace, &activity));
  PK_AUTO_FREE uint32_t *order = pk_roc_devices_in_order(trace);
  for (size_t i = 0; i < trace->topology.devices.size; i++) {
    if (order[i] >= binning.by_device.size || !activity.devices.data[order[i]].kernels)
      continue;
    PK_PUSH(profile->utilization, binning.by_device.data[order[i]]);
    PK_LAST(profile->utilization).device =
        pk_intern_text(profile->functions, pk_roc_device_label(trace, order[i]));
  }
  return NULL;
}
