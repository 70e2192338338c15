// Verdicts as text, as data and for CI systems. The text does not depend on the terminal.
#include "profkit/analysis/check.h"

#include "profkit/analysis/captions.h"
#include "profkit/export/markup.h"
#include "profkit/support/base/arena.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/table/table.h"

#include <math.h>

const char *const pk_verdict_format_names[] = {"table", "csv",  "json", "markdown",
                                               "junit", "text", NULL};

size_t pk_verdicts_count_over(const struct pk_verdicts *verdicts) {
  size_t count = 0;
  PK_FOR_EACH (verdict, *verdicts)
    count += verdict->is_over;
  return count;
}

// The verdicts, and what is said about them.
struct results {
  const struct pk_verdicts *verdicts;
  const struct pk_functions *functions;
  struct pk_str caption;
};

static struct pk_str name_of(const struct results *results, const struct pk_verdict *verdict) {
  return verdict->function == PK_NO_ID ? PK_STR("(whole)")
                                       : pk_function_label(results->functions, verdict->function);
}

static bool rests_on_estimate(const struct pk_verdict *verdict) {
  return verdict->is_estimate || verdict->is_baseline_estimate;
}

// Two, as in reports, or as many as it takes to show on which side of the limit the share is.
static int count_share_decimals(const struct pk_verdict *verdict) {
  int decimals = 2;
  for (; decimals < 12; decimals++) {
    double scale = pow(10, decimals), shown = rint(verdict->value * scale) / scale;
    if ((shown > verdict->limit) == (verdict->value > verdict->limit))
      break;
  }
  return decimals;
}

// Times and sizes that would look alike are shown in full.
static void put_amount(struct pk_buffer *out, const struct pk_verdict *verdict, double amount) {
  bool is_close = fabs(verdict->value - verdict->limit) < verdict->limit / 100;
  if (strcmp(verdict->unit, "ns") == 0 && !is_close) {
    pk_put_duration(out, (__int128)round(amount));
  } else if (strcmp(verdict->unit, "bytes") == 0 && !is_close) {
    pk_put_size(out, (__int128)round(fmin(amount, 0x1p100)));
  } else {
    pk_put_format(out, "%.15g ", round(amount * 100) / 100);
    pk_put_printable(out, pk_str_of(verdict->unit), "");
  }
}

static void put_finding(struct pk_buffer *out, const struct pk_verdict *verdict) {
  bool is_share = verdict->metric == PK_METRIC_SHARE;
  if (is_share)
    pk_put_format(out, "%.*f%%", count_share_decimals(verdict), verdict->value);
  else
    put_amount(out, verdict, verdict->value);
  pk_put(out, verdict->is_estimate ? " (estimated), limit " : ", limit ");
  if (is_share)
    pk_put_format(out, "%.15g%%", verdict->limit);
  else
    put_amount(out, verdict, verdict->limit);
  if (isnan(verdict->baseline))
    return;
  pk_put(out, verdict->is_baseline_estimate ? ", was an estimated " : ", was ");
  put_amount(out, verdict, verdict->baseline);
  if (verdict->baseline > 0)
    pk_put_format(out, " (%+.1f%%)", (verdict->value / verdict->baseline - 1) * 100);
  if (!isnan(verdict->p_value) && verdict->value > verdict->limit)
    pk_put_format(out, ", %sp = %.2g", verdict->is_over ? "" : "within noise, ", verdict->p_value);
}

static void put_outcome(struct pk_buffer *out, const struct pk_verdicts *verdicts) {
  size_t over = pk_verdicts_count_over(verdicts), estimated = 0;
  PK_FOR_EACH (verdict, *verdicts)
    estimated += rests_on_estimate(verdict);
  pk_put_format(out, "%s: %zu of %zu over the limit", over ? "FAILED" : "PASSED", over,
                verdicts->size);
  if (estimated)
    pk_put_format(out, "; %zu judged on an estimate", estimated);
  pk_put_char(out, '\n');
}

static void write_text(const struct results *results, struct pk_buffer *out) {
  pk_put_str(out, results->caption);
  pk_put_char(out, '\n');
  PK_FOR_EACH (verdict, *results->verdicts) {
    pk_put(out, verdict->is_over ? "OVER " : "ok   ");
    pk_put_printable(out, name_of(results, verdict), "");
    pk_put_format(out, ":%s ", pk_metric_name(verdict->metric));
    put_finding(out, verdict);
    pk_put_char(out, '\n');
  }
  put_outcome(out, results->verdicts);
}

// A unit may be an event's name from the input, and then has to stay text.
static bool has_plain_units(const struct pk_verdicts *verdicts) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-%";
  PK_FOR_EACH (verdict, *verdicts)
    if (verdict->unit[strspn(verdict->unit, plain)])
      return false;
  return true;
}

static struct pk_error *write_markdown(const struct results *results, struct pk_output *output) {
  const struct pk_column columns[] = {
      {NULL, "Status", PK_COLUMN_WORDS},
      {NULL, "Name", PK_COLUMN_NAME},
      {NULL, "Metric", PK_COLUMN_WORDS},
      {NULL, "Finding", has_plain_units(results->verdicts) ? PK_COLUMN_WORDS : PK_COLUMN_NAME},
  };
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_AUTO(pk_arena) findings = {0};
  PK_AUTO(pk_buffer) finding = {0};
  for (int is_over = 1; is_over >= 0; is_over--)
    PK_FOR_EACH (verdict, *results->verdicts) {
      if (verdict->is_over != is_over)
        continue;
      finding.size = 0;
      put_finding(&finding, verdict);
      PK_ADD_ROW(&rows, pk_name_cell(pk_str_of(is_over ? "**over**" : "ok")),
                 pk_name_cell(name_of(results, verdict)),
                 pk_name_cell(pk_str_of(pk_metric_name(verdict->metric))),
                 pk_name_cell(pk_arena_copy(&findings, pk_buffer_str(&finding))));
    }
  put_outcome(&output->pending, results->verdicts);
  pk_put_char(&output->pending, '\n');
  pk_put_caption(&output->pending, PK_REPORT_MARKDOWN, results->caption);
  return pk_table_write(&rows, PK_REPORT_MARKDOWN, output);
}

static void write_junit(const struct results *results, struct pk_buffer *out) {
  pk_put_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "<testsuite name=\"prof-check\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
                results->verdicts->size, pk_verdicts_count_over(results->verdicts));
  PK_AUTO(pk_buffer) finding = {0};
  PK_FOR_EACH (verdict, *results->verdicts) {
    pk_put_format(out, "  <testcase classname=\"%s\" name=\"",
                  isnan(verdict->baseline) ? "budget" : "baseline");
    pk_put_markup_text(out, name_of(results, verdict));
    pk_put_format(out, ":%s\">%s", pk_metric_name(verdict->metric),
                  verdict->is_over ? "<failure message=\"" : "<system-out>");
    finding.size = 0;
    put_finding(&finding, verdict);
    pk_put_markup_text(out, pk_buffer_str(&finding));
    pk_put(out, verdict->is_over ? "\"/></testcase>\n" : "</system-out></testcase>\n");
  }
  pk_put(out, "  <system-out>");
  for (struct pk_str rest = results->caption; rest.size;) {
    pk_put_markup_text(out, pk_str_take_until(&rest, '\n'));
    pk_put_char(out, '\n');
  }
  pk_put(out, "</system-out>\n</testsuite>\n</testsuites>\n");
}

static struct pk_error *write_data(const struct results *results, int format,
                                   struct pk_output *output) {
  static const struct pk_column columns[] = {
      {"name", NULL, PK_COLUMN_NAME},      {"metric", NULL, PK_COLUMN_NAME},
      {"status", NULL, PK_COLUMN_NAME},    {"value", NULL, PK_COLUMN_REAL},
      {"limit", NULL, PK_COLUMN_REAL},     {"baseline", NULL, PK_COLUMN_REAL},
      {"p_value", NULL, PK_COLUMN_REAL},   {"unit", NULL, PK_COLUMN_NAME},
      {"file", NULL, PK_COLUMN_NAME},      {"module", NULL, PK_COLUMN_NAME},
      {"estimated", NULL, PK_COLUMN_BOOL},
  };
  const struct pk_functions *functions = results->functions;
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_FOR_EACH (verdict, *results->verdicts) {
    struct pk_function function = verdict->function == PK_NO_ID
                                      ? (struct pk_function){0}
                                      : functions->data[verdict->function];
    PK_ADD_ROW(&rows, pk_name_cell(name_of(results, verdict)),
               pk_name_cell(pk_str_of(pk_metric_name(verdict->metric))),
               pk_name_cell(pk_str_of(verdict->is_over ? "over" : "ok")),
               pk_real_cell(verdict->value), pk_real_cell(verdict->limit),
               pk_real_cell(verdict->baseline), pk_real_cell(verdict->p_value),
               pk_name_cell(pk_str_of(verdict->unit)), pk_text_cell(functions, function.file),
               pk_text_cell(functions, function.module),
               pk_number_cell(rests_on_estimate(verdict)));
  }
  return pk_table_write(&rows, format, output);
}

struct pk_error *pk_verdicts_write(const struct pk_verdicts *verdicts,
                                   const struct pk_functions *functions, struct pk_str caption,
                                   int format, struct pk_output *output) {
  struct results results = {verdicts, functions, caption};
  if (format == PK_REPORT_CSV || format == PK_REPORT_JSON)
    return write_data(&results, format, output);
  if (format == PK_REPORT_MARKDOWN)
    return write_markdown(&results, output);
  (format == PK_VERDICT_JUNIT ? write_junit : write_text)(&results, &output->pending);
  return NULL;
}
