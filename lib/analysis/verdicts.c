// Verdicts as text, as data and for CI systems. The text does not depend on the terminal.
#include "profkit/analysis/check.h"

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

// Times that would look alike are shown in full.
static void put_amount(struct pk_buffer *out, const struct pk_verdict *verdict, double amount) {
  bool is_close = fabs(verdict->value - verdict->limit) < verdict->limit / 100;
  if (*verdict->unit == '%')
    pk_put_format(out, "%.6g%%", amount);
  else if (strcmp(verdict->unit, "ns") == 0 && !is_close)
    pk_put_duration(out, (__int128)round(amount));
  else
    pk_put_format(out, "%.15g %s", round(amount * 100) / 100, verdict->unit);
}

static void put_finding(struct pk_buffer *out, const struct pk_verdict *verdict) {
  put_amount(out, verdict, verdict->value);
  pk_put(out, ", limit ");
  put_amount(out, verdict, verdict->limit);
  if (isnan(verdict->baseline))
    return;
  pk_put(out, ", was ");
  put_amount(out, verdict, verdict->baseline);
  if (verdict->baseline > 0)
    pk_put_format(out, " (%+.1f%%)", (verdict->value / verdict->baseline - 1) * 100);
  if (!isnan(verdict->p_value) && verdict->value > verdict->limit)
    pk_put_format(out, ", %sp = %.2g", verdict->is_over ? "" : "within noise, ", verdict->p_value);
}

static void put_outcome(struct pk_buffer *out, const struct pk_verdicts *verdicts) {
  size_t over = pk_verdicts_count_over(verdicts);
  pk_put_format(out, "%s: %zu of %zu over the limit\n", over ? "FAILED" : "PASSED", over,
                verdicts->size);
}

static void write_text(const struct pk_verdicts *verdicts, struct pk_buffer *out) {
  PK_FOR_EACH (verdict, *verdicts) {
    pk_put(out, verdict->is_over ? "OVER " : "ok   ");
    pk_put_printable(out, verdict->name, "");
    pk_put_format(out, ":%s ", pk_metric_name(verdict->metric));
    put_finding(out, verdict);
    pk_put_char(out, '\n');
  }
  put_outcome(out, verdicts);
}

static struct pk_error *write_markdown(const struct pk_verdicts *verdicts,
                                       struct pk_output *output) {
  static const struct pk_column columns[] = {
      {NULL, "Status", PK_COLUMN_WORDS},
      {NULL, "Name", PK_COLUMN_NAME},
      {NULL, "Metric", PK_COLUMN_WORDS},
      {NULL, "Finding", PK_COLUMN_WORDS},
  };
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_AUTO(pk_arena) findings = {0};
  PK_AUTO(pk_buffer) finding = {0};
  for (int is_over = 1; is_over >= 0; is_over--)
    PK_FOR_EACH (verdict, *verdicts) {
      if (verdict->is_over != is_over)
        continue;
      finding.size = 0;
      put_finding(&finding, verdict);
      PK_ADD_ROW(&rows, pk_name_cell(pk_str_of(is_over ? "**over**" : "ok")),
                 pk_name_cell(verdict->name),
                 pk_name_cell(pk_str_of(pk_metric_name(verdict->metric))),
                 pk_name_cell(pk_arena_copy(&findings, pk_buffer_str(&finding))));
    }
  put_outcome(&output->pending, verdicts);
  pk_put_char(&output->pending, '\n');
  return pk_table_write(&rows, PK_REPORT_MARKDOWN, output);
}

static void write_junit(const struct pk_verdicts *verdicts, struct pk_buffer *out) {
  pk_put_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "<testsuite name=\"prof-check\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
                verdicts->size, pk_verdicts_count_over(verdicts));
  PK_FOR_EACH (verdict, *verdicts) {
    pk_put_format(out, "  <testcase classname=\"%s\" name=\"",
                  isnan(verdict->baseline) ? "budget" : "baseline");
    pk_put_markup_text(out, verdict->name);
    pk_put_format(out, ":%s\">%s", pk_metric_name(verdict->metric),
                  verdict->is_over ? "<failure message=\"" : "<system-out>");
    put_finding(out, verdict);
    pk_put(out, verdict->is_over ? "\"/></testcase>\n" : "</system-out></testcase>\n");
  }
  pk_put(out, "</testsuite>\n</testsuites>\n");
}

static struct pk_error *write_data(const struct pk_verdicts *verdicts, int format,
                                   struct pk_output *output) {
  static const struct pk_column columns[] = {
      {"name", NULL, PK_COLUMN_NAME},    {"metric", NULL, PK_COLUMN_NAME},
      {"status", NULL, PK_COLUMN_NAME},  {"value", NULL, PK_COLUMN_REAL},
      {"limit", NULL, PK_COLUMN_REAL},   {"baseline", NULL, PK_COLUMN_REAL},
      {"p_value", NULL, PK_COLUMN_REAL}, {"unit", NULL, PK_COLUMN_NAME},
  };
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_FOR_EACH (verdict, *verdicts)
    PK_ADD_ROW(&rows, pk_name_cell(verdict->name),
               pk_name_cell(pk_str_of(pk_metric_name(verdict->metric))),
               pk_name_cell(pk_str_of(verdict->is_over ? "over" : "ok")),
               pk_real_cell(verdict->value), pk_real_cell(verdict->limit),
               pk_real_cell(verdict->baseline), pk_real_cell(verdict->p_value),
               pk_name_cell(pk_str_of(verdict->unit)));
  return pk_table_write(&rows, format, output);
}

struct pk_error *pk_verdicts_write(const struct pk_verdicts *verdicts, int format,
                                   struct pk_output *output) {
  if (format == PK_REPORT_CSV || format == PK_REPORT_JSON)
    return write_data(verdicts, format, output);
  if (format == PK_REPORT_MARKDOWN)
    return write_markdown(verdicts, output);
  (format == PK_VERDICT_JUNIT ? write_junit : write_text)(verdicts, &output->pending);
  return NULL;
}
