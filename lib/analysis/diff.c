#include "profkit/analysis/diff.h"

#include "profkit/analysis/exports.h"
#include "profkit/export/pages.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/table/table.h"

const char *const pk_diff_format_names[] = {"table", "csv", "json", "markdown",
                                            "html",  "svg", NULL};
enum { HTML = PK_REPORT_MARKDOWN + 1, SVG };
enum { MARKDOWN_ROWS = 25 };

enum { NAME, OLD, NEW, DELTA, RATIO, STATUS, UNIT, CHANGE_SIZE, CHANGE, COLUMNS };

unsigned pk_diff_costs_parts(int format) { return format == HTML ? PK_COSTS_ARCS : 0; }

static struct pk_error *check_comparable(const struct pk_diff *diff) {
  const struct pk_costs *old = diff->old, *new = diff->new;
  if (!pk_columns_are_comparable(old->column, new->column))
    return pk_error_new("%s measures %s, and %s measures %s", old->title, old->measure.data,
                        new->title, new->measure.data);
  PK_TRY(pk_metric_check(diff->metric, new));
  bool shares_name = false;
  for (uint32_t name = 0; name < old->functions.size; name++)
    shares_name |= old->functions.data[name].is_present && pk_costs_function(new, name).is_present;
  if (!shares_name && old->functions.size && new->functions.size)
    pk_warn("the profiles have no name in common; does one lack its --exe?");
  return NULL;
}

static void add_rows(const struct pk_diff *diff, struct pk_table *rows) {
  const char *unit = pk_metric_unit(diff->metric, diff->new);
  for (uint32_t name = 0; name < PK_MAX(diff->old->functions.size, diff->new->functions.size);
       name++) {
    struct pk_function_cost before = pk_costs_function(diff->old, name),
                            after = pk_costs_function(diff->new, name);
    uint64_t old = pk_metric_value(diff->metric, before.cost),
             new = pk_metric_value(diff->metric, after.cost);
    if (before.is_present || after.is_present)
      PK_ADD_ROW(rows, pk_name_cell(pk_costs_label(diff->new, name)), pk_number_cell(old),
                 pk_number_cell(new), {.integer = (__int128)new - old},
                 pk_cell_if(old, pk_real_cell(old ? (double)new / (double)old : 0)),
                 pk_cell_if(before.is_present != after.is_present,
                            pk_name_cell(pk_str_of(after.is_present ? "new" : "gone"))),
                 pk_name_cell(pk_str_of(unit)), pk_number_cell(PK_MAX(old, new) - PK_MIN(old, new)),
                 {.is_missing = true});
  }
  pk_table_sort(rows, CHANGE_SIZE);
}

static void put_change(struct pk_buffer *out, const struct pk_cell *cells) {
  if (!cells[STATUS].is_missing)
    pk_put_str(out, cells[STATUS].name);
  else if (!cells[RATIO].is_missing)
    pk_put_format(out, "%+.1f%%", (cells[RATIO].real - 1) * 100);
}

struct view {
  const struct pk_table *rows;
  struct pk_buffer *change;
};

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct view *view = context;
  memcpy(cells, &view->rows->cells.data[row * COLUMNS], COLUMNS * sizeof *cells);
  view->change->size = 0;
  put_change(view->change, cells);
  cells[CHANGE] = pk_name_cell(pk_buffer_str(view->change));
}

static struct pk_error *write_rows(const struct pk_diff *diff, struct pk_output *output) {
  bool is_markdown = diff->format == PK_REPORT_MARKDOWN;
  size_t top = diff->top == UINT64_MAX && is_markdown ? MARKDOWN_ROWS
               : diff->top                            ? diff->top
                                                      : SIZE_MAX;
  enum pk_column_type type = diff->new->is_time && diff->metric != PK_METRIC_CALLS
                                 ? PK_COLUMN_NANOSECONDS
                                 : PK_COLUMN_COUNT;
  const struct pk_column columns[COLUMNS] = {
      {"name", "Name", PK_COLUMN_NAME},
      {"old", "Old", type},
      {"new", "New", type},
      {"delta", "Delta", type, .is_change = true},
      {"ratio", NULL, PK_COLUMN_REAL},
      {"status", NULL, PK_COLUMN_WORDS},
      {"unit", NULL, PK_COLUMN_WORDS},
      {NULL, NULL, PK_COLUMN_COUNT},
      {NULL, "Change", PK_COLUMN_WORDS, .is_change = true},
  };
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  add_rows(diff, &rows);
  size_t count = pk_table_size(&rows);
  PK_AUTO(pk_buffer) change = {0};
  struct pk_table table = {columns, COLUMNS, PK_MIN(count, top), fill_row,
                           &(struct view){&rows, &change}};
  PK_TRY(pk_table_write(&table, diff->format, output));
  if (is_markdown && count > top)
    pk_put_format(&output->pending, "\n%zu more changed less.\n", count - top);
  return NULL;
}

struct pk_error *pk_diff_write(struct pk_diff diff, struct pk_output *output) {
  int color_metric = diff.metric < 0 ? PK_METRIC_TOTAL : diff.metric;
  diff.metric = diff.metric < 0 ? PK_METRIC_SELF : diff.metric;
  PK_TRY(check_comparable(&diff));
  bool is_page = diff.format == HTML || diff.format == SVG;
  if (is_page && diff.top != UINT64_MAX)
    return pk_error_new("--top is for tables; a flame graph shows every function");
  pk_warn_of_estimates((pk_costs_estimates(diff.old) ? diff.old : diff.new)->profile, is_page);
  if (diff.normalizes)
    pk_costs_scale(diff.old, diff.new->total);
  if (!is_page)
    return write_rows(&diff, output);
  struct pk_page page = {diff.new, diff.old, diff.metric, color_metric};
  return (diff.format == HTML ? pk_write_html : pk_write_svg)(&page, output);
}
