#include "totals.h"

void pk_roc_totals_start(struct pk_roc_totals *totals, const struct pk_roc_trace *trace,
                         bool keeps_percentiles) {
  for (size_t group = 0; group < PK_ROC_EACH_KIND; group++) {
    totals->groups[group].names = trace->names;
    totals->latencies[group].keeps_percentiles = keeps_percentiles;
  }
}

__attribute__((noinline)) static struct pk_error *
add_duration(struct pk_roc_totals *totals, size_t group, uint32_t name, uint64_t duration) {
  pk_stats_add(&totals->groups[group], name, duration);
  struct pk_latencies *latencies = &totals->latencies[group];
  if (!latencies->keeps_percentiles)
    return NULL;
  pk_latencies_add(latencies, name, duration);
  return pk_latencies_settle(latencies);
}

// The usual case calls nothing, and so saves no registers.
struct pk_error *pk_roc_totals_add(void *context, const struct pk_roc_event *event) {
  struct pk_roc_totals *totals = context;
  size_t group = totals->by_domain ? PK_ROC_DOMAINS : event->kind;
  uint32_t name = totals->by_domain ? event->domain : event->name;
  if (name >= totals->groups[group].by_name.size || totals->latencies[group].keeps_percentiles)
    return add_duration(totals, group, name, event->end - event->start);
  pk_durations_add(&totals->groups[group].by_name.data[name], event->end - event->start);
  return NULL;
}

void pk_roc_totals_rank(struct pk_roc_totals *totals) {
  for (size_t group = 0; group < PK_ROC_EACH_KIND; group++)
    pk_stats_rank(&totals->groups[group]);
}

void pk_roc_totals_cleanup(struct pk_roc_totals *totals) {
  for (size_t group = 0; group < PK_ROC_EACH_KIND; group++) {
    pk_stats_cleanup(&totals->groups[group]);
    pk_latencies_cleanup(&totals->latencies[group]);
  }
}
