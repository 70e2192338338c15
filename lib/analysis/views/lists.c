// The rows of functions, call paths, callers, threads and single calls.
#include "lists.h"

// This saves making the rows that --top would drop.
static bool may_be_shown(const struct pk_report *report, uint32_t function) {
  return pk_leading_figure(report, &report->costs->functions.data[function].cost) >=
             report->least &&
         pk_focus_picks(report->focus, function);
}

void pk_list_functions(struct pk_report *report) {
  const struct pk_costs *costs = report->costs;
  for (uint32_t function = 0; function < costs->functions.size; function++)
    if (costs->functions.data[function].is_present && may_be_shown(report, function))
      pk_report_offer(report, pk_function_row(costs, function));
  pk_report_sort(report);
}

// A part of a function's cost is an estimate if the whole is, or if the split is one.
static struct pk_row partial_row(const struct pk_costs *costs, uint32_t function,
                                 struct pk_cost part, unsigned estimated_splits) {
  struct pk_row row = pk_function_row(costs, function);
  for (int metric = PK_METRIC_SELF; metric <= PK_METRIC_CALLS; metric++)
    if (pk_metric_value(metric, part) != pk_metric_value(metric, row.cost))
      row.estimated |= (uint8_t)(estimated_splits & 1U << metric);
  row.cost = part;
  return row;
}

static struct pk_row path_row(const struct pk_costs *costs, uint32_t node) {
  const struct pk_profile *profile = costs->profile;
  unsigned estimated_splits = pk_costs_estimates(costs) & PK_ESTIMATED_STACKS ? ~0U : 0;
  struct pk_row row = partial_row(costs, pk_node_function(profile, node),
                                  costs->nodes.data[node].cost, estimated_splits);
  uint32_t parent = pk_calltree_parent(&profile->tree, node);
  row.caller = parent == PK_NO_ID ? PK_NO_ID : pk_node_function(profile, parent);
  row.depth = costs->nodes.data[node].depth;
  return row;
}

static int compare_paths(uint32_t a, uint32_t b, const void *context) {
  const struct pk_report *report = context;
  struct pk_row left = path_row(report->costs, a), right = path_row(report->costs, b);
  return pk_compare_rows(report->costs, report->sort, &left, &right);
}

// The nodes in preorder, with siblings in the order of the report's key.
static struct pk_id_vector sort_paths(const struct pk_report *report) {
  const struct pk_calltree *tree = &report->costs->profile->tree;
  size_t count = pk_calltree_size(tree);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_paths, report);
  PK_AUTO(pk_remap) last_children = {0};
  PK_AUTO(pk_remap) earlier_siblings = {0};
  PK_AUTO(pk_id_vector) pending = {0};
  for (size_t i = 0; i < count; i++) {
    uint32_t parent = pk_calltree_parent(tree, order[i]);
    if (parent != PK_NO_ID) {
      pk_remap_set(&earlier_siblings, order[i], pk_remap_get(&last_children, parent));
      pk_remap_set(&last_children, parent, order[i]);
    }
    if (pk_calltree_parent(tree, order[count - 1 - i]) == PK_NO_ID)
      PK_PUSH(pending, order[count - 1 - i]);
  }
  struct pk_id_vector preorder = {0};
  while (pending.size) {
    uint32_t node = pending.data[--pending.size];
    PK_PUSH(preorder, node);
    for (uint32_t child = pk_remap_get(&last_children, node); child != PK_NO_ID;
         child = pk_remap_get(&earlier_siblings, child))
      PK_PUSH(pending, child);
  }
  return preorder;
}

// Where a function has several estimated paths, even one that got the whole of a figure is a guess.
static struct pk_row mark_guesses(struct pk_row row, const struct pk_u64_vector *path_counts) {
  for (int metric = PK_METRIC_SELF; metric <= PK_METRIC_CALLS; metric++)
    if (pk_value_at(path_counts, row.function) > 1 && pk_metric_value(metric, row.cost))
      row.estimated |= (uint8_t)(1U << metric);
  return row;
}

void pk_list_paths(struct pk_report *report) {
  const struct pk_costs *costs = report->costs;
  PK_AUTO(pk_u64_vector) path_counts = {0}; // by function
  if (pk_costs_estimates(costs) & PK_ESTIMATED_STACKS)
    for (uint32_t node = 0; node < costs->nodes.size; node++)
      pk_add_value_at(&path_counts, pk_node_function(costs->profile, node), 1);
  bool is_in_order = report->sort == PK_SORT_TOTAL;
  PK_AUTO(pk_id_vector) sorted = is_in_order ? (struct pk_id_vector){0} : sort_paths(report);
  const struct pk_id_vector *preorder = is_in_order ? &costs->preorder : &sorted;
  for (size_t i = 0; i < preorder->size && report->rows.size < report->limit; i++) {
    uint32_t node = preorder->data[i];
    if (costs->nodes.data[node].depth < report->options->depth &&
        pk_focus_picks(report->focus, pk_node_function(costs->profile, node)))
      PK_PUSH(report->rows, mark_guesses(path_row(costs, node), &path_counts));
  }
}

// What ran without a caller has a row too.
void pk_list_callers(struct pk_report *report) {
  const struct pk_costs *costs = report->costs;
  unsigned estimated_splits =
      pk_costs_estimates(costs) & PK_ESTIMATED_TOTALS ? PK_SELF_FIGURE | PK_TOTAL_FIGURE : 0;
  PK_FOR_EACH (arc, costs->arcs) {
    if (!may_be_shown(report, arc->callee))
      continue;
    struct pk_row row = partial_row(costs, arc->callee, arc->cost, estimated_splits);
    row.caller = arc->caller;
    row.unknown = (arc->has_self ? 0 : PK_SELF_FIGURE) | (arc->has_total ? 0 : PK_TOTAL_FIGURE) |
                  (arc->has_calls ? 0 : PK_CALLS_FIGURE);
    pk_report_offer(report, row);
  }
  pk_report_sort(report);
}

// --function picks the threads that ran such a function.
void pk_list_threads(struct pk_report *report) {
  const struct pk_costs *costs = report->costs;
  const struct pk_profile *profile = costs->profile;
  PK_AUTO(pk_u64_vector) totals = {0}; // by root set
  PK_AUTO_VECTOR(bool) is_picked = {0};
  uint32_t root_set = 0;
  PK_FOR_EACH (node, costs->preorder) {
    if (!costs->nodes.data[*node].depth) {
      root_set = pk_calltree_root_set(&profile->tree, *node);
      pk_add_value_at(&totals, root_set, costs->nodes.data[*node].cost.total);
    }
    PK_GROW_TO(is_picked, root_set);
    is_picked.data[root_set] |= pk_focus_picks(report->focus, pk_node_function(profile, *node));
  }
  for (root_set = 0; root_set < is_picked.size; root_set++) {
    struct pk_labels labels = pk_profile_labels(profile, root_set);
    if (is_picked.data[root_set])
      pk_report_offer(report, (struct pk_row){.function = PK_NO_ID,
                                              .root_set = root_set,
                                              .cost.total = pk_value_at(&totals, root_set),
                                              .thread = labels.thread,
                                              .has_thread = labels.has_thread});
  }
  pk_report_sort(report);
}

// The profile has kept only calls that --function picks.
void pk_list_slowest(struct pk_report *report) {
  const struct pk_profile *profile = report->costs->profile;
  PK_FOR_EACH (call, profile->slowest.calls)
    pk_report_offer(report, (struct pk_row){.function = call->function,
                                            .file = profile->functions->data[call->function].file,
                                            .cost.total = call->duration,
                                            .start = call->start,
                                            .thread = call->thread,
                                            .has_thread = call->has_thread});
  pk_report_sort(report);
}
