#include "report.h"

static int compare_devices(uint32_t a, uint32_t b, const void *context) {
  const struct pk_roc_trace *trace = context;
  const struct pk_roc_device *left = pk_roc_device(trace, a), *right = pk_roc_device(trace, b);
  const struct pk_roc_host *hosts = trace->topology.hosts.data;
  int order = strverscmp(pk_roc_text(trace, hosts[left->host].name).data,
                         pk_roc_text(trace, hosts[right->host].name).data);
  return order ? order
               : strverscmp(pk_roc_text(trace, left->name).data,
                            pk_roc_text(trace, right->name).data);
}

uint32_t *pk_roc_devices_in_order(const struct pk_roc_trace *trace) {
  return pk_sorted_ids(trace->topology.devices.size, compare_devices, trace);
}
