#include "forks.h"

#include "profkit/support/base/diagnostics.h"
#include "source.h"

#include <inttypes.h>

enum {
  PROOF_SIZE = 2 * PK_XRAY_BASIC_RECORD_SIZE, // no clock gives two records alike by chance
  SEARCHED_BYTES = 1 << 20,                   // 32 times a thread's usual buffer
  SEARCH_LIMIT = 16,
};

// Whether the records at the offset also lie shortly before it.
static struct pk_error *search_before(const struct pk_input *input, uint64_t offset,
                                      bool *is_found) {
  size_t size = (size_t)PK_MIN(offset, SEARCHED_BYTES);
  PK_AUTO_FREE char *bytes = pk_alloc(size + PROOF_SIZE, 1);
  PK_TRY(pk_input_read(input, offset - size, bytes, size + PROOF_SIZE));
  *is_found = memmem(bytes, size, bytes + size, PROOF_SIZE);
  return NULL;
}

// Logs that a script has written go back in time too. They are told by a step back that repeats
// nothing, or by being only copies, where after a fork one side goes on.
struct pk_error *pk_xray_find_repeated_buffer(struct pk_xray_log *log) {
  if (log->header.type != PK_XRAY_BASIC || log->packed)
    return NULL;
  bool goes_on = false;
  for (size_t i = 1, searches = 0; i < log->runs.size && searches < SEARCH_LIMIT; i++) {
    const struct pk_xray_run *before = &log->runs.data[i - 1], *run = before + 1;
    if (run->first_thread != before->last_thread || run->first_tsc >= before->last_tsc ||
        run->extent.begin + PROOF_SIZE > log->input->size)
      continue;
    bool is_copy = false;
    PK_TRY(search_before(log->input, run->extent.begin, &is_copy));
    if (!is_copy)
      return NULL;
    goes_on |= before->last_tsc != PK_LAST(log->runs).last_tsc;
    searches++;
  }
  log->has_fork_sign |= goes_on;
  return NULL;
}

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
