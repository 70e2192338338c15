#include "stack_order.h"

#include "profkit/support/base/sort.h"

uint32_t *pk_xray_order_stacks(const struct pk_calltree *tree, bool has_threads) {
  uint32_t count = (uint32_t)pk_calltree_size(tree);
  PK_AUTO_FREE uint32_t *spans = PK_NEW(uint32_t, count);
  PK_AUTO_VECTOR(struct pk_keyed) roots = {0};
  for (uint32_t node = count; node--;) {
    uint32_t parent = pk_calltree_parent(tree, node);
    spans[node]++;
    if (parent != PK_NO_ID)
      spans[parent] += spans[node];
    else
      PK_PUSH(roots, (struct pk_keyed){has_threads ? pk_calltree_name(tree, node) : node, node});
  }
  pk_sort_keyed(roots.data, roots.size);

  // Once a node is placed, its entry in `spans` is reused for the bound of the positions that are
  // still free for its children.
  uint32_t *walk = PK_NEW(uint32_t, count), used = 0;
  PK_FOR_EACH (root, roots) {
    uint32_t span = spans[root->value];
    walk[used] = (uint32_t)root->value;
    spans[root->value] = used + (has_threads ? 1 : span);
    used += span;
  }
  for (uint32_t node = 0; node < count; node++) {
    uint32_t parent = pk_calltree_parent(tree, node), span = spans[node];
    if (parent == PK_NO_ID)
      continue;
    bool is_outermost = has_threads && pk_calltree_parent(tree, parent) == PK_NO_ID;
    uint32_t place = is_outermost ? spans[parent] : spans[parent] - span;
    spans[parent] = is_outermost ? place + span : place;
    walk[place] = node;
    spans[node] = place + span;
  }
  return walk;
}
