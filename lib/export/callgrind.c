// Functions with their self cost, each followed by its calls.
#include "profkit/export/formats.h"

#include "profkit/support/base/sort.h"
#include "text.h"

#include <inttypes.h>

// A name is spelled out the first time, and has only its number after that.
static void put_function(struct pk_buffer *out, const char *key, const struct pk_costs *costs,
                         uint32_t name, bool *is_defined) {
  pk_put_format(out, "%s=(%" PRIu32 ")", key, name + 1);
  if (!is_defined[name]) {
    pk_put_char(out, ' ');
    pk_put_on_one_line(out, pk_costs_label(costs, name));
  }
  is_defined[name] = true;
  pk_put_char(out, '\n');
}

static void put_call(struct pk_buffer *out, const struct pk_costs *costs, uint32_t callee,
                     uint64_t calls, uint64_t cost, bool *is_defined) {
  put_function(out, "cfn", costs, callee, is_defined);
  // With a count of 0, readers would take the cost for the caller's own.
  pk_put_format(out, "calls=%" PRIu64 " 0\n0 %" PRIu64 "\n", PK_MAX(calls, 1), cost);
}

static bool is_any_root_called(const struct pk_costs *costs) {
  PK_AUTO_FREE bool *is_called = PK_NEW(bool, costs->functions.size);
  PK_FOR_EACH (arc, costs->arcs)
    is_called[arc->callee] |= arc->caller != PK_NO_ID;
  PK_FOR_EACH (id, costs->preorder)
    if (!costs->nodes.data[*id].depth && is_called[pk_node_function(costs->profile, *id)])
      return true;
  return false;
}

// callgrind_annotate takes the total of a function that has callers from their calls alone, and
// would lose what it costs as a root.
static void put_caller_of_roots(struct pk_buffer *out, const struct pk_costs *costs,
                                bool *is_defined) {
  pk_put_format(out, "fn=(%zu) (root)\n0 0\n", costs->functions.size + 1);
  PK_FOR_EACH (id, costs->preorder) {
    const struct pk_cost_node *node = &costs->nodes.data[*id];
    if (!node->depth)
      put_call(out, costs, pk_node_function(costs->profile, *id), node->cost.calls,
               node->cost.total, is_defined);
  }
}

static struct pk_error *write_callgrind(const struct pk_costs *costs, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  pk_put(out, "# callgrind format\nversion: 1\ncreator: profkit\ncmd: ");
  pk_put_on_one_line(out, pk_str_of(costs->title));
  pk_put(out, pk_costs_estimates(costs) & PK_ESTIMATED_TOTALS ? "\ndesc: Note: " PK_ESTIMATE_NOTICE
                                                              : "");
  pk_put_format(out, "\npositions: line\nevents: %s\nsummary: %" PRIu64 "\n\nfl=(1) ???\n",
                pk_costs_unit(costs), costs->total);

  PK_AUTO_FREE bool *is_defined = PK_NEW(bool, costs->functions.size);
  PK_AUTO_FREE struct pk_keyed *by_caller = PK_NEW(struct pk_keyed, costs->arcs.size);
  for (size_t i = 0; i < costs->arcs.size; i++)
    by_caller[i] = (struct pk_keyed){costs->arcs.data[i].caller, i};
  pk_sort_keyed(by_caller, costs->arcs.size);
  size_t next = 0;
  for (uint32_t name = 0; name < costs->functions.size; name++) {
    if (!costs->functions.data[name].is_present)
      continue;
    put_function(out, "fn", costs, name, is_defined);
    pk_put_format(out, "0 %" PRIu64 "\n", costs->functions.data[name].cost.self);
    for (; next < costs->arcs.size && by_caller[next].key == name; next++) {
      const struct pk_arc_cost *arc = &costs->arcs.data[by_caller[next].value];
      put_call(out, costs, arc->callee, arc->cost.calls, arc->outermost, is_defined);
    }
    PK_TRY(pk_output_drain(output));
  }
  if (is_any_root_called(costs))
    put_caller_of_roots(out, costs, is_defined);
  pk_put_format(out, "\ntotals: %" PRIu64 "\n", costs->total);
  return NULL;
}

const struct pk_export pk_callgrind_export = {{".callgrind"}, .write_costs = write_callgrind};
