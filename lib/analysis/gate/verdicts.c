// The text does not depend on the terminal. People get the rows that need their attention, and
// programs get all.
#include "verdicts.h"

#include "profkit/analysis/captions.h"
#include "profkit/export/markup.h"
#include "profkit/model/metric.h"
#include "profkit/support/base/arena.h"
#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/base/sort.h"

#include <math.h>

const char *const pk_verdict_format_names[] = {"table", "csv",  "json", "markdown",
                                               "junit", "text", NULL};

static const struct status_words {
  const char *key, *text, *markdown, *junit;
} words[] = {
    [PK_OK] = {"ok", "ok  ", "ok"},
    [PK_INCONCLUSIVE] = {"inconclusive", "INCONCLUSIVE", "*inconclusive*", "error"},
    [PK_OVER] = {"over", "OVER", "**over**", "failure"},
};

enum { MOST_PASSING_ROWS = 10, NAME_WIDTH = 80 };

enum pk_status pk_verdicts_status(const struct pk_verdicts *verdicts) {
  enum pk_status worst = PK_OK;
  PK_FOR_EACH (verdict, *verdicts)
    worst = PK_MAX(worst, verdict->status);
  return worst;
}

static double urgency(const struct pk_verdict *verdict) {
  if (isnan(verdict->baseline))
    return INFINITY;
  return verdict->function == PK_NO_ID ? 0 : verdict->value - verdict->baseline - verdict->moved;
}

static int compare_verdicts(uint32_t a, uint32_t b, const void *context) {
  const struct pk_verdict *left = (const struct pk_verdict *)context + a;
  const struct pk_verdict *right = (const struct pk_verdict *)context + b;
  if (left->status != right->status || left->status == PK_OK)
    return PK_COMPARE(right->status, left->status);
  return PK_COMPARE(urgency(right), urgency(left));
}

void pk_verdicts_sort(struct pk_verdicts *verdicts) {
  PK_AUTO(pk_verdicts) unsorted = *verdicts;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(unsorted.size, compare_verdicts, unsorted.data);
  *verdicts = (struct pk_verdicts){0};
  for (size_t i = 0; i < unsorted.size; i++)
    PK_PUSH(*verdicts, unsorted.data[order[i]]);
}

static struct pk_str name_of(const struct pk_results *results, const struct pk_verdict *verdict) {
  return verdict->function == PK_NO_ID ? PK_STR("(whole)")
                                       : pk_function_label(results->functions, verdict->function);
}

static bool rests_on_estimate(const struct pk_verdict *verdict) {
  return verdict->is_estimate || verdict->is_baseline_estimate;
}

// A pass on an uncertain figure is not passed over in silence.
static bool is_notable(const struct pk_verdict *verdict) {
  bool stands_for_others = isnan(verdict->baseline) || verdict->function == PK_NO_ID;
  return stands_for_others && (rests_on_estimate(verdict) || verdict->is_lower_bound);
}

static struct pk_verdicts list_notable(const struct pk_results *results) {
  struct pk_verdicts listed = {0};
  size_t passing = 0;
  PK_FOR_EACH (verdict, *results->verdicts)
    if (results->lists_all || verdict->status != PK_OK ||
        (is_notable(verdict) && passing++ < MOST_PASSING_ROWS))
      PK_PUSH(listed, *verdict);
  return listed;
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

static void put_in_full(struct pk_buffer *out, const char *unit, double amount) {
  pk_put_format(out, "%.15g ", round(amount * 100) / 100);
  pk_put_printable(out, pk_str_of(unit), "");
}

void pk_put_amount(struct pk_buffer *out, const char *unit, double amount) {
  if (strcmp(unit, "ns") == 0) {
    pk_put_duration(out, (__int128)round(fmin(amount, 0x1p100)));
  } else if (strcmp(unit, "bytes") == 0) {
    pk_put_size(out, (__int128)round(fmin(amount, 0x1p100)));
  } else if (amount >= 1e6) {
    bool is_giga = amount >= 1e9;
    pk_put_format(out, "%.2f%c ", amount / (is_giga ? 1e9 : 1e6), is_giga ? 'G' : 'M');
    pk_put_printable(out, pk_str_of(unit), "");
  } else {
    put_in_full(out, unit, amount);
  }
}

// Amounts that would look alike are shown in full.
static void put_figure(struct pk_buffer *out, const struct pk_verdict *verdict, double amount) {
  bool is_close = fabs(verdict->value - verdict->limit) < verdict->limit / 100;
  if (amount >= 100 && fabs(verdict->value - verdict->limit) >= 1)
    amount = round(amount);
  (is_close ? put_in_full : pk_put_amount)(out, verdict->unit, amount);
}

static void put_comparison(struct pk_buffer *out, const struct pk_verdict *verdict) {
  pk_put(out, verdict->is_baseline_estimate ? ", was an estimated " : ", was ");
  put_figure(out, verdict, verdict->baseline);
  if (verdict->baseline > 0)
    pk_put_format(out, " (%+.1f%%)", (verdict->value / verdict->baseline - 1) * 100);
  if (verdict->moved > 0) {
    pk_put(out, "; ");
    put_figure(out, verdict, verdict->moved);
    pk_put(out, " moved here from other functions");
  }
  if (verdict->lacks_work)
    return;
  if (verdict->status == PK_INCONCLUSIVE && verdict->value <= verdict->limit)
    pk_put(out, "; noise could hide a large rise");
  else if (verdict->status != PK_OK && !isnan(verdict->p_value))
    pk_put_format(out, ", p = %.2g", verdict->p_value);
}

static void put_finding(struct pk_buffer *out, const struct pk_verdict *verdict) {
  bool is_share = verdict->metric == PK_METRIC_SHARE;
  if (is_share)
    pk_put_format(out, "%.*f%%", count_share_decimals(verdict), verdict->value);
  else
    put_figure(out, verdict, verdict->value);
  pk_put(out, verdict->is_estimate ? " (estimated)" : "");
  pk_put(out, verdict->is_lower_bound ? " (a lower bound), limit " : ", limit ");
  if (is_share)
    pk_put_format(out, "%.15g%%", verdict->limit);
  else
    put_figure(out, verdict, verdict->limit);
  if (verdict->is_unnamed)
    pk_put(out, "; it has no name, so the budget may be for it");
  if (!isnan(verdict->baseline))
    put_comparison(out, verdict);
  if (verdict->lacks_work)
    pk_put(out, "; the recording lacks work that could exceed the limit");
}

struct tally {
  size_t by_status[PK_OVER + 1], estimates, lower_bounds, moves;
  unsigned more_runs;
};

static struct tally count_verdicts(const struct pk_verdicts *verdicts) {
  struct tally tally = {0};
  PK_FOR_EACH (verdict, *verdicts) {
    tally.by_status[verdict->status]++;
    tally.estimates += rests_on_estimate(verdict);
    tally.moves += verdict->status == PK_OK && verdict->moved > 0;
    tally.lower_bounds += verdict->is_lower_bound;
    // The one that is nearest to a decision would decide the gate.
    if (verdict->more_runs && (!tally.more_runs || verdict->more_runs < tally.more_runs))
      tally.more_runs = verdict->more_runs;
  }
  return tally;
}

static void put_outcome(struct pk_buffer *out, const struct pk_verdicts *verdicts) {
  struct tally tally = count_verdicts(verdicts);
  size_t over = tally.by_status[PK_OVER], open = tally.by_status[PK_INCONCLUSIVE];
  pk_put(out, over ? "FAILED" : open ? "INCONCLUSIVE" : "PASSED");
  pk_put_format(out, ": %zu of %zu over the limit", over, verdicts->size);
  if (open)
    pk_put_format(out, ", %zu undecided", open);
  if (over || open)
    pk_put_format(out, ", %zu ok", tally.by_status[PK_OK]);
  if (tally.moves)
    pk_put_format(out, "; %zu only took over work from other functions", tally.moves);
  if (tally.estimates)
    pk_put_format(out, "; %zu judged on an estimate", tally.estimates);
  if (tally.lower_bounds)
    pk_put_format(out, "; %zu judged on a lower bound", tally.lower_bounds);
  if (!over && tally.more_runs)
    pk_put_format(out, "; %s %u more run%s on each side would tell",
                  tally.more_runs < PK_RUN_LIMIT ? "about" : "over", tally.more_runs,
                  pk_plural(tally.more_runs));
  pk_put_char(out, '\n');
}

static void put_path(struct pk_buffer *out, const struct pk_verdict *verdict) {
  pk_put(out, verdict->function == PK_NO_ID ? "most in " : "in ");
  pk_put_str(out, verdict->short_path);
}

static void write_text(const struct pk_results *results, struct pk_buffer *out) {
  PK_AUTO(pk_verdicts) listed = list_notable(results);
  PK_FOR_EACH (verdict, listed) {
    pk_put_format(out, "%s ", words[verdict->status].text);
    PK_AUTO(pk_buffer) name = {0};
    pk_put_fitted_name(&name, name_of(results, verdict), NAME_WIDTH);
    pk_put_printable(out, pk_buffer_str(&name), "");
    pk_put_format(out, ":%s ", pk_metric_name(verdict->metric));
    put_finding(out, verdict);
    if (verdict->path.size) {
      pk_put(out, "\n     ");
      put_path(out, verdict);
    }
    pk_put_char(out, '\n');
  }
  pk_put(out, listed.size ? "\n" : "");
  pk_put_str(out, results->caption);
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

static struct pk_error *write_markdown(const struct pk_results *results, struct pk_output *output) {
  const struct pk_column columns[] = {
      {NULL, "Status", PK_COLUMN_WORDS},
      {NULL, "Name", PK_COLUMN_NAME},
      {NULL, "Metric", PK_COLUMN_WORDS},
      {NULL, "Finding", has_plain_units(results->verdicts) ? PK_COLUMN_WORDS : PK_COLUMN_NAME,
       .is_prose = true},
      {NULL, "Where", PK_COLUMN_NAME, .is_prose = true},
  };
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_AUTO(pk_arena) findings = {0};
  PK_AUTO(pk_buffer) finding = {0};
  PK_AUTO(pk_verdicts) listed = list_notable(results);
  PK_FOR_EACH (verdict, listed) {
    finding.size = 0;
    put_finding(&finding, verdict);
    PK_ADD_ROW(&rows, pk_name_cell(pk_str_of(words[verdict->status].markdown)),
               pk_name_cell(name_of(results, verdict)),
               pk_name_cell(pk_str_of(pk_metric_name(verdict->metric))),
               pk_name_cell(pk_arena_copy(&findings, pk_buffer_str(&finding))),
               pk_cell_if(verdict->path.size, pk_name_cell(verdict->short_path)));
  }
  put_outcome(&output->pending, results->verdicts);
  pk_put_char(&output->pending, '\n');
  if (listed.size) {
    PK_TRY(pk_table_write(&rows, PK_REPORT_MARKDOWN, output));
    pk_put_char(&output->pending, '\n');
  }
  pk_put_caption(&output->pending, PK_REPORT_MARKDOWN, results->caption);
  return NULL;
}

static void put_test_case(const struct pk_results *results, const struct pk_verdict *verdict,
                          struct pk_buffer *out) {
  pk_put_format(out, "  <testcase classname=\"%s\" name=\"",
                isnan(verdict->baseline) ? "budget" : "baseline");
  pk_put_markup_text(out, name_of(results, verdict));
  pk_put_format(out, ":%s\">", pk_metric_name(verdict->metric));
  PK_AUTO(pk_buffer) finding = {0};
  pk_put(&finding, verdict->status == PK_INCONCLUSIVE ? "inconclusive: " : "");
  put_finding(&finding, verdict);
  if (verdict->path.size) {
    pk_put(&finding, "; ");
    put_path(&finding, verdict);
  }
  const char *element = words[verdict->status].junit;
  pk_put_format(out, element ? "<%s message=\"" : "<%s>", element ? element : "system-out");
  pk_put_markup_text(out, pk_buffer_str(&finding));
  pk_put(out, element ? "\"/></testcase>\n" : "</system-out></testcase>\n");
}

static void write_junit(const struct pk_results *results, struct pk_buffer *out) {
  struct tally tally = count_verdicts(results->verdicts);
  pk_put_format(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                "<testsuite name=\"prof-check\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                results->verdicts->size, tally.by_status[PK_OVER],
                tally.by_status[PK_INCONCLUSIVE]);
  PK_FOR_EACH (verdict, *results->verdicts)
    put_test_case(results, verdict, out);
  pk_put(out, "  <system-out>");
  for (struct pk_str rest = results->caption; rest.size;) {
    pk_put_markup_text(out, pk_str_take_until(&rest, '\n'));
    pk_put_char(out, '\n');
  }
  pk_put(out, "</system-out>\n</testsuite>\n</testsuites>\n");
}

static struct pk_error *write_data(const struct pk_results *results, int format,
                                   struct pk_output *output) {
  static const struct pk_column columns[] = {
      {"name", NULL, PK_COLUMN_NAME},           {"metric", NULL, PK_COLUMN_NAME},
      {"status", NULL, PK_COLUMN_NAME},         {"value", NULL, PK_COLUMN_REAL},
      {"limit", NULL, PK_COLUMN_REAL},          {"baseline", NULL, PK_COLUMN_REAL},
      {"p_value", NULL, PK_COLUMN_REAL},        {"unit", NULL, PK_COLUMN_NAME},
      {"file", NULL, PK_COLUMN_NAME},           {"module", NULL, PK_COLUMN_NAME},
      {"estimated", NULL, PK_COLUMN_BOOL},      {"lower_bound", NULL, PK_COLUMN_BOOL},
      {"moved", NULL, PK_COLUMN_REAL},          {"runs", NULL, PK_COLUMN_COUNT},
      {"baseline_runs", NULL, PK_COLUMN_COUNT}, {"more_runs", NULL, PK_COLUMN_COUNT},
      {"path", NULL, PK_COLUMN_NAME},
  };
  const struct pk_functions *functions = results->functions;
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_FOR_EACH (verdict, *results->verdicts) {
    struct pk_function function = verdict->function == PK_NO_ID
                                      ? (struct pk_function){0}
                                      : functions->data[verdict->function];
    bool is_compared = !isnan(verdict->baseline);
    PK_ADD_ROW(&rows, pk_name_cell(name_of(results, verdict)),
               pk_name_cell(pk_str_of(pk_metric_name(verdict->metric))),
               pk_name_cell(pk_str_of(words[verdict->status].key)), pk_real_cell(verdict->value),
               pk_real_cell(verdict->limit), pk_real_cell(verdict->baseline),
               pk_real_cell(verdict->p_value), pk_name_cell(pk_str_of(verdict->unit)),
               pk_text_cell(functions, function.file), pk_text_cell(functions, function.module),
               pk_number_cell(rests_on_estimate(verdict)), pk_number_cell(verdict->is_lower_bound),
               pk_cell_if(is_compared, pk_real_cell(verdict->moved)), pk_number_cell(results->runs),
               pk_cell_if(is_compared, pk_number_cell(results->baseline_runs)),
               pk_cell_if(verdict->more_runs, pk_number_cell(verdict->more_runs)),
               pk_cell_if(verdict->path.size, pk_name_cell(verdict->path)));
  }
  return pk_table_write(&rows, format, output);
}

struct pk_error *pk_results_write(const struct pk_results *results, int format,
                                  struct pk_output *output) {
  if (format == PK_REPORT_CSV || format == PK_REPORT_JSON)
    return write_data(results, format, output);
  if (format == PK_REPORT_MARKDOWN)
    return write_markdown(results, output);
  (format == PK_VERDICT_JUNIT ? write_junit : write_text)(results, &output->pending);
  return NULL;
}
