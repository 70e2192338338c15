#include "profkit/rocm/trace/models.h"

#include "activity.h"
#include "attribution.h"

struct adder {
  struct pk_roc_trace *trace;
  struct pk_thread_filter *threads;
  struct pk_profile *profile;
  uint32_t time_column, calls_column;
  struct pk_remap locations;          // by name
  struct pk_idmap visitors;           // by node and lane
  struct pk_u64_vector latest_starts; // by visitor, plus one
  struct pk_error *error;
};

static void adder_cleanup(struct adder *adder) {
  pk_remap_cleanup(&adder->locations);
  pk_idmap_cleanup(&adder->visitors);
  pk_u64_vector_cleanup(&adder->latest_starts);
  pk_error_free(adder->error);
}

static uint32_t find_child(struct adder *adder, uint32_t parent, uint32_t name) {
  uint32_t location = pk_remap_get(&adder->locations, name);
  if (location == PK_NO_ID) {
    uint32_t function =
        pk_functions_add_name(adder->profile->functions, pk_roc_text(adder->trace, name));
    location =
        pk_remap_set(&adder->locations, name, pk_profile_add_entry(adder->profile, function));
  }
  return pk_profile_child(adder->profile, parent, location);
}

// A range or call counts once, however many kernels it has. Those of a lane come in a row.
static uint32_t enter(struct adder *adder, uint32_t parent, uint32_t name, uint32_t lane,
                      uint64_t start) {
  uint32_t node = find_child(adder, parent, name);
  uint32_t id = pk_idmap_intern(&adder->visitors, pk_pair(node, lane));
  PK_GROW_TO(adder->latest_starts, id);
  pk_profile_add(adder->profile, node, adder->calls_column,
                 adder->latest_starts.data[id] != start + 1);
  adder->latest_starts.data[id] = start + 1;
  return node;
}

static void add_launch(void *context, const struct pk_roc_launch *launch) {
  struct adder *adder = context;
  if (!pk_keeps_thread(adder->threads, launch->thread))
    return;
  uint32_t node = PK_NO_ID;
  for (size_t i = 0; i < launch->range_count; i++)
    node =
        enter(adder, node, launch->ranges[i].name, launch->ranges[i].lane, launch->ranges[i].start);
  if (launch->call != PK_NO_ID)
    node = enter(adder, node, launch->call, launch->lane, launch->call_start);
  node = find_child(adder, node, launch->kernel);
  pk_profile_add(adder->profile, node, adder->time_column, launch->duration);
  pk_profile_add(adder->profile, node, adder->calls_column, 1);
  if (!adder->error)
    adder->error = pk_profile_add_single_call(
        adder->profile, node, (struct pk_single_call){.duration = launch->duration});
}

struct pk_error *pk_roc_add_kernel_costs(struct pk_roc_trace *trace,
                                         struct pk_thread_filter *threads,
                                         struct pk_profile *profile) {
  PK_AUTO(adder) adder = {trace, threads, profile,
                          .calls_column = pk_profile_add_calls_column(profile)};
  struct pk_column_key time = {PK_STR("time"), PK_UNIT_NANOSECONDS, "GPU", .is_default = true};
  PK_TRY(pk_profile_add_column(profile, time, &adder.time_column));
  profile->has_single_calls = true;
  struct pk_roc_attribution attribution = {.take_launch = add_launch,
                                           .context = &adder,
                                           .needs_ranges = trace->selection.keeps_to_own_thread};
  PK_TRY(pk_roc_attribute(trace, &attribution));
  struct pk_error *error = adder.error;
  adder.error = NULL;
  return error;
}

struct binning {
  struct pk_roc_trace *trace;
  struct pk_profile *profile;
  struct pk_idmap hosts;
  PK_VECTOR(uint64_t) origins;
  PK_VECTOR(struct pk_utilization) by_device;
};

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
  struct binning binning = {trace, profile};
  PK_AUTO(pk_roc_activity) activity = {.take_busy_time = add_busy_time, .context = &binning};
  profile->bin_width = 1;
  struct pk_error *error = pk_roc_activity_read(trace, 0, &activity);
  PK_AUTO_FREE uint32_t *order = pk_roc_devices_in_order(trace);
  for (size_t i = 0; !error && i < trace->topology.devices.size; i++) {
    if (order[i] >= binning.by_device.size || !activity.devices.data[order[i]].kernels)
      continue;
    PK_PUSH(profile->utilization, binning.by_device.data[order[i]]);
    PK_LAST(profile->utilization).device =
        pk_intern_text(profile->functions, pk_roc_device_label(trace, order[i]));
  }
  pk_idmap_cleanup(&binning.hosts);
  free(binning.origins.data);
  free(binning.by_device.data);
  return error;
}
