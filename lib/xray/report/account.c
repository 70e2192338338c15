// Durations per function.
#include "calls.h"
#include "statistic.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/table/table.h"

#include <inttypes.h>

struct row {
  int32_t id;
  const struct pk_latency *latency;
  struct pk_str name;
  bool is_from_input;
};

struct account {
  const struct pk_xray_account_layout *layout;
  struct pk_xray_calls calls;
  struct pk_latencies latencies;
  struct pk_latency *by_name;
  PK_VECTOR(struct row) rows;
  struct pk_arena names;
};

static void account_cleanup(struct account *account) {
  pk_xray_calls_cleanup(&account->calls);
  pk_latencies_cleanup(&account->latencies);
  free(account->by_name);
  free(account->rows.data);
  pk_arena_cleanup(&account->names);
}

static struct pk_error *take_calls(void *context, const struct pk_call *calls, size_t count) {
  struct account *account = context;
  bool takes_all = !account->layout->recursive_calls_only;
  struct pk_latencies latencies = account->latencies;
  for (size_t i = 0; i < count; i++)
    if (takes_all || calls[i].is_recursive)
      pk_latencies_add(&latencies, calls[i].name, calls[i].duration);
  account->latencies = latencies;
  return pk_latencies_settle(&account->latencies);
}

static void forget_calls(void *context) {
  struct account *account = context;
  pk_latencies_cleanup(&account->latencies);
  account->latencies = (struct pk_latencies){.keeps_percentiles = true};
}

static struct pk_error *report_stray(const struct pk_xray_calls *calls,
                                     const struct pk_xray_record *record, const char *path) {
  static const char *const kinds[] = {"enter", "exit", "tail-exit", "enter-arg"};
  pk_notify("Error processing record: {type: %u; cpu: %u; record-type: %s; function-id: %" PRId32
            "; tsc: %" PRIu64 "; thread-id: %" PRIu32 "; process-id: %" PRIu32 "}}",
            record->type, record->cpu, kinds[record->kind], record->function, record->tsc,
            record->thread, record->process);
  pk_xray_print_stacks(calls, "  ");
  if (calls->options->keep_going)
    return NULL;
  struct pk_error *error =
      pk_error_verbatim("Failed accounting function calls in file '%s'.", path);
  error->hint = pk_xray_advise_on_stray(calls);
  return error;
}

static struct pk_error *list_rows(struct account *account) {
  const struct pk_xray_call_events *call_events = &account->calls.call_events;
  size_t count = call_events->names.keys.size;
  account->by_name = PK_NEW(struct pk_latency, count);
  PK_TRY(pk_latencies_summarize(&account->latencies, NULL, account->calls.options->common->threads,
                                account->by_name));
  PK_AUTO(pk_buffer) text = {0};
  for (uint32_t name = 0; name < count; name++) {
    struct row row = {pk_xray_function_id(call_events, name), &account->by_name[name]};
    if (!row.latency->calls)
      continue;
    text.size = 0;
    row.is_from_input = pk_xray_put_name(&text, account->calls.options->names, row.id);
    row.name = pk_arena_copy(&account->names, pk_buffer_str(&text));
    PK_PUSH(account->rows, row);
  }
  return NULL;
}

static int compare_rows(uint32_t a_index, uint32_t b_index, const void *context) {
  const struct account *account = context;
  const struct row *a = &account->rows.data[a_index], *b = &account->rows.data[b_index];
  int key = account->layout->sort, by_id = PK_COMPARE(a->id, b->id);
  int order = key == PK_XRAY_BY_ID     ? by_id
              : key == PK_XRAY_BY_NAME ? pk_str_compare(a->name, b->name)
                                       : PK_COMPARE(pk_xray_exact_statistic(a->latency, key),
                                                    pk_xray_exact_statistic(b->latency, key));
  return !order ? by_id : account->layout->is_descending ? -order : order;
}

static void put_text_row(struct pk_buffer *out, const struct account *account,
                         const struct row *row, struct pk_str location) {
  pk_put_format(out, "%9" PRId32 " %10" PRIu64, row->id, row->latency->calls);
  for (int statistic = PK_XRAY_MIN; statistic <= PK_XRAY_SUM; statistic++) {
    pk_put(out, statistic == PK_XRAY_MIN ? " [" : statistic == PK_XRAY_SUM ? "] " : ", ");
    pk_put_fixed(out, pk_xray_statistic(row->latency, statistic, account->calls.frequency), 9, 6);
  }
  pk_put(out, "  ");
  pk_put_printable(out, location, "");
  pk_put(out, ": ");
  pk_put_printable(out, row->name, "");
}

static void put_csv_row(struct pk_buffer *out, const struct account *account, const struct row *row,
                        struct pk_str location) {
  pk_put_format(out, "%" PRId32 ",%" PRIu64 ",", row->id, row->latency->calls);
  for (int statistic = PK_XRAY_MIN; statistic <= PK_XRAY_SUM; statistic++)
    pk_put_format(out, "%e,", pk_xray_statistic(row->latency, statistic, account->calls.frequency));
  pk_put_csv_text(out, location);
  pk_put_char(out, ',');
  if (row->is_from_input)
    pk_put_csv_text(out, row->name);
  else
    pk_put_format(out, "\"%s\"", row->name.data);
}

static struct pk_error *write_rows(const struct account *account, const uint32_t *order,
                                   size_t count, struct pk_output *output) {
  bool is_csv = account->layout->format == PK_REPORT_CSV;
  struct pk_buffer *out = &output->pending;
  if (is_csv)
    pk_put(out, "funcid,count,min,median,90%ile,99%ile,max,sum,debug,function\n");
  else
    pk_put_format(out,
                  "Functions with latencies: %zu\n   funcid      count [      min,       med,"
                  "       90p,       99p,       max]       sum  function    \n",
                  account->rows.size);
  PK_AUTO(pk_buffer) location = {0};
  for (size_t i = 0; i < count; i++) {
    const struct row *row = &account->rows.data[order[i]];
    location.size = 0;
    pk_xray_put_location(&location, account->calls.options->names, row->id);
    (is_csv ? put_csv_row : put_text_row)(out, account, row, pk_buffer_str(&location));
    pk_put_char(out, '\n');
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

// If the log does not say how long a tick is, a nanosecond is the estimate.
static struct pk_cell duration_cell(const struct account *account, const struct row *row,
                                    int statistic) {
  pk_u128 ticks = pk_xray_exact_statistic(row->latency, statistic);
  uint64_t frequency = account->calls.frequency;
  struct pk_cell cell =
      pk_number_cell(frequency ? pk_divide_rounded(ticks * 1000000000, frequency) : ticks);
  cell.is_estimate = !frequency;
  return cell;
}

static struct pk_error *write_table(const struct account *account, const uint32_t *order,
                                    size_t count, struct pk_output *output) {
  static const struct pk_column columns[] = {
      {"name", "Name", PK_COLUMN_NAME},
      {"id", "Id", PK_COLUMN_COUNT},
      {"calls", "Calls", PK_COLUMN_COUNT},
      {"min_ns", "Min", PK_COLUMN_NANOSECONDS},
      {"median_ns", "Median", PK_COLUMN_NANOSECONDS},
      {"p90_ns", "p90", PK_COLUMN_NANOSECONDS},
      {"p99_ns", "p99", PK_COLUMN_NANOSECONDS},
      {"max_ns", "Max", PK_COLUMN_NANOSECONDS},
      {"total_ns", "Total", PK_COLUMN_NANOSECONDS},
      {"location", NULL, PK_COLUMN_NAME},
  };
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_AUTO(pk_arena) locations = {0};
  PK_AUTO(pk_buffer) location = {0};
  for (size_t i = 0; i < count; i++) {
    const struct row *row = &account->rows.data[order[i]];
    location.size = 0;
    pk_xray_put_location(&location, account->calls.options->names, row->id);
    PK_ADD_ROW(&rows, pk_name_cell(row->name), {.integer = row->id},
               pk_number_cell(row->latency->calls), duration_cell(account, row, PK_XRAY_MIN),
               duration_cell(account, row, PK_XRAY_MEDIAN),
               duration_cell(account, row, PK_XRAY_90TH), duration_cell(account, row, PK_XRAY_99TH),
               duration_cell(account, row, PK_XRAY_MAX), duration_cell(account, row, PK_XRAY_SUM),
               pk_name_cell(pk_arena_copy(&locations, pk_buffer_str(&location))));
  }
  return pk_table_write(&rows, account->layout->format, output);
}

struct pk_error *pk_xray_write_account(struct pk_arguments paths,
                                       const struct pk_xray_report_options *options,
                                       const struct pk_xray_account_layout *layout,
                                       struct pk_output *output) {
  PK_AUTO(account) account = {
      .layout = layout,
      .calls = {options, .take = take_calls, .forget = forget_calls, .context = &account,
                .report_stray = report_stray},
      .latencies.keeps_percentiles = true,
  };
  account.calls.paired_durations = layout->recursive_calls_only ? NULL : &account.latencies;
  account.calls.replayer.rules = (struct pk_replay_rules){
      .exit_rule = options->deduce_sibling_calls ? PK_EXIT_UNWINDS : PK_EXIT_IS_STRAY,
      .finds_recursion = layout->recursive_calls_only,
      .rejects_early_events = true,
  };
  PK_TRY(pk_xray_replay_runs(&account.calls, paths, PK_XRAY_AS_RECORDED));
  PK_TRY(list_rows(&account));
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(account.rows.size, compare_rows, &account);
  size_t count =
      layout->top > 0 ? PK_MIN(account.rows.size, (size_t)layout->top) : account.rows.size;
  bool is_reference_layout =
      layout->format != PK_REPORT_JSON && layout->format != PK_REPORT_MARKDOWN;
  return (is_reference_layout ? write_rows : write_table)(&account, order, count, output);
}
