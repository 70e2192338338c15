// Durations per function.
#include "calls.h"
#include "statistic.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/escape.h"
#include "profkit/support/sort.h"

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
  uint64_t frequency;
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
  return pk_error_verbatim("Failed accounting function calls in file '%s'.", path);
}

static struct pk_error *list_rows(struct account *account) {
  const struct pk_xray_timeline *timeline = &account->calls.timeline;
  size_t count = timeline->names.keys.size;
  account->by_name = PK_NEW(struct pk_latency, count);
  PK_TRY(pk_latencies_summarize(&account->latencies, NULL, account->calls.options->common->threads,
                                account->by_name));
  PK_AUTO(pk_buffer) text = {0};
  for (uint32_t name = 0; name < count; name++) {
    struct row row = {pk_xray_function_id(timeline, name), &account->by_name[name]};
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
    pk_put_fixed(out, pk_xray_statistic(row->latency, statistic, account->frequency), 9, 6);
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
    pk_put_format(out, "%e,", pk_xray_statistic(row->latency, statistic, account->frequency));
  pk_put_csv_text(out, location);
  pk_put_char(out, ',');
  if (row->is_from_input)
    pk_put_csv_text(out, row->name);
  else
    pk_put_format(out, "\"%s\"", row->name.data);
}

static struct pk_error *write_rows(const struct account *account, struct pk_output *output) {
  const struct pk_xray_account_layout *layout = account->layout;
  struct pk_buffer *out = &output->pending;
  size_t count = account->rows.size;
  if (layout->is_csv)
    pk_put(out, "funcid,count,min,median,90%ile,99%ile,max,sum,debug,function\n");
  else
    pk_put_format(out,
                  "Functions with latencies: %zu\n   funcid      count [      min,       med,"
                  "       90p,       99p,       max]       sum  function    \n",
                  count);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_rows, account);
  PK_AUTO(pk_buffer) location = {0};
  for (size_t i = 0; i < count && (layout->top <= 0 || i < (size_t)layout->top); i++) {
    const struct row *row = &account->rows.data[order[i]];
    location.size = 0;
    pk_xray_put_location(&location, account->calls.options->names, row->id);
    (layout->is_csv ? put_csv_row : put_text_row)(out, account, row, pk_buffer_str(&location));
    pk_put_char(out, '\n');
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

struct pk_error *pk_xray_write_account(const char *path,
                                       const struct pk_xray_report_options *options,
                                       const struct pk_xray_account_layout *layout,
                                       struct pk_output *output) {
  PK_AUTO(pk_xray_log) *log = NULL;
  PK_TRY(
      pk_xray_log_open_unchecked(path, options->common->recover, options->common->threads, &log));
  PK_AUTO(account) account = {
      .layout = layout,
      .calls = {options, .take = take_calls, .forget = forget_calls, .context = &account,
                .report_stray = report_stray},
      .latencies.keeps_percentiles = true,
      .frequency = pk_xray_log_header(log)->frequency,
  };
  account.calls.shortcut = layout->recursive_calls_only ? NULL : &account.latencies;
  account.calls.replayer.rules = (struct pk_replay_rules){
      .exit_rule = options->deduce_sibling_calls ? PK_EXIT_UNWINDS : PK_EXIT_IS_STRAY,
      .finds_recursion = layout->recursive_calls_only,
      .rejects_early_events = true,
  };
  PK_TRY(pk_xray_replay_log(&account.calls, log, PK_XRAY_AS_RECORDED));
  pk_xray_finish_replay(&account.calls, pk_xray_log_name(log));
  PK_TRY(list_rows(&account));
  return write_rows(&account, output);
}
