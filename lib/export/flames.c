#include "flames.h"

// Gives each node's number in `both`, for the caller to free.
static uint32_t *add_paths(struct pk_costs *both, const struct pk_costs *costs) {
  uint32_t *ids = PK_NEW(uint32_t, costs->nodes.size);
  for (uint32_t node = 0; node < costs->nodes.size; node++) {
    uint32_t parent = pk_calltree_parent(&costs->tree, node);
    ids[node] = pk_costs_child(both, parent == PK_NO_ID ? PK_NO_ID : ids[parent],
                               pk_calltree_name(&costs->tree, node));
    struct pk_cost *cost = &both->nodes.data[ids[node]].cost;
    cost->self = PK_MAX(cost->self, costs->nodes.data[node].cost.self);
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
    uint32_t node = shape->preorder.data[i], parent = pk_calltree_parent(&shape->tree, node);
    struct pk_flame *flame = &flames.data[i];
    flame->name = pk_calltree_name(&shape->tree, node);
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
  PK_AUTO(pk_costs) both = {.names = costs->names};
  PK_AUTO_FREE uint32_t *ids = baseline ? add_paths(&both, costs) : NULL;
  PK_AUTO_FREE uint32_t *old_ids = baseline ? add_paths(&both, baseline) : NULL;
  if (baseline)
    pk_costs_finish(&both);

  const struct pk_costs *shape = baseline ? &both : costs;
  PK_AUTO_FREE uint32_t *places = PK_NEW(uint32_t, shape->nodes.size);
  struct pk_flames flames = lay_out_shape(shape, places);
  for (size_t node = 0; node < costs->nodes.size; node++)
    flames.data[places[baseline ? ids[node] : node]].cost = &costs->nodes.data[node].cost;
  for (size_t node = 0; baseline && node < baseline->nodes.size; node++)
    flames.data[places[old_ids[node]]].old_cost = &baseline->nodes.data[node].cost;
  return flames;
}
