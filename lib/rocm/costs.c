#include "profkit/rocm/models.h"

#include "activity.h"
#include "attribution.h"

struct adder {
  struct pk_roc_trace *trace;
  struct pk_thread_filter *threads;
  struct pk_costs *costs;
  PK_VECTOR(uint32_t) shown_plus_one; // by name
  struct pk_idmap visitors;           // by node and lane
  PK_VECTOR(uint64_t) latest_starts;  // by visitor, plus one
};

static uint32_t find_child(struct adder *adder, uint32_t parent, uint32_t name) {
  PK_COVER(adder->shown_plus_one, name);
  uint32_t *shown = &adder->shown_plus_one.data[name];
  if (!*shown)
    *shown = pk_strpool_intern(adder->costs->names, pk_roc_text(adder->trace, name)) + 1;
  return pk_costs_child(adder->costs, parent, *shown - 1);
}

// A range or call counts once, however many kernels it has. Those of a lane come in a row.
static uint32_t enter(struct adder *adder, uint32_t parent, uint32_t name, uint32_t lane,
                      uint64_t start) {
  uint32_t node = find_child(adder, parent, name);
  uint32_t id = pk_idmap_intern(&adder->visitors, pk_pair(node, lane));
  PK_COVER(adder->latest_starts, id);
  pk_costs_add(adder->costs, node, 0, adder->latest_starts.data[id] != start + 1);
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
  pk_costs_add(adder->costs, node, launch->duration, 1);
  pk_costs_add_duration(adder->costs, node, launch->duration);
}

struct pk_error *pk_roc_add_kernel_costs(struct pk_roc_trace *trace,
                                         struct pk_thread_filter *threads, struct pk_costs *costs) {
  struct adder adder = {trace, threads, costs};
  struct pk_roc_attribution attribution = {.take_launch = add_launch,
                                           .context = &adder,
                                           .needs_ranges = trace->selection.keeps_to_own_thread};
  struct pk_error *error = pk_roc_attribute(trace, &attribution);
  free(adder.shown_plus_one.data);
  free(adder.latest_starts.data);
  pk_idmap_cleanup(&adder.visitors);
  return error;
}

struct binning {
  struct pk_roc_trace *trace;
  struct pk_costs *costs;
  struct pk_idmap hosts;
  PK_VECTOR(uint64_t) origins;
  PK_VECTOR(struct pk_utilization) by_device;
};

static void widen_bins(struct binning *binning) {
  binning->costs->bin_width *= 2;
  binning->costs->bins_used = (binning->costs->bins_used + 1) / 2;
  PK_FOR_EACH (device, binning->by_device)
    for (size_t bin = 0; bin < PK_UTILIZATION_BINS; bin++)
      device->busy[bin] =
          2 * bin < PK_UTILIZATION_BINS ? device->busy[2 * bin] + device->busy[2 * bin + 1] : 0;
}

static void add_busy_time(void *context, uint32_t device, uint64_t from, uint64_t to) {
  struct binning *binning = context;
  struct pk_costs *costs = binning->costs;
  uint32_t host = pk_idmap_intern(&binning->hosts, pk_roc_device(binning->trace, device)->host);
  if (host == binning->origins.size)
    PK_PUSH(binning->origins, from);
  from -= binning->origins.data[host];
  to -= binning->origins.data[host];
  PK_COVER(binning->by_device, device);

  while ((to - 1) / costs->bin_width >= PK_UTILIZATION_BINS)
    widen_bins(binning);
  for (uint64_t step; from < to; from += step) {
    step = PK_MIN(to - from, costs->bin_width - from % costs->bin_width);
    binning->by_device.data[device].busy[from / costs->bin_width] += step;
  }
  costs->bins_used = PK_MAX(costs->bins_used, (to - 1) / costs->bin_width + 1);
}

struct pk_error *pk_roc_add_utilization(struct pk_roc_trace *trace, struct pk_costs *costs) {
  struct binning binning = {trace, costs};
  PK_AUTO(pk_roc_activity) activity = {.take_busy_time = add_busy_time, .context = &binning};
  costs->bin_width = 1;
  struct pk_error *error = pk_roc_activity_read(trace, 0, &activity);
  PK_AUTO_FREE uint32_t *order = pk_roc_devices_in_order(trace);
  for (size_t i = 0; !error && i < trace->topology.devices.size; i++) {
    if (order[i] >= binning.by_device.size || !activity.devices.data[order[i]].kernels)
      continue;
    PK_PUSH(costs->utilization, binning.by_device.data[order[i]]);
    PK_LAST(costs->utilization).device =
        pk_strpool_intern(costs->names, pk_roc_device_label(trace, order[i]));
  }
  pk_idmap_cleanup(&binning.hosts);
  free(binning.origins.data);
  free(binning.by_device.data);
  return error;
}
