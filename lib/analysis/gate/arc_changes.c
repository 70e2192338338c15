#include "arc_changes.h"

static void add_side(struct pk_arc_changes *arcs, struct pk_idmap *ids, const struct pk_side *side,
                     bool is_old) {
  double runs = (double)side->run_count;
  PK_FOR_EACH (input, *side) {
    PK_AUTO(pk_costs) costs = {0};
    uint32_t column = (uint32_t)(input->column - input->profile->columns.data);
    pk_costs_add_up_column(&costs, input->profile, column, PK_COSTS_ARCS);
    PK_FOR_EACH (arc, costs.arcs) {
      uint32_t id = pk_idmap_intern(ids, pk_pair(arc->callee, arc->caller));
      if (id == arcs->size)
        PK_PUSH(*arcs, (struct pk_arc_change){.caller = arc->caller, .callee = arc->callee});
      struct pk_arc_change *change = &arcs->data[id];
      struct pk_arc_average *average = is_old ? &change->old : &change->new;
      average->total += (double)arc->cost.total / runs;
      average->outermost += (double)arc->outermost / runs;
      average->calls += (double)arc->cost.calls / runs;
      average->is_present = true;
      change->has_total |= arc->has_total;
      change->has_calls |= arc->has_calls && arc->cost.calls;
    }
  }
}

static int compare_arcs(const void *a, const void *b) {
  const struct pk_arc_change *left = a, *right = b;
  return PK_COMPARE(pk_pair(left->callee, left->caller), pk_pair(right->callee, right->caller));
}

void pk_arc_changes_fill(struct pk_arc_changes *arcs, const struct pk_side *old,
                         const struct pk_side *new) {
  if (arcs->starts)
    return;
  PK_AUTO(pk_idmap) ids = {0};
  PK_RESERVE(*arcs, 1);
  add_side(arcs, &ids, old, true);
  add_side(arcs, &ids, new, false);
  qsort(arcs->data, arcs->size, sizeof *arcs->data, compare_arcs);
  size_t count = new->data->functions.size;
  arcs->starts = PK_NEW(uint32_t, count + 1);
  PK_FOR_EACH (arc, *arcs)
    arcs->starts[arc->callee + 1]++;
  for (size_t function = 0; function < count; function++)
    arcs->starts[function + 1] += arcs->starts[function];
}

void pk_arc_changes_cleanup(struct pk_arc_changes *arcs) {
  free(arcs->data);
  free(arcs->starts);
}
