#include "stack_changes.h"

#include <math.h>

static void add_side(struct pk_stack_changes *stacks, const struct pk_side *side, double sign) {
  PK_FOR_EACH (costs, *side) {
    const struct pk_profile *profile = costs->profile;
    uint32_t *callers = PK_NEW(uint32_t, costs->nodes.size);
    for (uint32_t node = 0; node < costs->nodes.size; node++) {
      uint32_t parent = pk_calltree_parent(&profile->tree, node);
      uint32_t function = pk_node_function(profile, node);
      bool is_recursive = parent != PK_NO_ID && pk_node_function(profile, parent) == function;
      callers[node] = is_recursive ? callers[parent] : parent;
      PK_PUSH(stacks->nodes,
              (struct pk_keyed){function, pk_pair((uint32_t)stacks->inputs.size, node)});
    }
    PK_PUSH(stacks->inputs,
            (struct pk_stack_input){costs, sign / (double)side->run_count, callers});
  }
}

void pk_stack_changes_fill(struct pk_stack_changes *stacks, const struct pk_side *old,
                           const struct pk_side *new) {
  if (stacks->inputs.size)
    return;
  add_side(stacks, old, -1);
  add_side(stacks, new, 1);
  pk_sort_keyed(stacks->nodes.data, stacks->nodes.size);
}

void pk_stack_changes_cleanup(struct pk_stack_changes *stacks) {
  PK_FOR_EACH (input, stacks->inputs)
    free(input->callers);
  free(stacks->inputs.data);
  free(stacks->nodes.data);
}

// A stack that ends in the path so far.
struct trail {
  const struct pk_stack_input *input;
  uint32_t next; // the node of the caller that comes next, or PK_NO_ID
  double change;
};

PK_DEFINE_VECTOR(trails, struct trail)

static uint32_t next_function(const struct trail *trail) {
  return trail->next == PK_NO_ID ? PK_NO_ID
                                 : pk_node_function(trail->input->costs->profile, trail->next);
}

// The total of a recursive call is a part of the outer call's.
static uint64_t weigh_node(struct pk_cost_node node, int metric) {
  struct pk_cost cost = node.cost;
  if (metric == PK_METRIC_CALLS)
    return cost.calls;
  if (metric == PK_METRIC_SELF || metric == PK_METRIC_SHARE)
    return cost.self;
  return node.is_recursive ? 0 : cost.total;
}

static struct trails start_trails(const struct pk_stack_changes *stacks,
                                  const struct pk_verdict *verdict) {
  struct trails trails = {0};
  const struct pk_keyed *nodes = stacks->nodes.data;
  for (size_t at = pk_count_keys_up_to(nodes, stacks->nodes.size, verdict->function);
       at && nodes[at - 1].key == verdict->function; at--) {
    const struct pk_stack_input *input = &stacks->inputs.data[nodes[at - 1].value >> 32];
    uint32_t node = (uint32_t)nodes[at - 1].value;
    if (input->weight > 0 || !isnan(verdict->baseline))
      PK_PUSH(trails,
              (struct trail){input, input->callers[node],
                             input->weight * (double)weigh_node(input->costs->nodes.data[node],
                                                                verdict->metric)});
  }
  return trails;
}

struct caller {
  double change;
  bool is_in_old, is_in_new;
};

// PK_NO_ID if the stacks that rose most begin here.
static uint32_t choose_caller(const struct trails *trails) {
  PK_AUTO(pk_idmap) functions = {0};
  PK_AUTO_VECTOR(struct caller) callers = {0};
  PK_FOR_EACH (trail, *trails) {
    uint32_t id = pk_idmap_intern(&functions, next_function(trail));
    PK_GROW_TO(callers, id);
    callers.data[id].change += trail->change;
    callers.data[id].is_in_old |= trail->input->weight < 0;
    callers.data[id].is_in_new |= trail->input->weight > 0;
  }
  // A new caller may be one that is gone, under another name.
  double gone = 0;
  PK_FOR_EACH (caller, callers)
    gone += caller->is_in_new ? 0 : caller->change;
  PK_FOR_EACH (caller, callers)
    caller->change += caller->is_in_old ? 0 : gone;
  const struct caller *best = NULL;
  PK_FOR_EACH (caller, callers)
    if (caller->is_in_new && (!best || caller->change >= best->change))
      best = caller;
  return best ? (uint32_t)functions.keys.data[best - callers.data] : PK_NO_ID;
}

void pk_find_rising_stack(const struct pk_stack_changes *stacks, const struct pk_verdict *verdict,
                          size_t limit, struct pk_id_vector *path) {
  PK_AUTO(trails) trails = start_trails(stacks, verdict);
  PK_PUSH(*path, verdict->function);
  for (uint32_t caller; path->size < limit && (caller = choose_caller(&trails)) != PK_NO_ID;) {
    PK_PUSH(*path, caller);
    size_t kept = 0;
    PK_FOR_EACH (trail, trails)
      if (next_function(trail) == caller)
        trails.data[kept++] =
            (struct trail){trail->input, trail->input->callers[trail->next], trail->change};
    trails.size = kept;
  }
}
