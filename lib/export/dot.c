// The call graph of the costliest functions, for Graphviz.
#include "profkit/export/formats.h"

#include "profkit/support/base/sort.h"
#include "text.h"

#include <inttypes.h>

// Graphviz takes minutes to lay out more.
enum { NODE_LIMIT = 150, EDGE_LIMIT = 400, LABEL_LIMIT = 100 };

static double share(const struct pk_costs *costs, uint64_t cost) {
  return costs->total ? (double)cost / (double)costs->total : 0;
}

static void put_cost(struct pk_buffer *out, const struct pk_costs *costs, uint64_t cost) {
  pk_put_format(out, "%" PRIu64 " %s (%.1f%%)", cost, pk_costs_unit(costs),
                100 * share(costs, cost));
}

static void put_name(struct pk_buffer *out, struct pk_str name) {
  PK_AUTO(pk_buffer) text = {0};
  pk_put_on_one_line(&text, pk_utf8_prefix(name, LABEL_LIMIT));
  pk_put(&text, name.size > LABEL_LIMIT ? "..." : "");
  pk_put_dot_text(out, pk_buffer_str(&text), 0);
}

static void put_calls(struct pk_buffer *out, const struct pk_costs *costs, uint64_t calls) {
  if (costs->has_calls && calls)
    pk_put_format(out, "\\n%" PRIu64 " call%s", calls, calls == 1 ? "" : "s");
}

static void put_node(struct pk_buffer *out, const struct pk_costs *costs, uint32_t name) {
  struct pk_cost cost = costs->functions.data[name].cost;
  pk_put_format(out, "  f%" PRIu32 " [label=\"", name);
  put_name(out, pk_costs_label(costs, name));
  pk_put(out, "\\nself ");
  put_cost(out, costs, cost.self);
  pk_put(out, "\\ntotal ");
  put_cost(out, costs, cost.total);
  put_calls(out, costs, cost.calls);
  pk_put_format(out, "\" fillcolor=\"0.05 %.3f 1\"];\n", 0.03 + 0.7 * share(costs, cost.self));
}

static void put_edge(struct pk_buffer *out, const struct pk_costs *costs,
                     const struct pk_arc_cost *arc) {
  pk_put_format(out, "  f%" PRIu32 " -> f%" PRIu32 " [label=\"", arc->caller, arc->callee);
  put_cost(out, costs, arc->cost.total);
  put_calls(out, costs, arc->cost.calls);
  pk_put_format(out, "\" penwidth=%.2f];\n", 1 + 5 * share(costs, arc->cost.total));
}

static struct pk_error *write_dot(const struct pk_costs *costs, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  PK_AUTO_VECTOR(struct pk_keyed) nodes = {0};
  PK_AUTO_VECTOR(struct pk_keyed) edges = {0};
  PK_AUTO_FREE bool *is_shown = PK_NEW(bool, costs->functions.size);
  for (size_t name = 0; name < costs->functions.size; name++)
    if (costs->functions.data[name].is_present)
      PK_PUSH(nodes, (struct pk_keyed){~costs->functions.data[name].cost.total, name});
  pk_sort_keyed(nodes.data, nodes.size);
  pk_put(out, "digraph profile {\n  node [shape=box style=filled];\n");
  for (size_t i = 0; i < PK_MIN(nodes.size, NODE_LIMIT); i++) {
    is_shown[nodes.data[i].value] = true;
    put_node(out, costs, (uint32_t)nodes.data[i].value);
  }
  for (size_t i = 0; i < costs->arcs.size; i++)
    if (costs->arcs.data[i].caller != PK_NO_ID && is_shown[costs->arcs.data[i].caller] &&
        is_shown[costs->arcs.data[i].callee])
      PK_PUSH(edges, (struct pk_keyed){~costs->arcs.data[i].cost.total, i});
  pk_sort_keyed(edges.data, edges.size);
  for (size_t i = 0; i < PK_MIN(edges.size, EDGE_LIMIT); i++)
    put_edge(out, costs, &costs->arcs.data[edges.data[i].value]);

  pk_put(out, "  labelloc=t;\n  label=\"");
  put_name(out, pk_str_of(costs->title));
  pk_put_format(out, "\\n%s: %" PRIu64 " %s", costs->measure.data, costs->total,
                pk_costs_unit(costs));
  if (nodes.size > NODE_LIMIT || edges.size > EDGE_LIMIT)
    pk_put_format(out, "\\nthe costliest %zu of %zu functions and %zu of %zu arcs",
                  PK_MIN(nodes.size, NODE_LIMIT), nodes.size, PK_MIN(edges.size, EDGE_LIMIT),
                  costs->arcs.size);
  pk_put(out, pk_costs_estimates(costs) & PK_ESTIMATED_TOTALS ? "\\n" PK_ESTIMATE_NOTICE "\";\n}\n"
                                                              : "\";\n}\n");
  return NULL;
}

const struct pk_export pk_dot_export = {{".dot", ".gv"}, .write_costs = write_dot};
