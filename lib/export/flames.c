#include "flames.h"

// Gives each node's number in `both`, for the caller to free. Each run has nodes of its own, so
// several may share one.
static uint32_t *add_paths(struct pk_profile *both, const struct pk_costs *costs) {
  uint32_t *ids = PK_NEW(uint32_t, costs->nodes.size);
  PK_AUTO(pk_u64_vector) own = {0};
  struct pk_u64_vector *widths = &both->columns.data[0].self;
  for (uint32_t node = 0; node < costs->nodes.size; node++) {
    uint32_t parent = pk_calltree_parent(&costs->profile->tree, node);
    uint32_t id = ids[node] = pk_profile_child(both, parent == PK_NO_ID ? PK_NO_ID : ids[parent],
                                               pk_node_function(costs->profile, node));
    PK_GROW_TO(own, id);
    PK_GROW_TO(*widths, id);
    own.data[id] = pk_add_capped(own.data[id], costs->nodes.data[node].cost.self);
    widths->data[id] = PK_MAX(widths->data[id], own.data[id]);
  }
  return ids;
}

// Sets all but the costs, and `places` to each node's index among the flames.
static struct pk_flames lay_out_shape(const struct pk_costs *shape, uint32_t *places) {
  uint32_t count = (uint32_t)shape->nodes.size;
  struct pk_flames flames = {PK_NEW(struct pk_flame, count), count, 0};
  for (uint32_t i = 0; i < count; i++)
    places[shape->preorder.data[i]] = i;
  for (uint32_t i = count; i--;) {
    uint32_t node = shape->preorder.data[i],
             parent = pk_calltree_parent(&shape->profile->tree, node);
    struct pk_flame *flame = &flames.data[i];
    flame->name = pk_node_function(shape->profile, node);
    flame->depth = shape->nodes.data[node].depth;
    flame->end = PK_MAX(flame->end, i + 1);
    flame->width += (double)shape->nodes.data[node].cost.self;
    if (parent == PK_NO_ID) {
      flames.width += flame->width;
    } else {
      struct pk_flame *outer = &flames.data[places[parent]];
      outer->width += flame->width;
      outer->end = PK_MAX(outer->end, flame->end);
    }
  }
  return flames;
}

struct pk_flames pk_flames_lay_out(const struct pk_costs *costs, const struct pk_costs *baseline) {
  PK_AUTO(pk_profile) both = {costs->profile->functions};
  PK_AUTO(pk_costs) widths = {0};
  PK_PUSH(both.columns, (struct pk_value_column){.name = "width", .is_kept = true});
  PK_AUTO_FREE uint32_t *ids = baseline ? add_paths(&both, costs) : NULL;
  PK_AUTO_FREE uint32_t *old_ids = baseline ? add_paths(&both, baseline) : NULL;
  if (baseline)
    pk_costs_add_up_column(&widths, &both, 0, PK_COSTS_IN_ORDER);

  const struct pk_costs *shape = baseline ? &widths : costs;
  PK_AUTO_FREE uint32_t *places = PK_NEW(uint32_t, shape->nodes.size);
  struct pk_flames flames = lay_out_shape(shape, places);
  if (!baseline) {
    for (size_t node = 0; node < costs->nodes.size; node++)
      flames.data[places[node]].cost = &costs->nodes.data[node].cost;
    return flames;
  }
  flames.sums = PK_NEW(struct pk_cost, 2 * flames.size);
  for (size_t node = 0; node < costs->nodes.size; node++) {
    size_t place = places[ids[node]];
    flames.data[place].cost = &flames.sums[2 * place];
    pk_cost_add(&flames.sums[2 * place], costs->nodes.data[node].cost);
  }
  for (size_t node = 0; node < baseline->nodes.size; node++) {
    size_t place = places[old_ids[node]];
    flames.data[place].old_cost = &flames.sums[2 * place + 1];
    pk_cost_add(&flames.sums[2 * place + 1], baseline->nodes.data[node].cost);
  }
  return flames;
}
