#include "profkit/analysis/views.h"

#include "profkit/support/base/number.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/table/table.h"

const char *const pk_view_names[] = {"top", "tree", "callers", NULL};

enum { INDENT_LIMIT = 40 };

struct line {
  uint32_t name, caller, depth;
  struct pk_cost cost;
};

struct view {
  const struct pk_costs *costs;
  enum pk_view kind;
  bool is_for_people;
  PK_VECTOR(struct line) lines;
  uint32_t *order;
  struct pk_buffer *indented;
};

static int compare_names(const struct pk_costs *costs, uint32_t a, uint32_t b) {
  if (a == PK_NO_ID || b == PK_NO_ID)
    return PK_COMPARE(a, b);
  return pk_functions_compare(a, b, costs->profile->functions);
}

// Functions go by self cost, and the callers of each by the total that they cause.
static int compare_lines(uint32_t a, uint32_t b, const void *context) {
  const struct view *view = context;
  const struct line *left = &view->lines.data[a], *right = &view->lines.data[b];
  if (view->kind == PK_VIEW_TREE)
    return 0;
  struct pk_cost first = pk_costs_function(view->costs, left->name).cost;
  struct pk_cost second = pk_costs_function(view->costs, right->name).cost;
  int order = PK_COMPARE(second.self, first.self);
  order = order ? order : PK_COMPARE(second.total, first.total);
  order = order ? order : compare_names(view->costs, left->name, right->name);
  order = order ? order : PK_COMPARE(right->cost.total, left->cost.total);
  return order ? order : compare_names(view->costs, left->caller, right->caller);
}

static void list_functions(struct view *view) {
  for (uint32_t name = 0; name < view->costs->functions.size; name++)
    if (view->costs->functions.data[name].is_present)
      PK_PUSH(view->lines,
              (struct line){name, PK_NO_ID, 0, view->costs->functions.data[name].cost});
}

static void list_nodes(struct view *view) {
  const struct pk_costs *costs = view->costs;
  PK_FOR_EACH (id, costs->preorder) {
    uint32_t parent = pk_calltree_parent(&costs->profile->tree, *id);
    PK_PUSH(view->lines,
            (struct line){pk_node_function(costs->profile, *id),
                          parent == PK_NO_ID ? PK_NO_ID : pk_node_function(costs->profile, parent),
                          costs->nodes.data[*id].depth, costs->nodes.data[*id].cost});
  }
}

// What ran without a caller has a line too.
static void list_arcs(struct view *view) {
  PK_FOR_EACH (arc, view->costs->arcs)
    PK_PUSH(view->lines, (struct line){arc->callee, arc->caller, 0, arc->cost});
}

static struct pk_cell name_cell(const struct view *view, const struct line *line) {
  struct pk_str name = pk_costs_label(view->costs, line->name);
  if (!view->is_for_people || !line->depth)
    return pk_name_cell(name);
  view->indented->size = 0;
  pk_put_repeated(view->indented, ' ', PK_MIN(line->depth, INDENT_LIMIT));
  if (line->depth > INDENT_LIMIT)
    pk_put_format(view->indented, "[%u] ", line->depth);
  pk_put_str(view->indented, name);
  return pk_name_cell(pk_buffer_str(view->indented));
}

static bool has_caller_column(const struct view *view) {
  return view->kind == PK_VIEW_CALLERS || (view->kind == PK_VIEW_TREE && !view->is_for_people);
}

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct view *view = context;
  const struct pk_costs *costs = view->costs;
  const struct line *line = &view->lines.data[view->order[row]];
  *cells++ = name_cell(view, line);
  if (has_caller_column(view))
    *cells++ = line->caller == PK_NO_ID ? (struct pk_cell){.is_missing = true}
                                        : pk_name_cell(pk_costs_label(costs, line->caller));
  *cells++ = pk_number_cell(line->cost.self);
  *cells++ = pk_percent_cell(line->cost.self, costs->total);
  *cells++ = pk_number_cell(line->cost.total);
  *cells++ = pk_percent_cell(line->cost.total, costs->total);
  if (costs->has_calls || !view->is_for_people)
    *cells++ = pk_cell_if(costs->has_calls, pk_number_cell(line->cost.calls));
  if (view->is_for_people)
    return;
  *cells++ = pk_name_cell(pk_str_of(pk_costs_unit(costs)));
  if (view->kind == PK_VIEW_TREE)
    *cells = pk_number_cell(line->depth);
}

struct pk_error *pk_write_view(const struct pk_costs *costs, int kind, size_t top, int format,
                               struct pk_output *output) {
  PK_AUTO(pk_buffer) indented = {0};
  struct view view = {costs, (enum pk_view)kind, pk_is_for_people(format), .indented = &indented};
  (kind == PK_VIEW_TOP ? list_functions : kind == PK_VIEW_TREE ? list_nodes : list_arcs)(&view);
  view.order = pk_sorted_ids(view.lines.size, compare_lines, &view);

  enum pk_column_type type = costs->is_time ? PK_COLUMN_NANOSECONDS : PK_COLUMN_COUNT;
  const struct {
    struct pk_column column;
    bool is_shown;
  } offered[] = {
      {{"name", "Name", PK_COLUMN_NAME}, true},
      {{"caller", "Caller", PK_COLUMN_NAME}, has_caller_column(&view)},
      {{"self", "Self", type}, true},
      {{"share", "Share", PK_COLUMN_PERCENT}, true},
      {{"total", "Total", type}, true},
      {{"total_share", "Share", PK_COLUMN_PERCENT}, true},
      {{"calls", "Calls", PK_COLUMN_COUNT}, costs->has_calls || !view.is_for_people},
      {{"unit", NULL, PK_COLUMN_NAME}, !view.is_for_people},
      {{"depth", NULL, PK_COLUMN_COUNT}, !view.is_for_people && kind == PK_VIEW_TREE},
  };
  struct pk_column columns[PK_COUNT(offered)];
  struct pk_table table = {columns, 0, PK_MIN(view.lines.size, top), fill_row, &view};
  for (size_t i = 0; i < PK_COUNT(offered); i++)
    if (offered[i].is_shown)
      columns[table.column_count++] = offered[i].column;
  struct pk_error *error = pk_table_write(&table, format, output);
  free(view.lines.data);
  free(view.order);
  return error;
}
