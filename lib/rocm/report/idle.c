// Each device's span minus its busy time, by cause.
#include "listings.h"

const struct pk_roc_idle_cause_words pk_roc_idle_causes[PK_IDLE_CAUSES] = {
    [PK_IDLE_COPY] = {"copy", "a copy ran", "while copies ran"},
    [PK_IDLE_UNKNOWN] = {"unknown", "unknown", "before kernels whose launches were not recorded"},
    [PK_IDLE_HOST] = {"host", "not yet launched", "waiting for the host to launch"},
    [PK_IDLE_QUEUED] = {"queued", "launched but waiting", "with the next kernel already launched"},
};

enum { TOTAL_COLUMN = 4 };

static const struct pk_column columns[] = {
    {"device", "Device", PK_COLUMN_NAME},
    {"cause", NULL, PK_COLUMN_WORDS},
    {NULL, "Cause", PK_COLUMN_WORDS},
    {NULL, "Host was in", PK_COLUMN_NAME},
    [TOTAL_COLUMN] = {"total_ns", "Idle", PK_COLUMN_NANOSECONDS},
    {"percentage", "Share", PK_COLUMN_PERCENT},
    {"call", NULL, PK_COLUMN_NAME},
};

struct pk_roc_idle_totals pk_roc_add_up_idle(const struct pk_roc_activity *activity) {
  struct pk_roc_idle_totals totals = {0};
  PK_FOR_EACH (device, activity->devices) {
    totals.devices += device->kernels > 0;
    totals.span += pk_roc_span(device);
    totals.exposed_communication += pk_roc_exposed_communication(device);
  }
  PK_FOR_EACH (device, activity->idle->devices)
    for (size_t cause = 0; cause < PK_IDLE_CAUSES; cause++) {
      totals.by_cause[cause] += device->by_cause[cause];
      totals.idle += device->by_cause[cause];
    }
  return totals;
}

void pk_roc_put_idle_finding(struct pk_buffer *out, const struct pk_roc_idle_totals *totals) {
  pk_roc_put_share(out, totals->idle, totals->span);
  pk_put(out, " idle");
  for (size_t cause = 0; cause < PK_IDLE_CAUSES; cause++)
    if (totals->by_cause[cause] > totals->idle / 2)
      pk_put_format(out, ", mostly %s", pk_roc_idle_causes[cause].phrase);
}

struct device_rows {
  const struct pk_roc_trace *trace;
  struct pk_table rows;
  struct pk_str label;
  uint64_t idle;
};

static void device_rows_cleanup(struct device_rows *device) { pk_table_cleanup(&device->rows); }

static void add_row(struct device_rows *device, enum pk_roc_idle_cause cause, uint32_t call,
                    uint64_t total) {
  struct pk_cell name = pk_roc_text_cell(device->trace, call);
  bool is_in_no_call = cause == PK_IDLE_HOST && call == PK_NO_ID;
  if (total)
    PK_ADD_ROW(&device->rows, pk_name_cell(device->label),
               pk_name_cell(pk_str_of(pk_roc_idle_causes[cause].key)),
               pk_name_cell(pk_str_of(pk_roc_idle_causes[cause].label)),
               is_in_no_call ? pk_name_cell(PK_STR("no traced call")) : name, pk_number_cell(total),
               pk_percent_cell(total, device->idle), name);
}

// `calls` has the time in each call, sorted by device and name.
static void list_device(const struct pk_roc_trace *trace, const struct pk_roc_idle *idle,
                        const struct pk_roc_spans *calls, uint32_t id, struct pk_table *rows) {
  PK_AUTO(device_rows) device = {trace, PK_TABLE(columns), pk_roc_device_label(trace, id)};
  struct pk_roc_device_idle left = idle->devices.data[id];
  for (size_t cause = 0; cause < PK_IDLE_CAUSES; cause++)
    device.idle += left.by_cause[cause];
  size_t at = pk_count_keys_up_to(calls->data, calls->size, pk_pair(id, PK_NO_ID));
  for (; at && calls->data[at - 1].key >> 32 == id; at--) {
    struct pk_keyed call = calls->data[at - 1];
    add_row(&device, PK_IDLE_HOST, (uint32_t)call.key, call.value);
    left.by_cause[PK_IDLE_HOST] -= call.value;
  }
  for (enum pk_roc_idle_cause cause = 0; cause < PK_IDLE_CAUSES; cause++)
    add_row(&device, cause, PK_NO_ID, left.by_cause[cause]);
  pk_table_sort(&device.rows, TOTAL_COLUMN);
  PK_APPEND(rows->cells, device.rows.cells.data, device.rows.cells.size);
}

void pk_roc_list_idle(const struct pk_roc_trace *trace, const struct pk_roc_activity *activity,
                      struct pk_roc_listing *listing) {
  const struct pk_roc_idle *idle = activity->idle;
  PK_AUTO(pk_roc_spans) calls = {0};
  for (size_t id = 0; id < idle->call_totals.size; id++)
    PK_PUSH(calls, (struct pk_keyed){idle->call_ids.keys.data[id], idle->call_totals.data[id]});
  pk_sort_keyed(calls.data, calls.size);
  listing->rows = PK_TABLE(columns);
  PK_AUTO_FREE uint32_t *order = pk_roc_devices_in_order(trace);
  for (size_t i = 0; i < trace->topology.devices.size; i++)
    list_device(trace, idle, &calls, order[i], &listing->rows);

  struct pk_roc_idle_totals totals = pk_roc_add_up_idle(activity);
  if (totals.span && !(trace->selection.filters & (PK_ROC_BY_NAME | PK_ROC_BY_RANGE))) {
    pk_roc_put_idle_finding(&listing->note, &totals);
    pk_put(&listing->note, ".\n");
  }
  if (totals.idle && !(trace->kinds_found & PK_ROC_API_CALLS))
    pk_put(&listing->note, "rocprofv3 records what the host does with --hip-trace.\n");
}

struct pk_error *pk_roc_report_idle(struct pk_roc_trace *trace,
                                    const struct pk_roc_report_options *options,
                                    struct pk_output *output) {
  const unsigned kinds = PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY) | PK_ROC_API_CALLS;
  PK_TRY(pk_roc_scan_into_cache(trace, &(struct pk_roc_query){kinds}));
  PK_AUTO(pk_roc_idle) idle = {0};
  PK_AUTO(pk_roc_activity) activity = {.idle = &idle};
  PK_TRY(pk_roc_activity_read(trace, &activity));
  PK_AUTO(pk_roc_listing) listing = {0};
  pk_roc_list_idle(trace, &activity, &listing);
  return pk_roc_write_listing(&listing, options, output);
}
