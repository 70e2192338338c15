#include "runs.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"

#include <inttypes.h>

// No process starts and reaches its first GPU call this soon after another's last.
enum { LEAST_PAUSE_NS = 50000000 };

struct order {
  const struct pk_roc_runs *runs;
  const struct pk_roc_trace *trace;
};

static int compare_processes(uint32_t a, uint32_t b, const void *context) {
  const struct order *order = context;
  const struct pk_roc_process_span *spans = order->runs->by_process.data;
  int by_host =
      PK_COMPARE(pk_roc_process(order->trace, a)->host, pk_roc_process(order->trace, b)->host);
  return by_host ? by_host : PK_COMPARE(spans[a].start, spans[b].start);
}

void pk_roc_runs_settle(struct pk_roc_runs *runs, const struct pk_roc_trace *trace) {
  size_t count = runs->by_process.size;
  PK_AUTO_FREE uint32_t *ids =
      pk_sorted_ids(count, compare_processes, &(struct order){runs, trace});
  PK_AUTO(pk_idmap) ranks = {0}; // by run and rank
  uint32_t host = PK_NO_ID, run = 0;
  uint64_t end = 0;
  for (size_t i = 0; i < count; i++) {
    struct pk_roc_process_span *span = &runs->by_process.data[ids[i]];
    const struct pk_roc_process *process = pk_roc_process(trace, ids[i]);
    if (!span->end)
      continue;
    bool is_further_rank = process->rank != PK_ROC_NONE &&
                           pk_idmap_find(&ranks, pk_pair(run, (uint32_t)process->rank)) == PK_NO_ID;
    if (process->host != host) {
      host = process->host;
      run = 1;
      end = 0;
    } else if (span->start > pk_add_capped(end, LEAST_PAUSE_NS) && !is_further_rank) {
      run++;
    }
    pk_idmap_intern(&ranks, pk_pair(run, (uint32_t)process->rank));
    end = PK_MAX(end, span->end);
    span->run = run;
    runs->count = PK_MAX(runs->count, run);
  }
}

void pk_roc_warn_of_runs(const struct pk_roc_runs *runs) {
  if (runs->count > 1)
    pk_warn("the input holds %" PRIu32 " recordings, whose processes never overlap in time and so "
            "are not ranks of one job; give each recording a folder of its own",
            runs->count);
}
