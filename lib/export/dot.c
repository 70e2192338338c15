// The call graph of the costliest functions, for Graphviz.
#include "profkit/export/formats.h"

#include "profkit/model/metric.h"
#include "profkit/support/base/sort.h"
#include "text.h"

#include <inttypes.h>

// Graphviz takes minutes to lay out more.
enum { NODE_LIMIT = 150, EDGE_LIMIT = 400, LABEL_LIMIT = 100, SENTENCE_LIMIT = 400 };

static double share(const struct pk_costs *costs, uint64_t cost) {
  return costs->total ? (double)cost / (double)costs->total : 0;
}

static void put_text(struct pk_buffer *out, struct pk_str raw, size_t limit) {
  PK_AUTO(pk_buffer) text = {0};
  pk_put_on_one_line(&text, pk_utf8_prefix(raw, limit));
  pk_put(&text, raw.size > limit ? "..." : "");
  pk_put_dot_text(out, pk_buffer_str(&text), 0);
}

static void put_amount(struct pk_buffer *out, const struct pk_costs *costs, uint64_t cost) {
  pk_put_format(out, "%" PRIu64 " ", cost);
  put_text(out, pk_str_of(pk_costs_unit(costs)), LABEL_LIMIT);
}

static void put_cost(struct pk_buffer *out, const struct pk_costs *costs, uint64_t cost,
                     bool is_estimate) {
  pk_put(out, is_estimate ? "~" : "");
  put_amount(out, costs, cost);
  pk_put_format(out, " (%.1f%%)", 100 * share(costs, cost));
}

static void put_calls(struct pk_buffer *out, const struct pk_costs *costs, const char *separator,
                      uint64_t calls) {
  if (calls)
    pk_put_format(out, "%s%s%" PRIu64 " call%s", separator,
                  pk_costs_estimates(costs) & PK_ESTIMATED_SELF ? "~" : "", calls,
                  calls == 1 ? "" : "s");
}

static void put_node(struct pk_buffer *out, const struct pk_costs *costs, uint32_t function) {
  struct pk_cost cost = costs->functions.data[function].cost;
  pk_put_format(out, "  f%" PRIu32 " [label=\"", function);
  put_text(out, pk_costs_label(costs, function), LABEL_LIMIT);
  pk_put(out, "\\nself ");
  put_cost(out, costs, cost.self, pk_metric_is_estimate(PK_METRIC_SELF, costs, cost));
  pk_put(out, "\\ntotal ");
  put_cost(out, costs, cost.total, pk_metric_is_estimate(PK_METRIC_TOTAL, costs, cost));
  put_calls(out, costs, "\\n", costs->has_calls ? cost.calls : 0);
  pk_put_format(out, "\" fillcolor=\"0.05 %.3f 1\"];\n", 0.03 + 0.7 * share(costs, cost.self));
}

// An arc whose cost is not known is dashed.
static void put_edge(struct pk_buffer *out, const struct pk_costs *costs,
                     const struct pk_arc_cost *arc) {
  struct pk_cost whole = pk_costs_function(costs, arc->callee).cost;
  bool is_estimate =
      pk_metric_is_estimate(PK_METRIC_TOTAL, costs, whole) ||
      (pk_costs_estimates(costs) & PK_ESTIMATED_TOTALS && arc->cost.total != whole.total);
  pk_put_format(out, "  f%" PRIu32 " -> f%" PRIu32 " [label=\"", arc->caller, arc->callee);
  if (arc->has_total)
    put_cost(out, costs, arc->cost.total, is_estimate);
  put_calls(out, costs, arc->has_total ? "\\n" : "", arc->has_calls ? arc->cost.calls : 0);
  pk_put_format(out, "\" penwidth=%.2f%s];\n", 1 + 5 * share(costs, arc->cost.total),
                arc->has_total ? "" : " style=dashed");
}

static void put_heading(struct pk_buffer *out, const struct pk_costs *costs) {
  PK_AUTO(pk_buffer) text = {0};
  pk_put_costs_heading(&text, costs);
  put_text(out, pk_buffer_str(&text), SENTENCE_LIMIT);
  pk_put(out, "\\ntotal ");
  put_amount(out, costs, costs->total);
  text.size = 0;
  pk_put_caveats(&text, &costs->profile->provenance, false);
  for (struct pk_str rest = pk_buffer_str(&text); rest.size;) {
    pk_put(out, "\\n");
    put_text(out, pk_str_take_until(&rest, '\n'), SENTENCE_LIMIT);
  }
}

static struct pk_error *write_dot(const struct pk_costs *costs, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  PK_AUTO_VECTOR(struct pk_keyed) nodes = {0};
  PK_AUTO_VECTOR(struct pk_keyed) edges = {0};
  PK_AUTO_FREE bool *is_shown = PK_NEW(bool, costs->functions.size);
  for (size_t id = 0; id < costs->functions.size; id++)
    if (costs->functions.data[id].is_present)
      PK_PUSH(nodes, (struct pk_keyed){~costs->functions.data[id].cost.total, id});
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
  put_heading(out, costs);
  if (nodes.size > NODE_LIMIT || edges.size > EDGE_LIMIT)
    pk_put_format(out, "\\nthe costliest %zu of %zu functions and %zu of %zu arcs",
                  PK_MIN(nodes.size, NODE_LIMIT), nodes.size, PK_MIN(edges.size, EDGE_LIMIT),
                  costs->arcs.size);
  pk_put(out, "\";\n}\n");
  return NULL;
}

const struct pk_export pk_dot_export = {
    {".dot", ".gv"}, .write_costs = write_dot, .details = PK_KEEP_CALLERS, .shows_caveats = true};
