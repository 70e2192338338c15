#include "profkit/profile/diff.h"

#include "profkit/export/pages.h"
#include "profkit/profile/profile.h"
#include "profkit/support/diagnostics.h"
#include "profkit/support/rows.h"

const char *const pk_diff_format_names[] = {"table", "csv", "json", "markdown",
                                            "html",  "svg", NULL};
enum { HTML = PK_REPORT_MARKDOWN + 1, SVG };
enum { MARKDOWN_ROWS = 25 };

enum { NAME, OLD, NEW, DELTA, RATIO, STATUS, UNIT, CHANGE_SIZE, CHANGE, COLUMNS };

static struct pk_error *check_comparable(const struct pk_diff *diff) {
  const struct pk_costs *old = diff->old, *new = diff->new;
  if (strcmp(old->measure, new->measure) != 0)
    return pk_error_new("%s measures %s, and %s measures %s", old->title, old->measure, new->title,
                        new->measure);
  PK_TRY(pk_metric_check(diff->metric, new));
  bool shares_name = false;
  for (uint32_t name = 0; name < old->functions.size; name++)
    shares_name |= old->functions.data[name].is_present && pk_costs_function(new, name).is_present;
  if (!shares_name && old->functions.size && new->functions.size)
    pk_warn("the profiles have no name in common; does one lack its --exe?");
  return NULL;
}

static void scale(uint64_t *amount, uint64_t from, uint64_t to) {
  pk_u128 scaled = pk_divide_rounded((pk_u128)*amount * to, from);
  *amount = (uint64_t)PK_MIN(scaled, UINT64_MAX);
}

static void scale_cost(struct pk_cost *cost, uint64_t from, uint64_t to) {
  scale(&cost->self, from, to);
  scale(&cost->total, from, to);
  scale(&cost->calls, from, to);
}

static void scale_costs(struct pk_costs *costs, uint64_t total) {
  uint64_t from = costs->total;
  if (!from)
    return;
  PK_FOR_EACH (node, costs->nodes)
    scale_cost(&node->cost, from, total);
  PK_FOR_EACH (function, costs->functions)
    scale_cost(&function->cost, from, total);
  PK_FOR_EACH (arc, costs->arcs) {
    scale(&arc->self, from, total);
    scale(&arc->total, from, total);
    scale(&arc->calls, from, total);
  }
  pk_costs_finish(costs);
}

static void add_rows(const struct pk_diff *diff, struct pk_rows *rows) {
  const char *unit = pk_metric_unit(diff->metric, diff->new);
  for (uint32_t name = 0; name < PK_MAX(diff->old->functions.size, diff->new->functions.size);
       name++) {
    struct pk_function_cost before = pk_costs_function(diff->old, name),
                            after = pk_costs_function(diff->new, name);
    uint64_t old = pk_metric_value(diff->metric, before.cost),
             new = pk_metric_value(diff->metric, after.cost);
    if (before.is_present || after.is_present)
      PK_ADD_ROW(rows, pk_name_cell(pk_strpool_get(diff->new->names, name)), pk_number_cell(old),
                 pk_number_cell(new), {.integer = (__int128)new - old},
                 pk_cell_if(old, pk_real_cell(old ? (double)new / (double)old : 0)),
                 pk_cell_if(before.is_present != after.is_present,
                            pk_name_cell(pk_str_of(after.is_present ? "new" : "gone"))),
                 pk_name_cell(pk_str_of(unit)), pk_number_cell(PK_MAX(old, new) - PK_MIN(old, new)),
                 {.is_missing = true});
  }
  pk_rows_sort(rows, CHANGE_SIZE);
}

static void put_change(struct pk_buffer *out, const struct pk_cell *cells) {
  if (!cells[STATUS].is_missing)
    pk_put_str(out, cells[STATUS].name);
  else if (!cells[RATIO].is_missing)
    pk_put_format(out, "%+.1f%%", (cells[RATIO].real - 1) * 100);
}

struct view {
  const struct pk_rows *rows;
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
  PK_AUTO(pk_rows) rows = PK_ROWS(columns);
  add_rows(diff, &rows);
  size_t count = pk_rows_count(&rows);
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
  pk_warn_of_estimates(diff.old->has_estimated_stacks ? diff.old : diff.new, is_page);
  if (diff.normalizes)
    scale_costs(diff.old, diff.new->total);
  if (!is_page)
    return write_rows(&diff, output);
  struct pk_page page = {diff.new, diff.old, diff.metric, color_metric};
  return (diff.format == HTML ? pk_write_html : pk_write_svg)(&page, output);
}
