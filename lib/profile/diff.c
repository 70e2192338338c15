#include "profkit/profile/diff.h"

#include "profkit/export/markup.h"
#include "profkit/export/pages.h"
#include "profkit/profile/profile.h"
#include "profkit/support/diagnostics.h"
#include "profkit/support/rows.h"

const char *const pk_diff_format_names[] = {"table", "csv", "json", "markdown",
                                            "html",  "svg", NULL};
enum { MARKDOWN = PK_REPORT_JSON + 1, HTML, SVG };
enum { MARKDOWN_ROWS = 25 };

enum { NAME, OLD, NEW, DELTA, RATIO, STATUS, UNIT, CHANGE_SIZE, COLUMNS };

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
                 pk_name_cell(pk_str_of(unit)),
                 pk_number_cell(PK_MAX(old, new) - PK_MIN(old, new)));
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
  struct pk_buffer *change; // for people; else null
};

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct view *view = context;
  const struct pk_cell *stored = &view->rows->cells.data[row * COLUMNS];
  memcpy(cells, stored, (view->change ? RATIO : CHANGE_SIZE) * sizeof *cells);
  if (!view->change)
    return;
  view->change->size = 0;
  put_change(view->change, stored);
  cells[RATIO] = pk_name_cell(pk_buffer_str(view->change));
}

static void write_markdown(const struct pk_rows *rows, size_t top, struct pk_buffer *out) {
  size_t count = pk_rows_count(rows);
  pk_put(out, "| Name | Old | New | Delta | Change |\n|---|--:|--:|--:|--:|\n");
  for (size_t row = 0; row < PK_MIN(count, top); row++) {
    const struct pk_cell *cells = &rows->cells.data[row * COLUMNS];
    pk_put(out, "| ");
    pk_put_markdown_code(out, cells[NAME].name);
    for (size_t column = OLD; column <= DELTA; column++) {
      pk_put(out, column == DELTA && cells[DELTA].integer > 0 ? " | +" : " | ");
      (rows->columns[OLD].type == PK_COLUMN_COUNT ? pk_put_i128
                                                  : pk_put_duration)(out, cells[column].integer);
    }
    pk_put(out, " | ");
    put_change(out, cells);
    pk_put(out, " |\n");
  }
  if (count > top)
    pk_put_format(out, "\n%zu more changed less.\n", count - top);
}

static struct pk_error *write_rows(const struct pk_diff *diff, struct pk_output *output) {
  int format = diff->format;
  size_t top = diff->top == UINT64_MAX && format == MARKDOWN ? MARKDOWN_ROWS
               : diff->top                                   ? diff->top
                                                             : SIZE_MAX;
  enum pk_column_type type = diff->new->is_time && diff->metric != PK_METRIC_CALLS
                                 ? PK_COLUMN_NANOSECONDS
                                 : PK_COLUMN_COUNT;
  struct pk_column columns[COLUMNS] = {
      {"name", "Name", PK_COLUMN_NAME},
      {"old", "Old", type},
      {"new", "New", type},
      {"delta", "Delta", type},
      {"ratio", "Change", PK_COLUMN_REAL},
      {"status", NULL, PK_COLUMN_NAME},
      {"unit", NULL, PK_COLUMN_NAME},
      {NULL, NULL, PK_COLUMN_COUNT},
  };
  PK_AUTO(pk_rows) rows = PK_ROWS(columns);
  add_rows(diff, &rows);
  if (format == MARKDOWN) {
    write_markdown(&rows, top, &output->pending);
    return NULL;
  }
  PK_AUTO(pk_buffer) change = {0};
  struct view view = {&rows, format == PK_REPORT_TABLE ? &change : NULL};
  columns[RATIO].type = view.change ? PK_COLUMN_NAME : PK_COLUMN_REAL;
  struct pk_table table = {columns, view.change ? STATUS : CHANGE_SIZE,
                           PK_MIN(pk_rows_count(&rows), top), fill_row, &view};
  return pk_table_write(&table, format, output);
}

struct pk_error *pk_diff_write(struct pk_diff diff, struct pk_output *output) {
  int color_metric = diff.metric < 0 ? PK_METRIC_TOTAL : diff.metric;
  diff.metric = diff.metric < 0 ? PK_METRIC_SELF : diff.metric;
  PK_TRY(check_comparable(&diff));
  bool is_page = diff.format == HTML || diff.format == SVG;
  pk_warn_of_estimates(diff.old->has_estimated_stacks ? diff.old : diff.new, is_page);
  if (diff.normalizes)
    scale_costs(diff.old, diff.new->total);
  if (!is_page)
    return write_rows(&diff, output);
  struct pk_page page = {diff.new, diff.old, diff.metric, color_metric};
  return (diff.format == HTML ? pk_write_html : pk_write_svg)(&page, output);
}
