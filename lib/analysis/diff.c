#include "profkit/analysis/diff.h"

#include "profkit/analysis/captions.h"
#include "profkit/analysis/naming.h"
#include "profkit/export/caveats.h"
#include "profkit/export/pages.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/significance.h"

#include <ctype.h>
#include <math.h>

#include <inttypes.h>

const char *const pk_diff_format_names[] = {"table", "csv", "json", "markdown",
                                            "html",  "svg", NULL};
enum { HTML = PK_REPORT_MARKDOWN + 1, SVG };

const char *const pk_diff_sort_names[] = {"change", "delta", "ratio", "old", "new", "name", NULL};
enum { BY_CHANGE, BY_DELTA, BY_RATIO, BY_OLD, BY_NEW, BY_NAME };

enum { MARKDOWN_ROWS = 25 };

struct diff {
  const struct pk_diff_options *options;
  struct pk_profiles *profiles;
  int metric;
  struct pk_costs old, new;
  struct pk_id_vector rows; // functions
  long double *sort_values; // by function
  struct pk_buffer *change; // the text of that cell
};

static void diff_cleanup(struct diff *diff) {
  pk_costs_cleanup(&diff->old);
  pk_costs_cleanup(&diff->new);
  pk_id_vector_cleanup(&diff->rows);
  free(diff->sort_values);
}

static bool is_page(int format) { return format == HTML || format == SVG; }

struct pk_error *pk_diff_prepare(const struct pk_diff_options *options,
                                 struct pk_profiles *profiles) {
  if (options->normalizes && options->metric == PK_METRIC_MEAN)
    return pk_error_new("a mean does not depend on the length of a run; leave out --normalize");
  const char *table_flag = options->top != UINT64_MAX             ? "top"
                           : options->sort >= 0                   ? "sort"
                           : profiles->options->patterns[PK_PICK] ? "function"
                                                                  : NULL;
  if (is_page(options->format) && table_flag)
    return pk_error_new("--%s is for tables; a flame graph shows every function", table_flag);
  if (options->format == HTML)
    return pk_page_prepare(&options->page, profiles);
  if (options->page.embeds_source || options->page.source_folders.size)
    return pk_error_new("--source and --source-dir are for the HTML page");
  profiles->details = PK_KEEP_FILES | PK_KEEP_RUNS;
  return NULL;
}

// Without its program, an input calls a function by its id or address.
static bool lacks_names(const struct pk_costs *costs, const char *executable) {
  for (uint32_t function = 0; !executable && function < costs->functions.size; function++) {
    struct pk_str name = pk_costs_label(costs, function);
    if (costs->functions.data[function].is_present &&
        (pk_str_starts_with(name, PK_STR("#")) || pk_str_starts_with(name, PK_STR("0x"))))
      return true;
  }
  return false;
}

static void warn_if_disjoint(const struct diff *diff) {
  const struct pk_costs *old = &diff->old, *new = &diff->new;
  for (uint32_t function = 0; function < old->functions.size; function++)
    if (old->functions.data[function].is_present && pk_costs_function(new, function).is_present)
      return;
  if (!old->nodes.size || !new->nodes.size)
    return;
  bool has_shared = pk_shared_executable(diff->profiles->options);
  bool is_one_unnamed = !has_shared && lacks_names(old, diff->options->old_executable) !=
                                           lacks_names(new, diff->options->new_executable);
  pk_warn("the profiles have no name in common%s",
          is_one_unnamed ? "; does one lack its --exe?" : "");
}

// `noun` is what the sides add up, such as steps.
static void tell_of_mismatch(const struct diff *diff, bool has_captions, const char *noun,
                             uint64_t before, uint64_t after) {
  if (diff->options->metric == PK_METRIC_MEAN || !before || !after || before == after)
    return;
  PK_AUTO(pk_buffer) note = {0};
  pk_put_format(&note,
                "The old side has %" PRIu64 " %s%s, and the new one %" PRIu64
                "; --metric=mean compares the time per call.",
                before, noun, pk_plural(before), after);
  pk_tell(diff->profiles, has_captions, note.data);
}

static struct pk_error *check_comparable(const struct diff *diff) {
  const struct pk_costs *old = &diff->old, *new = &diff->new;
  if (!pk_columns_are_comparable(old->column, new->column))
    return pk_error_new("%s measures %s, and %s measures %s", old->title, old->measure.data,
                        new->title, new->measure.data);
  PK_TRY(pk_metric_check(diff->metric, old));
  PK_TRY(pk_metric_check(diff->metric, new));
  warn_if_disjoint(diff);
  return NULL;
}

static void tell_of_unnamed_modules(const struct diff *diff, bool has_captions) {
  static const char *const flags[] = {"--old-exe", "--new-exe"};
  PK_AUTO(pk_naming) naming = {0};
  pk_naming_add_run(&naming, &diff->old);
  pk_naming_add_run(&naming, &diff->new);
  for (size_t side = 0; side < PK_COUNT(flags); side++) {
    struct pk_error *error =
        pk_naming_check(&naming, (struct pk_naming_question){.run = side,
                                                             .other = 1 - side,
                                                             .metric = diff->metric,
                                                             .floor = 0.01,
                                                             .flag = flags[side]});
    if (!error)
      continue;
    pk_put_format(&error->message, ".");
    error->message.data[0] = (char)toupper((unsigned char)error->message.data[0]);
    pk_tell(diff->profiles, has_captions, error->message.data);
    pk_error_free(error);
  }
}

static void normalize(struct diff *diff) {
  PK_AUTO(pk_buffer) note = {0};
  pk_put(&note, "The old figures are scaled from a total of ");
  pk_put_cost(&note, &diff->old, diff->old.total);
  pk_put(&note, " to the new total of ");
  pk_put_cost(&note, &diff->new, diff->new.total);
  pk_put_format(&note, ".");
  pk_tell(diff->profiles, true, note.data);
  pk_costs_scale(&diff->old, diff->new.total);
}

static uint64_t value_of(const struct diff *diff, const struct pk_costs *side, uint32_t function) {
  if (diff->metric != PK_METRIC_MEAN)
    return pk_metric_value(diff->metric, pk_costs_function(side, function).cost);
  // An average number of calls is rounded, so a mean goes by the sums.
  struct pk_cost sum = {0};
  PK_FOR_EACH (run, side->runs) {
    sum.total = pk_add_capped(sum.total, run->functions[function].cost.total);
    sum.calls = pk_add_capped(sum.calls, run->functions[function].cost.calls);
  }
  return pk_metric_value(PK_METRIC_MEAN, sum);
}

// Rows go by this, the greatest first.
static long double sort_value(const struct diff *diff, uint32_t function) {
  long double old = value_of(diff, &diff->old, function),
              new = value_of(diff, &diff->new, function);
  switch (diff->options->sort) {
  case BY_DELTA:
    return new - old;
  case BY_RATIO:
    return old > 0 ? new / old : new > 0 ? INFINITY : 1;
  case BY_OLD:
    return old;
  case BY_NEW:
    return new;
  case BY_NAME:
    return 0;
  default:
    return fabsl(new - old);
  }
}

static int compare_rows(uint32_t a, uint32_t b, const void *context) {
  const struct diff *diff = context;
  int order = PK_COMPARE(diff->sort_values[b], diff->sort_values[a]);
  return order ? order : pk_functions_compare(a, b, &diff->profiles->functions);
}

static void keep_first_rows(struct diff *diff, size_t limit) {
  pk_sort_ids(diff->rows.data, diff->rows.size, compare_rows, diff);
  diff->rows.size = PK_MIN(diff->rows.size, limit);
}

// Returns how many rows there would be without the limit.
static size_t list_rows(struct diff *diff, size_t limit) {
  size_t count = 0;
  diff->sort_values = PK_NEW(long double, diff->profiles->functions.size);
  for (uint32_t function = 0; function < diff->profiles->functions.size; function++) {
    bool is_present = pk_costs_function(&diff->old, function).is_present ||
                      pk_costs_function(&diff->new, function).is_present;
    if (!is_present || !pk_focus_picks(&diff->profiles->focus, function))
      continue;
    diff->sort_values[function] = sort_value(diff, function);
    bool is_cut = count++ > diff->rows.size;
    if (!is_cut || compare_rows(function, diff->rows.data[limit - 1], diff) < 0)
      PK_PUSH(diff->rows, function);
    if (diff->rows.size / 2 > limit)
      keep_first_rows(diff, limit);
  }
  keep_first_rows(diff, limit);
  return count;
}

static struct pk_cell side_cell(const struct diff *diff, const struct pk_costs *side,
                                uint32_t function) {
  return (struct pk_cell){.integer = value_of(diff, side, function),
                          .is_estimate = pk_metric_is_estimate(
                              diff->metric, side, pk_costs_function(side, function).cost)};
}

// The standard deviation over the runs, as a percentage of their average, which scaling leaves as
// it is.
static struct pk_cell spread_cell(const struct diff *diff, const struct pk_costs *side,
                                  uint32_t function) {
  struct pk_sample sample = {0};
  for (uint32_t run = 0; run < side->runs.size; run++) {
    double value = pk_metric_in_run(diff->metric, side, run, function);
    if (diff->options->normalizes)
      value /= (double)PK_MAX(side->runs.data[run].total, 1);
    if (!isnan(value))
      pk_sample_add(&sample, value);
  }
  return pk_cell_if(sample.count > 1 && sample.mean > 0,
                    pk_real_cell(100 * pk_sample_spread(sample) / sample.mean));
}

enum {
  NAME,
  OLD,
  OLD_SPREAD_FOR_PEOPLE,
  NEW,
  NEW_SPREAD_FOR_PEOPLE,
  DELTA,
  RATIO,
  STATUS,
  UNIT,
  SOURCE_FILE,
  MODULE,
  ESTIMATED,
  OLD_SPREAD,
  NEW_SPREAD,
  CHANGE,
  COLUMNS
};

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct diff *diff = context;
  const struct pk_functions *functions = &diff->profiles->functions;
  uint32_t function = diff->rows.data[row];
  bool is_in_old = pk_costs_function(&diff->old, function).is_present;
  bool is_in_new = pk_costs_function(&diff->new, function).is_present;
  struct pk_cell old = side_cell(diff, &diff->old, function);
  struct pk_cell new = side_cell(diff, &diff->new, function);
  bool is_estimate = old.is_estimate || new.is_estimate;
  cells[NAME] = pk_name_cell(pk_function_label(functions, function));
  cells[OLD] = old;
  cells[NEW] = new;
  cells[OLD_SPREAD] = cells[OLD_SPREAD_FOR_PEOPLE] = spread_cell(diff, &diff->old, function);
  cells[NEW_SPREAD] = cells[NEW_SPREAD_FOR_PEOPLE] = spread_cell(diff, &diff->new, function);
  cells[DELTA] = (struct pk_cell){.integer = new.integer - old.integer, .is_estimate = is_estimate};
  cells[RATIO] = pk_real_cell(old.integer ? (double)new.integer / (double)old.integer : NAN);
  cells[STATUS] =
      pk_cell_if(is_in_old != is_in_new, pk_name_cell(pk_str_of(is_in_new ? "new" : "gone")));
  cells[UNIT] = pk_name_cell(pk_str_of(pk_metric_unit(diff->metric, &diff->new)));
  cells[SOURCE_FILE] = pk_text_cell(functions, functions->data[function].file);
  cells[MODULE] = pk_text_cell(functions, functions->data[function].module);
  cells[ESTIMATED] = pk_number_cell(is_estimate);
  diff->change->size = 0;
  if (old.integer) {
    pk_put_char(diff->change, cells[RATIO].real < 1 ? '-' : '+');
    pk_put_fixed(diff->change, fabs(cells[RATIO].real - 1) * 100, 0, 1);
    pk_put_char(diff->change, '%');
  }
  cells[CHANGE] = pk_name_cell(pk_buffer_str(diff->change));
  cells[CHANGE].is_estimate = is_estimate && old.integer;
  if (!cells[STATUS].is_missing)
    cells[CHANGE] = cells[STATUS];
}

static struct pk_sample sample_totals(const struct pk_costs *side) {
  struct pk_sample sample = {0};
  PK_FOR_EACH (run, side->runs)
    pk_sample_add(&sample, (double)run->total);
  return sample;
}

// Two averages alone do not tell whether a build is faster.
static void put_change_of_whole(const struct diff *diff, struct pk_buffer *out) {
  struct pk_sample old = sample_totals(&diff->old), new = sample_totals(&diff->new);
  if (old.count < 2 || new.count < 2 || !(old.mean > 0 && new.mean > 0))
    return;
  double p_value = 2 * fmin(pk_p_of_increase(old, new), pk_p_of_increase(new, old));
  pk_put_format(out,
                "The whole changed by %+.1f%%%s. Its spread is %.1f%% in the old runs and "
                "%.1f%% in the new.\n",
                (new.mean / old.mean - 1) * 100,
                p_value > 0.05 && old.mean != new.mean ? ", which noise could explain" : "",
                100 * pk_sample_spread(old) / old.mean, 100 * pk_sample_spread(new) / new.mean);
}

static void put_headings(const struct diff *diff, struct pk_buffer *out) {
  pk_put(out, "Old: ");
  pk_put_heading(out, &diff->old);
  pk_put(out, "New: ");
  pk_put_heading(out, &diff->new);
  put_change_of_whole(diff, out);
  pk_put_format(out, "Compared by %s.\n", pk_metric_name(diff->metric));
}

static struct pk_error *write_rows(struct diff *diff, struct pk_buffer *caption,
                                   struct pk_output *output) {
  const struct pk_diff_options *options = diff->options;
  bool is_markdown = options->format == PK_REPORT_MARKDOWN;
  size_t limit = options->top ? options->top : SIZE_MAX;
  if (options->top == UINT64_MAX && is_markdown)
    limit = MARKDOWN_ROWS;
  enum pk_column_type type =
      diff->metric == PK_METRIC_CALLS ? PK_COLUMN_COUNT : pk_cost_column_type(&diff->new);
  bool has_runs = diff->old.is_average || diff->new.is_average;
  const struct pk_column columns[COLUMNS] = {
      [NAME] = {"name", "Name", PK_COLUMN_NAME},
      [OLD] = {"old", "Old", type},
      [OLD_SPREAD_FOR_PEOPLE] = {NULL, diff->old.is_average ? "Spread" : NULL, PK_COLUMN_PERCENT},
      [NEW] = {"new", "New", type},
      [NEW_SPREAD_FOR_PEOPLE] = {NULL, diff->new.is_average ? "Spread" : NULL, PK_COLUMN_PERCENT},
      [DELTA] = {"delta", "Delta", type, .is_change = true},
      [RATIO] = {"ratio", NULL, PK_COLUMN_REAL},
      [STATUS] = {"status", NULL, PK_COLUMN_WORDS},
      [UNIT] = {"unit", NULL, PK_COLUMN_WORDS},
      [SOURCE_FILE] = {"file", NULL, PK_COLUMN_NAME},
      [MODULE] = {"module", NULL, PK_COLUMN_NAME},
      [ESTIMATED] = {"estimated", NULL, PK_COLUMN_BOOL},
      [OLD_SPREAD] = {has_runs ? "old_spread" : NULL, NULL, PK_COLUMN_PERCENT},
      [NEW_SPREAD] = {has_runs ? "new_spread" : NULL, NULL, PK_COLUMN_PERCENT},
      [CHANGE] = {NULL, "Change", PK_COLUMN_WORDS, .is_change = true},
  };
  PK_AUTO(pk_buffer) change = {0};
  diff->change = &change;
  size_t count = list_rows(diff, limit);
  const struct pk_provenance sources[] = {diff->old.profile->provenance,
                                          diff->new.profile->provenance};
  pk_put_joint_caveats(caption, sources, PK_COUNT(sources), false);
  pk_put_opening(&output->pending, options->format, caption);
  struct pk_table table = {.columns = columns,
                           .column_count = COLUMNS,
                           .row_count = diff->rows.size,
                           .fill_row = fill_row,
                           .context = diff};
  PK_TRY(pk_table_write(&table, options->format, output));
  if (is_markdown && count > limit)
    pk_put_format(&output->pending, "\n%zu more %s.\n", count - limit,
                  options->sort <= BY_CHANGE ? "changed less" : "are left out");
  return NULL;
}

struct pk_error *pk_diff_write(const struct pk_diff_options *options, struct pk_profiles *profiles,
                               struct pk_output *output) {
  PK_AUTO(diff) diff = {options, profiles, PK_MAX(options->metric, PK_METRIC_SELF)};
  if (is_page(options->format))
    pk_profiles_tell_titles_apart(profiles);
  unsigned threads = profiles->options->common->threads;
  PK_TRY(pk_costs_add_up(&diff.old, &profiles->data[0], PK_COSTS_RUNS, threads));
  PK_TRY(pk_costs_add_up(&diff.new, &profiles->data[1], PK_COSTS_RUNS, threads));
  PK_TRY(check_comparable(&diff));
  pk_costs_average(&diff.old);
  pk_costs_average(&diff.new);

  bool has_captions = pk_is_for_people(options->format) || is_page(options->format);
  if (options->format != HTML)
    pk_tell_of_events(profiles, has_captions);
  pk_tell_of_clocks(profiles, has_captions);
  pk_tell_of_tracing(profiles, has_captions);
  tell_of_unnamed_modules(&diff, has_captions);
  const struct pk_provenance *old = &diff.old.profile->provenance,
                             *new = &diff.new.profile->provenance;
  tell_of_mismatch(&diff, has_captions, "step", old->step_count, new->step_count);
  tell_of_mismatch(&diff, has_captions, "rank", old->most_ranks, new->most_ranks);
  if (!options->old_executable && !options->new_executable)
    pk_tell_of_shared_executable(profiles, has_captions);
  // The headings give the totals as they were recorded.
  PK_AUTO(pk_buffer) caption = {0};
  put_headings(&diff, &caption);
  uint64_t unscaled_total = options->normalizes ? diff.old.total : 0;
  // The HTML page scales each event by itself.
  if (options->normalizes && options->format != HTML)
    normalize(&diff);
  if (!is_page(options->format))
    return write_rows(&diff, &caption, output);
  struct pk_page page = {.costs = &diff.new,
                         .baseline = &diff.old,
                         .table_metric = diff.metric,
                         .color_metric = options->metric < 0 ? PK_METRIC_TOTAL : options->metric,
                         .unscaled_total = unscaled_total};
  if (options->format == SVG)
    return pk_write_svg(&page, output);
  return pk_page_write_costs(&options->page, profiles, page, options->new_executable, output);
}
