#include "forks.h"

#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

static bool is_repeat(const struct pk_xray_thread_history *history,
                      const struct pk_xray_record *record) {
  const struct pk_xray_record *latest = &history->latest;
  if (record->tsc != latest->tsc)
    return record->tsc < latest->tsc;
  return history->is_repeating ||
         (record->function == latest->function && record->kind == latest->kind);
}

void pk_xray_drop_repeats(struct pk_xray_fork_filter *filter, struct pk_xray_batch *batch) {
  size_t kept = 0;
  PK_FOR_EACH (record, *batch) {
    uint32_t thread = pk_idmap_intern(&filter->threads, pk_pair(record->process, record->thread));
    bool is_new = thread == filter->histories.size;
    PK_GROW_TO(filter->histories, thread);
    struct pk_xray_thread_history *history = &filter->histories.data[thread];
    history->is_repeating = !is_new && is_repeat(history, record);
    if (!history->is_repeating)
      batch->data[kept++] = history->latest = *record;
  }
  filter->dropped += batch->size - kept;
  batch->size = kept;
}

void pk_xray_fork_filter_cleanup(struct pk_xray_fork_filter *filter) {
  pk_idmap_cleanup(&filter->threads);
  free(filter->histories.data);
}

void pk_xray_report_repeats(const struct pk_xray_fork_filter *filter, const char *log_name) {
  if (filter->dropped)
    pk_warn("%s: skipped %" PRIu64 " record%s that both sides of a fork wrote", log_name,
            filter->dropped, pk_plural(filter->dropped));
}
