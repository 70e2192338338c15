// A column per counter. Each pass is a run of its own, so its dispatches are matched to those of
// its program's other passes by device, dispatch id and kernel name.
#include "counter_kind.h"
#include "report.h"

enum { COUNTER_LIMIT = 20000 };

struct value {
  long double sum;
  uint32_t counter, dispatches;
  uint32_t process;   // the first to give it; a later pass's repeat is left out
  uint32_t instances; // of one dispatch, such as a row per XCC
};

// In order of their counters.
PK_DEFINE_VECTOR(values, struct value)

struct row {
  uint32_t name, device;
  uint64_t dispatch, dispatches, workgroups;
  pk_u128 duration;
  bool is_timed, is_in_range;
  struct values values;
};

struct rows {
  struct row *data;
  size_t size, capacity;
};

struct counters {
  struct pk_roc_trace *trace;
  const struct pk_roc_report_options *options;
  struct pk_idmap counter_ids;
  struct pk_idmap users, used_devices; // by process and device; by recording and device
  struct pk_id_vector rank_by_user, users_by_device;
  PK_VECTOR(bool) is_rate; // by counter
  struct pk_strpool *row_ids;
  struct rows rows;
  uint32_t *counter_order, *row_order;
};

static void rows_cleanup(struct rows *rows) {
  PK_FOR_EACH (row, *rows)
    values_cleanup(&row->values);
  free(rows->data);
}

static void counters_cleanup(struct counters *counters) {
  pk_idmap_cleanup(&counters->counter_ids);
  pk_idmap_cleanup(&counters->users);
  pk_idmap_cleanup(&counters->used_devices);
  pk_id_vector_cleanup(&counters->rank_by_user);
  pk_id_vector_cleanup(&counters->users_by_device);
  free(counters->is_rate.data);
  pk_strpool_free(counters->row_ids);
  rows_cleanup(&counters->rows);
  free(counters->counter_order);
  free(counters->row_order);
}

// Where the counter's value stands, or would stand. Most rows have every counter.
static size_t place_of(const struct values *values, uint32_t counter) {
  if (counter < values->size && values->data[counter].counter == counter)
    return counter;
  size_t low = 0;
  for (size_t high = values->size; low < high;) {
    size_t middle = (low + high) / 2;
    if (values->data[middle].counter < counter)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static struct value get_value(const struct values *values, uint32_t counter) {
  size_t place = place_of(values, counter);
  bool is_given = place < values->size && values->data[place].counter == counter;
  return is_given ? values->data[place] : (struct value){0};
}

static struct value *find_value(struct values *values, uint32_t counter) {
  size_t place = place_of(values, counter);
  if (place == values->size || values->data[place].counter != counter) {
    PK_RESERVE(*values, 1);
    struct value *added = &values->data[place];
    memmove(added + 1, added, (values->size++ - place) * sizeof *added);
    *added = (struct value){.counter = counter};
  }
  return &values->data[place];
}

// Numbers the processes of one recording that use a device. Only those of rocprof can be several.
static uint32_t rank_of(struct counters *counters, const struct pk_roc_event *event,
                        uint32_t recording) {
  uint32_t user = pk_idmap_intern(&counters->users, pk_pair(event->process, event->device));
  if (user == counters->rank_by_user.size) {
    uint32_t id = pk_idmap_intern(&counters->used_devices, pk_pair(recording, event->device));
    PK_GROW_TO(counters->users_by_device, id);
    PK_PUSH(counters->rank_by_user, counters->users_by_device.data[id]++);
  }
  return counters->rank_by_user.data[user];
}

static struct pk_error *add_counter(void *context, const struct pk_roc_event *event) {
  struct counters *counters = context;
  uint32_t device_name = pk_roc_device(counters->trace, event->device)->name;
  uint32_t recording = pk_roc_process(counters->trace, event->process)->scope;
  uint32_t program = counters->trace->recordings.all.data[recording]->program;
  const uint64_t key[] = {event->dispatch, pk_pair(device_name, event->name),
                          pk_pair(program, rank_of(counters, event, recording))};
  uint32_t id =
      pk_strpool_intern(counters->row_ids, (struct pk_str){(const char *)key, sizeof key});
  if (id == counters->rows.size)
    PK_PUSH(counters->rows, (struct row){.name = event->name,
                                         .device = event->device,
                                         .dispatch = event->dispatch,
                                         .dispatches = 1,
                                         .workgroups = pk_roc_workgroups(event),
                                         .duration = event->end - event->start,
                                         .is_timed = event->start != PK_ROC_NONE});
  uint32_t counter = pk_idmap_intern(&counters->counter_ids, event->counter);
  if (counter == COUNTER_LIMIT)
    return pk_error_new("there are more than %d different counters", COUNTER_LIMIT);
  if (counter == counters->is_rate.size)
    PK_PUSH(counters->is_rate,
            pk_roc_counter_is_rate(pk_roc_text(counters->trace, event->counter)));
  // Only one pass has its ranges and calls read, so it decides for the others.
  struct row *row = &counters->rows.data[id];
  if (!row->is_in_range)
    row->is_in_range = pk_roc_selects(counters->trace, event, PK_ROC_ALL_FILTERS - PK_ROC_BY_RANGE);
  struct value *value = find_value(&row->values, counter);
  if (!value->dispatches)
    *value = (struct value){.counter = counter, .dispatches = 1, .process = event->process};
  if (value->process == event->process) {
    value->sum += event->value;
    value->instances++;
  }
  return NULL;
}

// Drops the dispatches outside --range, and averages the instances of each rate.
static void finish_dispatches(struct counters *counters) {
  size_t kept = 0;
  PK_FOR_EACH (row, counters->rows) {
    if (!row->is_in_range) {
      values_cleanup(&row->values);
      continue;
    }
    PK_FOR_EACH (value, row->values)
      if (counters->is_rate.data[value->counter])
        value->sum /= value->instances;
    counters->rows.data[kept++] = *row;
  }
  counters->rows.size = kept;
}

static bool is_averaged(const struct counters *counters, uint32_t counter) {
  return counters->options->averages_counters ||
         (!counters->options->adds_counters && counters->is_rate.data[counter]);
}

static void group_by_kernel(struct counters *counters) {
  PK_AUTO(rows) dispatches = counters->rows;
  PK_AUTO(pk_idmap) names = {0};
  counters->rows = (struct rows){0};
  PK_FOR_EACH (dispatch, dispatches) {
    uint32_t id = pk_idmap_intern(&names, dispatch->name);
    if (id == counters->rows.size)
      PK_PUSH(counters->rows, (struct row){.name = dispatch->name, .is_timed = true});
    struct row *row = &counters->rows.data[id];
    row->dispatches++;
    row->duration += dispatch->duration;
    row->is_timed &= dispatch->is_timed;
    PK_FOR_EACH (value, dispatch->values) {
      struct value *total = find_value(&row->values, value->counter);
      total->sum += value->sum;
      total->dispatches += value->dispatches;
    }
  }
}

static int compare_counters(uint32_t a, uint32_t b, const void *context) {
  const struct counters *counters = context;
  const uint64_t *names = counters->counter_ids.keys.data;
  return strverscmp(pk_roc_text(counters->trace, (uint32_t)names[a]).data,
                    pk_roc_text(counters->trace, (uint32_t)names[b]).data);
}

static int compare_rows(uint32_t a, uint32_t b, const void *context) {
  const struct counters *counters = context;
  const struct row *left = &counters->rows.data[a], *right = &counters->rows.data[b];
  if (counters->options->grouping == PK_ROC_BY_DISPATCH)
    return PK_COMPARE(left->dispatch, right->dispatch);
  int order = PK_COMPARE(right->duration, left->duration);
  return order ? order : pk_strpool_compare(left->name, right->name, counters->trace->names);
}

static const struct pk_column dispatch_columns[] = {
    {"name", "Kernel", PK_COLUMN_NAME},
    {"dispatch", "Dispatch", PK_COLUMN_COUNT},
    {"duration_ns", "Time", PK_COLUMN_NANOSECONDS},
};
static const struct pk_column kernel_columns[] = {
    {"name", "Kernel", PK_COLUMN_NAME},
    {"dispatches", "Dispatches", PK_COLUMN_COUNT},
    {"total_ns", "Time", PK_COLUMN_NANOSECONDS},
};
static const struct pk_column last_dispatch_columns[] = {
    {"device", "Device", PK_COLUMN_NAME},
    {"workgroups", "Workgroups", PK_COLUMN_COUNT},
};

// By kernel, the heading says how the dispatches' values were combined.
static struct pk_column column_of(const struct counters *counters, uint32_t counter) {
  struct pk_roc_trace *trace = counters->trace;
  const char *name = pk_roc_text(trace, (uint32_t)counters->counter_ids.keys.data[counter]).data;
  if (counters->options->grouping == PK_ROC_BY_DISPATCH)
    return (struct pk_column){name, name, PK_COLUMN_REAL};
  PK_AUTO(pk_buffer) heading = {0};
  pk_put_format(&heading, "%s (%s)", name, is_averaged(counters, counter) ? "mean" : "sum");
  uint32_t text = pk_strpool_intern(trace->names, pk_buffer_str(&heading));
  return (struct pk_column){name, pk_roc_text(trace, text).data, PK_COLUMN_REAL};
}

static void fill_row(const void *context, size_t place, struct pk_cell *cells) {
  const struct counters *counters = context;
  const struct row *row = &counters->rows.data[counters->row_order[place]];
  bool by_dispatch = counters->options->grouping == PK_ROC_BY_DISPATCH;
  *cells++ = pk_roc_text_cell(counters->trace, row->name);
  *cells++ = pk_roc_number_cell(by_dispatch ? row->dispatch : row->dispatches);
  *cells++ = pk_cell_if(row->is_timed, pk_number_cell(row->duration));
  for (size_t i = 0; i < counters->counter_ids.keys.size; i++) {
    struct value value = get_value(&row->values, counters->counter_order[i]);
    if (value.dispatches && is_averaged(counters, value.counter))
      value.sum /= value.dispatches;
    *cells++ = pk_cell_if(value.dispatches, pk_real_cell((double)value.sum));
  }
  if (by_dispatch) {
    *cells++ = pk_name_cell(pk_roc_device_label(counters->trace, row->device));
    *cells = pk_roc_number_cell(row->workgroups);
  }
}

struct pk_error *pk_roc_report_counters(struct pk_roc_trace *trace,
                                        const struct pk_roc_report_options *options,
                                        struct pk_output *output) {
  PK_AUTO(counters) counters = {trace, options, .row_ids = pk_strpool_new()};
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_COUNTER), PK_ROC_EVERYTHING,
                                                   PK_ROC_BY_RANGE, add_counter, &counters}));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_COUNTER)));
  finish_dispatches(&counters);
  bool by_dispatch = options->grouping == PK_ROC_BY_DISPATCH;
  if (!by_dispatch)
    group_by_kernel(&counters);
  size_t count = counters.counter_ids.keys.size;
  counters.counter_order = pk_sorted_ids(count, compare_counters, &counters);
  counters.row_order = pk_sorted_ids(counters.rows.size, compare_rows, &counters);

  PK_AUTO_VECTOR(struct pk_column) columns = {0};
  PK_APPEND(columns, by_dispatch ? dispatch_columns : kernel_columns, PK_COUNT(kernel_columns));
  for (size_t i = 0; i < count; i++)
    PK_PUSH(columns, column_of(&counters, counters.counter_order[i]));
  PK_APPEND(columns, last_dispatch_columns, by_dispatch ? PK_COUNT(last_dispatch_columns) : 0);
  struct pk_table table = {columns.data, columns.size, PK_MIN(counters.rows.size, options->top),
                           fill_row, &counters};
  return pk_table_write(&table, options->format, output);
}
