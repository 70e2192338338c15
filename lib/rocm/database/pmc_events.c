// Values and dispatches are sorted by the id of their event, and then merged.
#include "pmc_events.h"

#include "../input/counter_sum.h"
#include "profkit/support/base/remap.h"
#include "profkit/support/io/sorter.h"

struct sum {
  uint64_t counter;
  struct pk_roc_counter_sum total;
};

struct merge {
  struct pk_sorter *values, *dispatches;
  uint64_t event;
  PK_VECTOR(struct sum) sums; // of that event
  struct pk_remap places;     // in `sums`, by counter; those of earlier events linger

  // The next item of `values`.
  uint64_t next_event;
  struct pk_str next_sums;
};

static void merge_cleanup(struct merge *merge) {
  pk_sorter_free(merge->values);
  pk_sorter_free(merge->dispatches);
  free(merge->sums.data);
  pk_remap_cleanup(&merge->places);
}

static void add(struct merge *merge, struct sum sum) {
  uint32_t place = pk_remap_get(&merge->places, (uint32_t)sum.counter);
  if (place < merge->sums.size && merge->sums.data[place].counter == sum.counter) {
    pk_roc_add_instances(&merge->sums.data[place].total, sum.total);
    return;
  }
  pk_remap_set(&merge->places, (uint32_t)sum.counter, (uint32_t)merge->sums.size);
  PK_PUSH(merge->sums, sum);
}

static struct pk_error *flush_sums(struct merge *merge) {
  struct pk_str item = {(const char *)merge->sums.data, merge->sums.size * sizeof(struct sum)};
  merge->sums.size = 0;
  return item.size ? pk_sorter_add(merge->values, merge->event, item) : NULL;
}

// The values of one event mostly come in a row, and then make one item.
static struct pk_error *take_value(void *context, const uint64_t *row) {
  struct merge *merge = context;
  if (row[PK_ROLE_EVENT_ID] != merge->event)
    PK_TRY(flush_sums(merge));
  merge->event = row[PK_ROLE_EVENT_ID];
  if (merge->event != PK_ROC_NONE && row[PK_ROLE_COUNTER] != PK_ROC_NONE &&
      row[PK_ROLE_VALUE] != PK_ROC_NONE)
    add(merge, (struct sum){row[PK_ROLE_COUNTER], {pk_roc_slot_to_real(row[PK_ROLE_VALUE]), 1}});
  return NULL;
}

static struct pk_error *take_dispatch(void *context, const uint64_t *row) {
  const struct merge *merge = context;
  return pk_sorter_add(merge->dispatches, row[PK_ROLE_EVENT_ID],
                       (struct pk_str){(const char *)row, (PK_ROLES + 1) * sizeof *row});
}

static struct pk_error *gather_sums(struct merge *merge, uint64_t event) {
  if (event != merge->event)
    merge->sums.size = 0;
  merge->event = event;
  while (merge->next_sums.data && merge->next_event <= event) {
    for (size_t at = 0; merge->next_event == event && at < merge->next_sums.size;
         at += sizeof(struct sum)) {
      struct sum sum;
      memcpy(&sum, merge->next_sums.data + at, sizeof sum);
      add(merge, sum);
    }
    PK_TRY(pk_sorter_next(merge->values, &merge->next_event, &merge->next_sums));
  }
  return NULL;
}

static struct pk_error *give_rows(struct merge *merge, const struct pk_roc_row_consumer *consumer) {
  PK_TRY(pk_sorter_next(merge->values, &merge->next_event, &merge->next_sums));
  for (;;) {
    uint64_t event, row[PK_ROLES + 1];
    bool has_dispatch;
    PK_TRY(pk_sorter_next_struct(merge->dispatches, &event, row, &has_dispatch));
    if (!has_dispatch)
      return NULL;
    PK_TRY(gather_sums(merge, event));
    row[PK_ROLE_EVENT_ID] = PK_ROC_NONE;
    PK_FOR_EACH (sum, merge->sums) {
      row[PK_ROLE_COUNTER] = sum->counter;
      pk_roc_put_counter_sum(row, sum->total);
      PK_TRY(consumer->take(consumer->context, row));
    }
  }
}

struct pk_error *pk_roc_read_pmc_events(struct pk_roc_database *database,
                                        const struct pk_roc_stored_table *stored, unsigned threads,
                                        const struct pk_roc_row_consumer *consumer) {
  PK_AUTO(merge) merge = {.values = pk_sorter_new(), .dispatches = pk_sorter_new()};
  PK_TRY(pk_roc_read_table(
      database, stored, threads,
      &(struct pk_roc_row_consumer){consumer->names, UINT64_MAX, take_value, &merge}));
  PK_TRY(flush_sums(&merge));
  struct pk_roc_stored_table dispatches = *stored;
  dispatches.table = &pk_rocpd_counted_dispatches;
  uint64_t roles = consumer->roles | PK_ROLE_BIT(PK_ROLE_EVENT_ID);
  PK_TRY(pk_roc_read_table(
      database, &dispatches, threads,
      &(struct pk_roc_row_consumer){consumer->names, roles, take_dispatch, &merge}));
  return give_rows(&merge, consumer);
}
