#include "profkit/model/costs.h"

#include "profkit/model/callgraph.h"
#include "profkit/support/base/sort.h"

#include <ctype.h>
#include <inttypes.h>

void pk_costs_cleanup(struct pk_costs *costs) {
  pk_buffer_cleanup(&costs->measure);
  free(costs->nodes.data);
  pk_id_vector_cleanup(&costs->preorder);
  free(costs->functions.data);
  free(costs->arcs.data);
  PK_FOR_EACH (run, costs->runs)
    free(run->functions);
  free(costs->runs.data);
  free(costs->latencies);
}

// What has no run counts toward the first.
static uint32_t index_of_run(uint32_t run) { return PK_MAX(run, 1) - 1; }

static uint32_t run_of_root(const struct pk_profile *profile, uint32_t root) {
  return index_of_run(pk_profile_labels(profile, pk_calltree_root_set(&profile->tree, root)).run);
}

static void add_to_function(struct pk_function_cost *function, struct pk_cost cost) {
  pk_cost_add(&function->cost, cost);
  function->is_present = true;
}

static void add_up_totals(struct pk_costs *costs) {
  costs->total = 0;
  PK_FOR_EACH (node, costs->nodes)
    node->cost.total = node->cost.self;
  for (uint32_t node = (uint32_t)costs->nodes.size; node--;) {
    uint32_t parent = pk_calltree_parent(&costs->profile->tree, node);
    uint64_t *sum = parent == PK_NO_ID ? &costs->total : &costs->nodes.data[parent].cost.total;
    *sum = pk_add_capped(*sum, costs->nodes.data[node].cost.total);
  }
}

static void load_nodes(struct pk_costs *costs) {
  const struct pk_profile *profile = costs->profile;
  uint32_t calls_column = pk_profile_find_column(profile, PK_CALLS);
  costs->has_calls = calls_column != PK_NO_ID;
  struct pk_u64_vector calls =
      costs->has_calls ? profile->columns.data[calls_column].self : (struct pk_u64_vector){0};
  PK_RESERVE(costs->nodes, pk_calltree_size(&profile->tree));
  for (uint32_t node = 0; node < pk_calltree_size(&profile->tree); node++) {
    uint32_t parent = pk_calltree_parent(&profile->tree, node);
    costs->nodes.data[costs->nodes.size++] = (struct pk_cost_node){
        {.self = pk_value_at(&costs->column->self, node), .calls = pk_value_at(&calls, node)},
        .depth = parent == PK_NO_ID ? 0 : costs->nodes.data[parent].depth + 1};
  }
}

static int compare_siblings(uint32_t a, uint32_t b, const void *context) {
  const struct pk_costs *costs = context;
  int order = PK_COMPARE(costs->nodes.data[b].cost.total, costs->nodes.data[a].cost.total);
  if (order)
    return order;
  struct pk_location left = pk_node_location(costs->profile, a);
  struct pk_location right = pk_node_location(costs->profile, b);
  order = pk_functions_compare(left.function, right.function, costs->profile->functions);
  return order ? order : PK_COMPARE(left.line, right.line);
}

// Roots come first, and every other node after its parent.
static uint64_t parent_key(uint32_t node, const void *tree) {
  return (uint32_t)(pk_calltree_parent(tree, node) + 1);
}

static void sort_siblings(const struct pk_costs *costs, uint32_t *nodes, size_t count) {
  const struct pk_calltree *tree = &costs->profile->tree;
  pk_sort_ids_by_key(nodes, count, parent_key, tree);
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && parent_key(nodes[end], tree) == parent_key(nodes[first], tree))
      end++;
    if (end - first > 1)
      pk_sort_ids(nodes + first, end - first, compare_siblings, costs);
  }
}

// Each node takes the next free place below its parent, and reserves room for its descendants.
static void find_preorder(struct pk_costs *costs, bool sorts) {
  const struct pk_calltree *tree = &costs->profile->tree;
  uint32_t count = (uint32_t)costs->nodes.size;
  PK_AUTO_FREE uint32_t *sizes = pk_alloc_table(count, sizeof *sizes);
  PK_AUTO_FREE uint32_t *order = pk_realloc(NULL, count, sizeof *order);
  PK_AUTO_FREE uint32_t *next_places =
      pk_alloc_table(count + 1, sizeof *next_places); // by parent_key
  for (uint32_t node = count; node--;) {
    uint32_t parent = pk_calltree_parent(tree, node);
    order[node] = node;
    sizes[node]++;
    if (parent != PK_NO_ID)
      sizes[parent] += sizes[node];
  }
  if (sorts)
    sort_siblings(costs, order, count);
  PK_RESERVE(costs->preorder, count);
  costs->preorder.size = count;
  for (size_t i = 0; i < count; i++) {
    uint32_t node = order[i], *place = &next_places[parent_key(node, tree)];
    costs->preorder.data[*place] = node;
    next_places[node + 1] = *place + 1;
    *place += sizes[node];
  }
}

struct frame {
  uint32_t function, arc;
};

// A walk in preorder. A cost counts toward a total only where the function, or the arc, is not on
// the path already.
struct walk {
  PK_VECTOR(struct frame) path;
  uint32_t *times_on_path; // by function
  uint32_t *arc_times_on_path;
  // The arc of each node in preorder, if arcs come from the tree, and then of each recorded arc.
  uint32_t *arc_ids;
  size_t arcs_met;
};

static void walk_cleanup(struct walk *walk) {
  free(walk->path.data);
  free(walk->times_on_path);
  free(walk->arc_times_on_path);
  free(walk->arc_ids);
}

static uint32_t caller_of(const struct pk_profile *profile, const struct pk_recorded_arc *arc) {
  return arc->caller == PK_NO_ID ? PK_NO_ID : pk_profile_location(profile, arc->caller).function;
}

struct ends {
  uint32_t caller, callee;
};

static uint32_t caller_plus_one(size_t id, const void *ends) {
  return ((const struct ends *)ends)[id].caller + 1;
}

static uint32_t callee_of(size_t id, const void *ends) {
  return ((const struct ends *)ends)[id].callee;
}

static void list_arcs(struct pk_costs *costs, struct walk *walk, bool takes_tree) {
  const struct pk_profile *profile = costs->profile;
  PK_AUTO_VECTOR(struct ends) ends = {0};
  PK_RESERVE(ends, (takes_tree ? costs->preorder.size : 0) + profile->arcs.size);
  for (size_t i = 0; takes_tree && i < costs->preorder.size; i++) {
    uint32_t node = costs->preorder.data[i], parent = pk_calltree_parent(&profile->tree, node);
    PK_PUSH(ends, (struct ends){parent == PK_NO_ID ? PK_NO_ID : pk_node_function(profile, parent),
                                pk_node_function(profile, node)});
  }
  PK_FOR_EACH (arc, profile->arcs)
    PK_PUSH(ends, (struct ends){caller_of(profile, arc), arc->callee});
  walk->arc_ids = pk_number_pairs(ends.size, (uint32_t)costs->functions.size + 1, caller_plus_one,
                                  callee_of, ends.data);
  for (size_t i = 0; i < ends.size; i++)
    if (walk->arc_ids[i] == costs->arcs.size)
      PK_PUSH(costs->arcs, (struct pk_arc_cost){ends.data[i].caller, ends.data[i].callee});
  walk->arc_times_on_path = pk_alloc_table(costs->arcs.size, sizeof(uint32_t));
}

static uint32_t add_to_arc(struct pk_costs *costs, struct walk *walk, struct pk_cost cost,
                           uint64_t outermost) {
  uint32_t id = walk->arc_ids[walk->arcs_met++];
  struct pk_arc_cost *arc = &costs->arcs.data[id];
  if (walk->arc_times_on_path[id]++)
    cost.total = 0;
  pk_cost_add(&arc->cost, cost);
  arc->outermost = pk_add_capped(arc->outermost, outermost);
  arc->has_self = arc->has_total = true;
  arc->has_calls = costs->has_calls;
  return id;
}

static void add_up_tree(struct pk_costs *costs, struct walk *walk, bool finds_arcs) {
  struct pk_run_costs *run = NULL;
  PK_FOR_EACH (id, costs->preorder) {
    struct pk_cost_node *node = &costs->nodes.data[*id];
    for (; walk->path.size > node->depth; walk->path.size--) {
      walk->times_on_path[PK_LAST(walk->path).function]--;
      if (finds_arcs)
        walk->arc_times_on_path[PK_LAST(walk->path).arc]--;
    }
    struct frame frame = {pk_node_function(costs->profile, *id)};
    struct pk_cost outermost = node->cost;
    node->is_recursive = walk->times_on_path[frame.function]++;
    if (node->is_recursive)
      outermost.total = 0;
    add_to_function(&costs->functions.data[frame.function], outermost);
    if (!node->depth && costs->runs.size) {
      run = &costs->runs.data[run_of_root(costs->profile, *id)];
      run->total = pk_add_capped(run->total, node->cost.total);
    }
    if (run)
      add_to_function(&run->functions[frame.function], outermost);
    if (finds_arcs)
      frame.arc = add_to_arc(costs, walk, node->cost, outermost.total);
    PK_PUSH(walk->path, frame);
  }
}

// `step` is applied to the costs of all runs together, and to those of each.
static void for_each_function(struct pk_costs *costs,
                              void (*step)(struct pk_cost *cost, uint64_t whole)) {
  PK_FOR_EACH (function, costs->functions)
    step(&function->cost, costs->total);
  PK_FOR_EACH (run, costs->runs)
    for (size_t function = 0; function < costs->functions.size; function++)
      step(&run->functions[function].cost, run->total);
}

static void forget_total(struct pk_cost *cost, uint64_t whole) {
  (void)whole;
  cost->total = cost->calls = 0;
}

static void bound_total(struct pk_cost *cost, uint64_t whole) {
  cost->total = PK_MIN(PK_MAX(cost->total, cost->self), whole);
}

static void take_recorded_totals(struct pk_costs *costs) {
  const struct pk_profile *profile = costs->profile;
  for_each_function(costs, forget_total);
  for (uint32_t id = 0; id < profile->arcs.size; id++) {
    const struct pk_recorded_arc *arc = &profile->arcs.data[id];
    struct pk_cost cost = {.total = pk_value_at(&costs->column->arc_totals, id),
                           .calls = arc->calls};
    add_to_function(&costs->functions.data[arc->callee], cost);
    if (costs->runs.size)
      add_to_function(&costs->runs.data[index_of_run(arc->run)].functions[arc->callee], cost);
  }
  for_each_function(costs, bound_total);
}

static void add_recorded_arcs(struct pk_costs *costs, struct walk *walk) {
  const struct pk_profile *profile = costs->profile;
  for (uint32_t id = 0; id < profile->arcs.size; id++) {
    const struct pk_recorded_arc *recorded = &profile->arcs.data[id];
    struct pk_arc_cost *arc = &costs->arcs.data[walk->arc_ids[walk->arcs_met++]];
    uint64_t total = pk_value_at(&costs->column->arc_totals, id);
    pk_cost_add(&arc->cost, (struct pk_cost){.total = total, .calls = recorded->calls});
    arc->outermost = pk_add_capped(arc->outermost, total);
    arc->has_total |= profile->has_recorded_totals;
    arc->has_calls = true;
  }
}

void pk_costs_add_up_column(struct pk_costs *costs, const struct pk_profile *profile,
                            uint32_t column, unsigned parts) {
  costs->profile = profile;
  costs->column = &profile->columns.data[column];
  costs->title = pk_provenance_title(&profile->provenance);
  costs->is_time = costs->column->unit == PK_UNIT_NANOSECONDS;
  pk_put_measure(&costs->measure, costs->column);
  load_nodes(costs);
  add_up_totals(costs);
  find_preorder(costs, parts & PK_COSTS_IN_ORDER);

  size_t function_count = profile->functions->size;
  PK_GROW_TO(costs->functions, function_count);
  costs->functions.size = function_count;
  while (parts & PK_COSTS_RUNS && costs->runs.size < pk_profile_run_count(profile))
    PK_PUSH(costs->runs,
            (struct pk_run_costs){.functions = PK_NEW(struct pk_function_cost, function_count)});
  PK_AUTO(walk) walk = {.times_on_path = pk_alloc_table(function_count, sizeof(uint32_t))};
  if (parts & PK_COSTS_ARCS)
    list_arcs(costs, &walk, !profile->has_recorded_totals);
  add_up_tree(costs, &walk, parts & PK_COSTS_ARCS && !profile->has_recorded_totals);
  if (profile->has_recorded_totals)
    take_recorded_totals(costs);
  if (parts & PK_COSTS_ARCS)
    add_recorded_arcs(costs, &walk);
}

// By node: the place in `latencies` of the first function of its run.
static uint32_t *find_run_offsets(const struct pk_costs *costs) {
  uint32_t *offsets = PK_NEW(uint32_t, costs->nodes.size);
  for (uint32_t node = 0; node < costs->nodes.size; node++) {
    uint32_t parent = pk_calltree_parent(&costs->profile->tree, node);
    offsets[node] = parent == PK_NO_ID
                        ? run_of_root(costs->profile, node) * (uint32_t)costs->functions.size
                        : offsets[parent];
  }
  return offsets;
}

// Calls that a filter has dropped are gathered in one more group.
static struct pk_error *find_latencies(struct pk_costs *costs, unsigned threads) {
  const struct pk_profile *profile = costs->profile;
  size_t count = profile->durations.by_key.size;
  uint32_t dropped = pk_profile_run_count(profile) * (uint32_t)costs->functions.size;
  PK_AUTO_FREE uint32_t *offsets = find_run_offsets(costs);
  PK_AUTO_FREE uint32_t *groups = PK_NEW(uint32_t, count);
  for (uint32_t key = 0; key < count; key++) {
    uint32_t node = pk_duration_node(profile, key);
    groups[key] = node == PK_NO_ID ? dropped : offsets[node] + pk_node_function(profile, node);
  }
  costs->latencies = PK_NEW(struct pk_latency, dropped + 1);
  return pk_latencies_summarize(&profile->durations, groups, threads, costs->latencies);
}

// Percentiles cannot be joined, so a function with clones gets the greatest of theirs.
static void take_saved_latencies(struct pk_costs *costs) {
  size_t count = costs->functions.size;
  costs->latencies = PK_NEW(struct pk_latency, pk_profile_run_count(costs->profile) * count);
  PK_FOR_EACH (saved, costs->profile->saved_latencies) {
    struct pk_latency *sum = &costs->latencies[index_of_run(saved->run) * count + saved->function];
    sum->min = sum->calls ? PK_MIN(sum->min, saved->latency.min) : saved->latency.min;
    sum->max = PK_MAX(sum->max, saved->latency.max);
    sum->calls = pk_add_capped(sum->calls, saved->latency.calls);
    for (size_t i = 0; i < PK_PERCENTILES; i++)
      sum->percentiles[i] = PK_MAX(sum->percentiles[i], saved->latency.percentiles[i]);
  }
}

struct pk_error *pk_costs_add_up(struct pk_costs *costs, const struct pk_profile *profile,
                                 unsigned parts, unsigned threads) {
  uint32_t column;
  PK_TRY(pk_profile_chosen_column(profile, &column));
  pk_costs_add_up_column(costs, profile, column, parts);
  if (profile->durations.by_key.size)
    return find_latencies(costs, threads);
  if (profile->saved_latencies.size)
    take_saved_latencies(costs);
  return NULL;
}

static void scale_amount(uint64_t *amount, uint64_t from, uint64_t to) {
  pk_u128 scaled = pk_divide_rounded((pk_u128)*amount * to, from);
  *amount = (uint64_t)PK_MIN(scaled, UINT64_MAX);
}

static void scale_cost(struct pk_cost *cost, uint64_t from, uint64_t to) {
  scale_amount(&cost->self, from, to);
  scale_amount(&cost->total, from, to);
  scale_amount(&cost->calls, from, to);
}

static void scale_costs(struct pk_costs *costs, uint64_t from, uint64_t total) {
  PK_FOR_EACH (node, costs->nodes)
    scale_cost(&node->cost, from, total);
  PK_FOR_EACH (function, costs->functions)
    scale_cost(&function->cost, from, total);
  PK_FOR_EACH (arc, costs->arcs) {
    scale_cost(&arc->cost, from, total);
    scale_amount(&arc->outermost, from, total);
  }
  add_up_totals(costs);
}

void pk_costs_scale(struct pk_costs *costs, uint64_t total) {
  if (costs->total)
    scale_costs(costs, costs->total, total);
}

void pk_costs_average(struct pk_costs *costs) {
  uint64_t runs = costs->profile->provenance.run_count, total = costs->total;
  if (runs < 2)
    return;
  scale_costs(costs, runs, 1);
  costs->total = (uint64_t)pk_divide_rounded(total, runs);
  costs->is_average = true;
}

const char *pk_costs_unit(const struct pk_costs *costs) {
  return costs->is_time                         ? "ns"
         : costs->column->unit == PK_UNIT_BYTES ? "bytes"
                                                : costs->column->name;
}

void pk_put_costs_heading(struct pk_buffer *out, const struct pk_costs *costs) {
  size_t start = out->size;
  uint64_t threads = costs->profile->provenance.thread_count;
  uint64_t runs = costs->profile->provenance.run_count;
  pk_put_format(out, "%s in %s", costs->measure.data, costs->title);
  out->data[start] = (char)toupper((unsigned char)out->data[start]);
  if (runs > 1)
    pk_put_format(out, ", %s over %" PRIu64 " runs", costs->is_average ? "averaged" : "added",
                  runs);
  else if (threads > 1)
    pk_put_format(out, ", added over %s%" PRIu64 " threads",
                  costs->profile->details & PK_RECOUNT_THREADS ? "at most " : "", threads);
}
