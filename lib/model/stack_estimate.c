// Callers come before callees, and each vertex deals out the paths that reach it among its sites.
// Heavy paths and heavy sites meet in proportion. The light remainder is dealt out in order, by the
// north-west-corner rule, which keeps every sum exact and adds no more paths than there are sites.
#include "profkit/model/stack_estimate.h"

#include "loops.h"
#include "profkit/support/base/sort.h"

enum {
  LIGHT_FRACTION = 20000, // a path is light if it has less than the whole divided by this
  // Once there are so many paths, the light ones through a site are merged; at twice that, all.
  PATH_LIMIT = 1 << 20,
  PATHS_PER_SITE = 2,
};

// A share of the cost that reaches a vertex from one node of the tree.
struct path {
  uint64_t amount;
  uint32_t parent;
  uint32_t next; // of the same vertex, or 0
};

// Where a vertex sends cost.
struct outlet {
  uint32_t site; // PK_NO_ID for what stays, while the rest leaves on a detour
  uint32_t node; // of the site, below the heaviest path that has reached it
  uint32_t path; // that leads on from that node
  uint64_t amount;
  uint64_t remainder; // that is not dealt out in proportion
  uint64_t pending;   // from the path at hand
  struct pk_shares calls;
};

// What goes from a path to an outlet.
struct part {
  uint32_t parent;
  struct outlet *outlet;
  uint64_t amount;
};

// The work on one column.
struct estimator {
  const struct pk_cost_graph *graph;
  uint32_t column, calls_column; // the latter is PK_NO_ID in all columns but one
  uint64_t light;
  size_t path_limit;
  bool has_merged;

  PK_VECTOR(struct path) paths; // the first is unused
  uint32_t *first_paths;        // by vertex
  uint32_t *costless_parents;   // by vertex: a node that calls it, for want of any path

  struct pk_loops loops;

  // Of the vertex at hand.
  uint32_t vertex;
  uint64_t amount;
  PK_VECTOR(struct path) arrivals;
  PK_VECTOR(struct outlet) outlets;
  PK_VECTOR(struct part) parts;
};

static void estimator_cleanup(struct estimator *estimator) {
  free(estimator->paths.data);
  free(estimator->first_paths);
  free(estimator->costless_parents);
  pk_loops_cleanup(&estimator->loops);
  free(estimator->arrivals.data);
  free(estimator->outlets.data);
  free(estimator->parts.data);
}

static uint32_t add_path(struct estimator *estimator, uint32_t vertex, uint32_t parent,
                         uint64_t amount) {
  PK_PUSH(estimator->paths, (struct path){amount, parent, estimator->first_paths[vertex]});
  return estimator->first_paths[vertex] = (uint32_t)estimator->paths.size - 1;
}

static uint32_t add_site_node(const struct pk_cost_graph *graph, const struct pk_site *site,
                              uint32_t parent) {
  if (site->vertex == PK_OUTSIDE)
    return graph->vertices.data[site->callee].root_parent;
  for (uint32_t i = 0; i < site->frame_count; i++)
    parent = pk_profile_child(graph->profile, parent, graph->frames.data[site->first_frame + i]);
  return parent;
}

static void add_calls(struct estimator *estimator, uint32_t parent, uint32_t callee,
                      uint64_t calls) {
  struct pk_profile *profile = estimator->graph->profile;
  if (!calls || estimator->calls_column == PK_NO_ID)
    return;
  uint32_t entry = pk_profile_add_entry(profile, estimator->graph->vertices.data[callee].function);
  pk_profile_add(profile, pk_profile_child(profile, parent, entry), estimator->calls_column, calls);
}

static bool must_merge(const struct estimator *estimator, uint64_t amount) {
  return estimator->paths.size > estimator->path_limit * (amount < estimator->light ? 1 : 2);
}

static void send(struct estimator *estimator, uint32_t parent, struct outlet *outlet,
                 uint64_t amount) {
  const struct pk_cost_graph *graph = estimator->graph;
  if (outlet->site == PK_NO_ID) {
    add_path(estimator, estimator->vertex, parent, amount);
    return;
  }
  const struct pk_site *site = &graph->sites.data[outlet->site];
  bool merges = outlet->path && must_merge(estimator, amount);
  uint32_t node = merges ? outlet->node : add_site_node(graph, site, parent);
  if (site->callee == PK_NO_ID)
    pk_profile_add(graph->profile, node, estimator->column, amount);
  else
    add_calls(estimator, node, site->callee, pk_shares_take(&outlet->calls, amount));
  if (merges) {
    uint64_t *sum = &estimator->paths.data[outlet->path].amount;
    *sum = pk_add_capped(*sum, amount);
    estimator->has_merged = true;
    return;
  }
  // A path that ends in a self cost counts toward the limit too. It goes to PK_OUTSIDE, whose
  // paths are dropped.
  uint32_t path =
      add_path(estimator, site->callee == PK_NO_ID ? PK_OUTSIDE : site->callee, node, amount);
  if (!outlet->path) {
    outlet->path = path;
    outlet->node = node;
  }
}

// Starts to fetch what sending the part will look up, so that the cache misses of a vertex overlap.
static void plan_part(struct estimator *estimator, uint32_t parent, struct outlet *outlet,
                      uint64_t amount) {
  const struct pk_cost_graph *graph = estimator->graph;
  const struct pk_profile *profile = graph->profile;
  PK_PUSH(estimator->parts, (struct part){parent, outlet, amount});
  if (outlet->site == PK_NO_ID || parent >= profile->path_hashes.size)
    return;
  const struct pk_site *site = &graph->sites.data[outlet->site];
  uint64_t hash = profile->path_hashes.data[parent];
  for (uint32_t i = 0; i < site->frame_count; i++) {
    hash = pk_path_hash_push(hash, graph->frames.data[site->first_frame + i]);
    pk_calltree_prefetch(&profile->tree, hash);
  }
  if (site->callee != PK_NO_ID)
    pk_calltree_prefetch(&profile->tree,
                         pk_path_hash_push(hash, graph->vertices.data[site->callee].function));
}

static int compare_paths(const void *left, const void *right) {
  const struct path *a = left, *b = right;
  return a->amount != b->amount ? PK_COMPARE(b->amount, a->amount)
                                : PK_COMPARE(a->parent, b->parent);
}

static int compare_outlets(const void *left, const void *right) {
  const struct outlet *a = left, *b = right;
  return a->amount != b->amount ? PK_COMPARE(b->amount, a->amount) : PK_COMPARE(a->site, b->site);
}

static void sort_arrivals(struct estimator *estimator) {
  if (estimator->arrivals.size > 1)
    qsort(estimator->arrivals.data, estimator->arrivals.size, sizeof(struct path), compare_paths);
}

// Takes the vertex's paths, heaviest first.
static void turn_to(struct estimator *estimator, uint32_t vertex) {
  const struct pk_u64_vector *hashes = &estimator->graph->profile->path_hashes;
  estimator->vertex = vertex;
  estimator->amount = estimator->arrivals.size = estimator->outlets.size = 0;
  for (uint32_t id = estimator->first_paths[vertex]; id; id = estimator->paths.data[id].next) {
    PK_PUSH(estimator->arrivals, estimator->paths.data[id]);
    if (PK_LAST(estimator->arrivals).parent < hashes->size)
      pk_prefetch(&hashes->data[PK_LAST(estimator->arrivals).parent]);
    estimator->amount = pk_add_capped(estimator->amount, estimator->paths.data[id].amount);
  }
  estimator->first_paths[vertex] = 0;
  sort_arrivals(estimator);
}

static void add_outlet(struct estimator *estimator, uint32_t site, uint64_t amount,
                       uint64_t calls) {
  PK_PUSH(estimator->outlets,
          (struct outlet){
              .site = site, .amount = amount, .remainder = amount, .calls = {calls, amount}});
}

// Sets `pending` in the outlets that get a heavy part of the path, and gives their number.
static size_t find_heavy_parts(struct estimator *estimator, uint64_t amount) {
  size_t count = 0;
  for (; amount >= estimator->light && count < estimator->outlets.size; count++) {
    struct outlet *outlet = &estimator->outlets.data[count];
    outlet->pending = (uint64_t)((pk_u128)amount * outlet->amount / estimator->amount);
    if (outlet->pending < estimator->light)
      break;
  }
  return count;
}

// Sums that have stopped at UINT64_MAX do not balance, so no step here relies on it.
static void deal_out(struct estimator *estimator) {
  struct outlet *outlets = estimator->outlets.data;
  if (estimator->outlets.size > 1)
    qsort(outlets, estimator->outlets.size, sizeof *outlets, compare_outlets);
  PK_FOR_EACH (path, estimator->arrivals)
    for (size_t i = find_heavy_parts(estimator, path->amount); i--;)
      outlets[i].remainder -= PK_MIN(outlets[i].remainder, outlets[i].pending);

  size_t corner = 0;
  PK_FOR_EACH (path, estimator->arrivals) {
    size_t heavy = find_heavy_parts(estimator, path->amount);
    uint64_t rest = path->amount;
    for (size_t i = 0; i < heavy; i++)
      rest -= PK_MIN(rest, outlets[i].pending);
    while (rest && corner < estimator->outlets.size) {
      uint64_t part = PK_MIN(rest, outlets[corner].remainder);
      rest -= part;
      outlets[corner].remainder -= part;
      if (corner < heavy)
        outlets[corner].pending += part;
      else if (part)
        plan_part(estimator, path->parent, &outlets[corner], part);
      corner += !outlets[corner].remainder;
    }
    for (size_t i = 0; i < heavy; i++)
      plan_part(estimator, path->parent, &outlets[i], outlets[i].pending);
  }
  PK_FOR_EACH (part, estimator->parts)
    send(estimator, part->parent, part->outlet, part->amount);
  estimator->parts.size = 0;
}

static void take_detour(struct estimator *estimator, uint32_t vertex, struct pk_detour detour) {
  if (!detour.amount)
    return;
  turn_to(estimator, vertex);
  add_outlet(estimator, detour.site, detour.amount, 0);
  if (estimator->amount > detour.amount)
    add_outlet(estimator, PK_NO_ID, estimator->amount - detour.amount, 0);
  deal_out(estimator);
}

// Whether the stack has a function of which the latest loop has a first call.
static bool has_passed_loop(struct estimator *estimator, uint32_t node) {
  const struct pk_cost_graph *graph = estimator->graph;
  struct pk_loops *loops = &estimator->loops;
  uint32_t own = graph->vertices.data[estimator->vertex].function;
  for (; !pk_is_root_parent(node); node = pk_calltree_parent(&graph->profile->tree, node)) {
    uint32_t function = pk_node_function(graph->profile, node);
    loops->steps_left -= PK_MIN(loops->steps_left, loops->found.size);
    PK_FOR_EACH (arc, loops->found) {
      struct pk_vertex callee = graph->vertices.data[loops->index->calls.arcs.data[*arc].callee];
      if (callee.function == function && pk_is_first_call(callee, own))
        return true;
    }
  }
  return false;
}

// Sends the heaviest paths round the latest loop, as far as it has room.
static void go_round(struct estimator *estimator) {
  const struct pk_cost_graph *graph = estimator->graph;
  struct pk_loops *loops = &estimator->loops;
  uint64_t sent = 0;
  for (size_t id = 0, count = estimator->arrivals.size; id < count; id++) {
    struct path path = estimator->arrivals.data[id];
    uint64_t part = PK_MIN(path.amount, loops->room - sent);
    if (part < estimator->light || !loops->steps_left || has_passed_loop(estimator, path.parent))
      continue;
    if (part < path.amount)
      PK_PUSH(estimator->arrivals, (struct path){path.amount - part, path.parent});
    for (size_t i = loops->found.size; i--;)
      path.parent = add_site_node(graph, &graph->sites.data[loops->arcs[loops->found.data[i]].site],
                                  path.parent);
    estimator->arrivals.data[id] = (struct path){part, path.parent};
    sent += part;
  }
  sort_arrivals(estimator);
  loops->steps_left -= PK_MIN(loops->steps_left, estimator->arrivals.size);
  pk_loops_take(loops, sent);
}

// A call that carries no cost hangs below the heaviest path.
static void add_costless_call(struct estimator *estimator, const struct pk_site *site) {
  uint32_t parent = estimator->arrivals.size ? estimator->arrivals.data[0].parent
                                             : estimator->costless_parents[site->vertex];
  uint32_t node = add_site_node(estimator->graph, site, parent);
  add_calls(estimator, node, site->callee, site->calls);
  estimator->costless_parents[site->callee] = node;
}

static void pass_through(struct estimator *estimator, const struct pk_flows *flows, uint32_t vertex,
                         struct pk_ids sites) {
  const struct pk_cost_graph *graph = estimator->graph;
  if (flows->uncalled[vertex])
    add_path(estimator, vertex, graph->vertices.data[vertex].root_parent, flows->uncalled[vertex]);
  turn_to(estimator, vertex);
  while (pk_loops_find(&estimator->loops, vertex, estimator->amount))
    go_round(estimator);
  PK_FOR_EACH (id, sites) {
    const struct pk_site *site = &graph->sites.data[*id];
    if (flows->sites[*id] && estimator->amount)
      add_outlet(estimator, *id, flows->sites[*id], site->calls);
    else if (site->callee != PK_NO_ID && estimator->calls_column != PK_NO_ID)
      add_costless_call(estimator, site);
  }
  deal_out(estimator);
}

static uint64_t add_up_self(const struct pk_cost_graph *graph, const struct pk_flows *flows) {
  uint64_t sum = 0;
  for (size_t site = 0; site < graph->sites.size; site++)
    if (graph->sites.data[site].callee == PK_NO_ID)
      sum = pk_add_capped(sum, flows->sites[site]);
  return sum;
}

// False if stacks had to be merged.
static bool add_stacks(const struct pk_site_index *index, const struct pk_flows *flows,
                       uint32_t column, uint32_t calls_column) {
  const struct pk_cost_graph *graph = index->graph;
  uint64_t whole = add_up_self(graph, flows);
  PK_AUTO(estimator) estimator = {
      .graph = graph,
      .column = column,
      .calls_column = calls_column,
      .light = whole / LIGHT_FRACTION + 1,
      .loops = pk_loops_start(index, flows, graph->values.data[column], whole),
      .path_limit = PATH_LIMIT + PATHS_PER_SITE * graph->sites.size,
      .first_paths = PK_NEW(uint32_t, graph->vertices.size),
      .costless_parents = PK_NEW(uint32_t, graph->vertices.size),
  };
  PK_PUSH(estimator.paths, (struct path){0});
  for (size_t vertex = 0; vertex < graph->vertices.size; vertex++)
    estimator.costless_parents[vertex] = graph->vertices.data[vertex].root_parent;
  const uint32_t *starts = index->calls.components.starts;
  for (uint32_t component = index->calls.component_count; component--;) {
    for (uint32_t i = starts[component + 1] - 1; i > starts[component]; i--)
      take_detour(&estimator, flows->detour_order[i], flows->detours[flows->detour_order[i]]);
    estimator.first_paths[PK_OUTSIDE] = 0;
    for (uint32_t i = starts[component]; i < starts[component + 1]; i++)
      pass_through(&estimator, flows, flows->order[i],
                   pk_id_list(&index->vertex_sites, flows->order[i]));
  }
  return !estimator.has_merged;
}

static bool is_recursive(const struct pk_cost_graph *graph, const struct pk_site *site) {
  const struct pk_vertex *callee = &graph->vertices.data[site->callee];
  return callee->is_recursive || (site->vertex != PK_OUTSIDE &&
                                  graph->vertices.data[site->vertex].function == callee->function);
}

// Where the graph has no totals, or ones that count recursion twice, the flows stand in for them.
static void record_arcs(const struct pk_site_index *index, const struct pk_flows *flows,
                        uint32_t column, bool adds_calls) {
  const struct pk_cost_graph *graph = index->graph;
  struct pk_profile *profile = graph->profile;
  profile->has_recorded_totals = true;
  for (uint32_t id = 0; id < graph->sites.size; id++) {
    const struct pk_site *site = &graph->sites.data[id];
    if (site->callee == PK_NO_ID)
      continue;
    struct pk_recorded_arc arc = {
        .caller = site->frame_count ? graph->frames.data[site->first_frame] : PK_NO_ID,
        .callee = graph->vertices.data[site->callee].function,
        .calls = adds_calls ? site->calls : 0};
    uint32_t place = pk_profile_add_arc(profile, arc), component = index->components[site->callee];
    if (is_recursive(graph, site))
      continue;
    bool is_in_cycle = component == index->components[site->vertex];
    if (is_in_cycle && !graph->marks_recursion)
      profile->provenance.estimates |= PK_ESTIMATED_TOTALS;
    bool is_recorded = graph->has_totals && !(is_in_cycle && flows->counts_twice[component]);
    pk_profile_add_to_arc(profile, place, column,
                          is_recorded ? pk_value_at(&graph->values.data[column], id)
                                      : flows->sites[id]);
  }
  for (uint32_t vertex = PK_OUTSIDE + 1; vertex < graph->vertices.size; vertex++) {
    struct pk_recorded_arc root = {PK_NO_ID, graph->vertices.data[vertex].function};
    if (flows->uncalled[vertex])
      pk_profile_add_to_arc(profile, pk_profile_add_arc(profile, root), column,
                            flows->uncalled[vertex]);
  }
}

static bool has_call_sites(const struct pk_cost_graph *graph) {
  PK_FOR_EACH (site, graph->sites)
    if (site->callee != PK_NO_ID && site->vertex != PK_OUTSIDE)
      return true;
  return false;
}

// The column whose stacks get the calls: the default, unless another one alone is kept.
static uint32_t find_leading_column(const struct pk_cost_graph *graph, uint32_t calls_column) {
  const struct pk_profile *profile = graph->profile;
  for (uint32_t column = 0; column < profile->columns.size; column++)
    if (!profile->columns.data[profile->default_column].is_kept &&
        profile->columns.data[column].is_kept && column != calls_column)
      return column;
  return profile->default_column;
}

void pk_estimate_stacks(struct pk_cost_graph *graph) {
  struct pk_profile *profile = graph->profile;
  // A column that the input itself calls `calls` is estimated like any other.
  uint32_t known = pk_profile_find_column(profile, PK_CALLS);
  bool adds_calls =
      graph->has_calls && !(known < graph->values.size && graph->values.data[known].size);
  uint32_t calls_column = adds_calls ? pk_profile_add_calls_column(profile) : PK_NO_ID;
  uint32_t column_count = (uint32_t)profile->columns.size;
  uint32_t leading = find_leading_column(graph, calls_column);
  bool has_arcs = has_call_sites(graph);
  // No graph has the totals of the calls that are added here.
  bool shows_calls = adds_calls && profile->event && strcasecmp(profile->event, PK_CALLS) == 0;
  bool records = graph->has_totals && has_arcs && !shows_calls;
  if (has_arcs)
    profile->provenance.estimates |= PK_ESTIMATED_STACKS | (records ? 0 : PK_ESTIMATED_TOTALS);
  PK_GROW_TO(graph->values, column_count);
  PK_AUTO(pk_site_index) index = pk_site_index_build(graph);
  for (uint32_t column = 0; column < column_count; column++) {
    bool is_kept = profile->columns.data[column].is_kept, is_leading = column == leading;
    if ((!is_kept && !is_leading) || (column == calls_column && !is_leading))
      continue;
    PK_AUTO(pk_flows) flows = pk_flows_find(&index, graph->values.data[column]);
    bool is_whole = add_stacks(&index, &flows, column, is_leading ? calls_column : PK_NO_ID);
    if (!is_whole)
      pk_provenance_note(&profile->provenance,
                         "The call graph allows too many stacks, so some were merged: they do not "
                         "add up to the totals of functions.");
    if (records || (!is_whole && is_kept))
      record_arcs(&index, &flows, column, is_leading);
  }
}
