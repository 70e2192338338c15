// Costs by source line. A line's total is its own cost and that of the calls that it makes.
#include "lists.h"

struct line_costs {
  const struct pk_costs *costs;
  struct pk_idmap places, ids;
  struct pk_remap by_location;
  struct pk_rows rows;
};

static void line_costs_cleanup(struct line_costs *lines) {
  pk_idmap_cleanup(&lines->places);
  pk_idmap_cleanup(&lines->ids);
  pk_remap_cleanup(&lines->by_location);
}

// A function's line has one row, whether it was inlined or not.
static uint32_t find_line(struct line_costs *lines, uint32_t location_id) {
  uint32_t id = pk_remap_get(&lines->by_location, location_id);
  if (id != PK_NO_ID)
    return id;
  const struct pk_profile *profile = lines->costs->profile;
  struct pk_location location = pk_profile_location(profile, location_id);
  uint32_t file = pk_location_file(profile, location);
  uint32_t place = pk_idmap_intern(&lines->places, pk_pair(file, location.line));
  id = pk_idmap_intern(&lines->ids, pk_pair(location.function, place));
  if (id == lines->rows.size)
    PK_PUSH(lines->rows,
            (struct pk_row){.function = location.function, .file = file, .line = location.line});
  return pk_remap_set(&lines->by_location, location_id, id);
}

// A line that is on the path already adds nothing to its total.
static void add_up_tree(struct line_costs *lines) {
  const struct pk_costs *costs = lines->costs;
  PK_AUTO(pk_id_vector) path = {0};
  PK_AUTO(pk_id_vector) times_on_path = {0};
  PK_FOR_EACH (id, costs->preorder) {
    const struct pk_cost_node *node = &costs->nodes.data[*id];
    for (; path.size > node->depth; path.size--)
      times_on_path.data[PK_LAST(path)]--;
    uint32_t line = find_line(lines, pk_calltree_name(&costs->profile->tree, *id));
    struct pk_cost *cost = &lines->rows.data[line].cost;
    cost->self = pk_add_capped(cost->self, node->cost.self);
    PK_GROW_TO(times_on_path, line);
    if (!times_on_path.data[line]++)
      cost->total = pk_add_capped(cost->total, node->cost.total);
    PK_PUSH(path, line);
  }
}

// Where calls lead back to their function, their totals hold its own lines again.
static void take_recorded_totals(struct line_costs *lines) {
  const struct pk_costs *costs = lines->costs;
  const struct pk_profile *profile = costs->profile;
  PK_FOR_EACH (row, lines->rows)
    row->cost.total = row->cost.self;
  for (uint32_t arc = 0; arc < profile->arcs.size; arc++) {
    if (profile->arcs.data[arc].caller == PK_NO_ID)
      continue;
    uint32_t line = find_line(lines, profile->arcs.data[arc].caller);
    struct pk_row *row = &lines->rows.data[line];
    uint64_t total = pk_add_capped(row->cost.total, pk_value_at(&costs->column->arc_totals, arc));
    row->cost.total = PK_MIN(total, pk_costs_function(costs, row->function).cost.total);
  }
}

struct pk_rows pk_add_up_lines(const struct pk_costs *costs) {
  PK_AUTO(line_costs) lines = {costs};
  add_up_tree(&lines);
  if (costs->profile->has_recorded_totals)
    take_recorded_totals(&lines);
  size_t count = 0;
  PK_FOR_EACH (line, lines.rows) {
    struct pk_row row = pk_cost_row(costs, line->function, line->cost);
    row.file = line->file;
    row.line = line->line;
    row.unknown = PK_CALLS_FIGURE;
    if (row.cost.total)
      lines.rows.data[count++] = row;
  }
  lines.rows.size = count;
  return lines.rows;
}

void pk_list_lines(struct pk_report *report) {
  PK_AUTO(pk_rows) lines = pk_add_up_lines(report->costs);
  PK_FOR_EACH (line, lines)
    if (pk_focus_picks(report->focus, line->function))
      pk_report_offer(report, *line);
  pk_report_sort(report);
}
