// The change between two logs' call graphs, joined by function name, in DOT.
#include "colors.h"
#include "graph.h"

#include "profkit/support/base/escape.h"
#include "profkit/support/base/strpool.h"

#include <math.h>

struct side {
  struct pk_xray_graph graph;
  uint32_t *vertex_by_name;
  bool *has_vertex;
  size_t edge_count; // edges from here on are only in the second log
};

struct diff {
  const struct pk_xray_graph_layout *layout;
  struct side sides[2];
  struct pk_strpool *names;
  uint32_t *order; // of the names; a vertex is one more than its index
  size_t vertex_count;
  struct pk_idmap edges;
};

static void diff_cleanup(struct diff *diff) {
  for (struct side *side = diff->sides; side < diff->sides + 2; side++) {
    pk_xray_graph_cleanup(&side->graph);
    free(side->vertex_by_name);
    free(side->has_vertex);
  }
  pk_strpool_free(diff->names);
  free(diff->order);
  pk_idmap_cleanup(&diff->edges);
}

// Leaves ids in the pool in `vertex_by_name`. Functions that have only an address join by id.
static void collect_names(struct diff *diff, struct side *side) {
  const struct pk_xray_calls *calls = &side->graph.calls;
  PK_AUTO(pk_buffer) text = {0};
  side->vertex_by_name = PK_NEW(uint32_t, calls->call_events.names.keys.size);
  for (uint32_t name = 0; name < calls->call_events.names.keys.size; name++) {
    int32_t id = pk_xray_function_id(&calls->call_events, name);
    text.size = 0;
    if (!side->graph.was_entered[name])
      continue;
    if (!pk_xray_put_name(&text, calls->options->names, id)) {
      text.size = 0;
      pk_put_format(&text, "#%d", id);
    }
    side->vertex_by_name[name] = pk_strpool_intern(diff->names, pk_buffer_str(&text));
  }
}

static struct pk_error *join(struct diff *diff) {
  collect_names(diff, &diff->sides[0]);
  collect_names(diff, &diff->sides[1]);
  uint32_t count = pk_strpool_size(diff->names);
  diff->order = pk_sorted_ids(count, pk_strpool_compare, diff->names);
  diff->vertex_count = count + 1;
  PK_AUTO_FREE uint32_t *vertices = PK_NEW(uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    vertices[diff->order[i]] = i + 1;
  for (struct side *side = diff->sides; side < diff->sides + 2; side++) {
    side->has_vertex = PK_NEW(bool, diff->vertex_count);
    for (size_t name = 0; name < side->graph.calls.call_events.names.keys.size; name++) {
      if (side->graph.was_entered[name]) {
        side->vertex_by_name[name] = vertices[side->vertex_by_name[name]];
        side->has_vertex[side->vertex_by_name[name]] = true;
      }
    }
    PK_TRY(pk_xray_graph_summarize(&side->graph, side->vertex_by_name, diff->vertex_count,
                                   &diff->edges));
    side->edge_count = diff->edges.keys.size;
  }
  return NULL;
}

// An edge or a vertex in both logs; null where a log lacks it.
struct pair {
  const struct pk_latency *before, *after;
};

// Infinite if the statistic grew from 0, and NaN if there is nothing to compare.
static double find_change(const struct diff *diff, struct pair pair, int statistic) {
  if (!statistic || !pair.before || !pair.after)
    return NAN;
  double before = pk_xray_statistic(pair.before, statistic, diff->sides[0].graph.calls.frequency);
  double after = pk_xray_statistic(pair.after, statistic, diff->sides[1].graph.calls.frequency);
  return before == after ? 0 : after / before - 1;
}

static void put_color(struct pk_buffer *out, const struct diff *diff, struct pair pair,
                      int statistic) {
  if (!pair.before || !pair.after || !statistic)
    pk_put(out, !pair.before ? "#00FF00" : !pair.after ? "#FF0000" : "black");
  else
    pk_xray_put_change_color(out, fmin(find_change(diff, pair, statistic), 1));
}

static void put_name(struct pk_buffer *out, const struct diff *diff, size_t vertex, size_t limit,
                     unsigned style) {
  struct pk_str name = vertex ? pk_strpool_get(diff->names, diff->order[vertex - 1]) : PK_STR("F0");
  PK_AUTO(pk_buffer) printable = {0};
  pk_put_printable(&printable, pk_utf8_prefix(name, limit), "");
  pk_put_dot_text(out, pk_buffer_str(&printable), style);
  pk_put(out, name.size > limit ? "..." : "");
}

static void put_edge(struct pk_buffer *out, const struct diff *diff, struct pk_keyed edge) {
  enum { TOOLTIP_LIMIT = 4000 }; // dot refuses much longer strings
  const struct pk_xray_graph_layout *layout = diff->layout;
  const struct pk_latency *found[2];
  for (size_t i = 0; i < 2; i++) {
    const struct side *side = &diff->sides[i];
    bool has_edge = edge.value < side->edge_count && side->graph.edges[edge.value].calls;
    found[i] = has_edge ? &side->graph.edges[edge.value] : NULL;
  }
  struct pair pair = {found[0], found[1]};
  uint32_t caller = (uint32_t)(edge.key >> 32), callee = (uint32_t)edge.key;
  pk_put_format(out, "F%u -> F%u [tooltip=\"", caller, callee);
  put_name(out, diff, caller, TOOLTIP_LIMIT, 0);
  pk_put(out, " -> ");
  put_name(out, diff, callee, TOOLTIP_LIMIT, 0);
  pk_put(out, "\" label=\"");
  double change = find_change(diff, pair, layout->edge_label);
  if (isfinite(change))
    pk_put_format(out, "%.2f%%", 100 * change);
  pk_put(out, "\" color=\"");
  put_color(out, diff, pair, layout->edge_color);
  pk_put(out, "\" labelfontcolor=\"");
  put_color(out, diff, pair, layout->edge_color);
  change = find_change(diff, pair, layout->edge_color);
  pk_put_format(out, "\" penwidth=%.2f]\n", isfinite(change) ? fmax(change, 1) : 1);
}

static void put_vertex(struct pk_buffer *out, const struct diff *diff, size_t vertex) {
  const struct pk_xray_graph_layout *layout = diff->layout;
  const struct side *sides = diff->sides;
  struct pair pair = {sides[0].has_vertex[vertex] ? &sides[0].graph.vertices[vertex] : NULL,
                      sides[1].has_vertex[vertex] ? &sides[1].graph.vertices[vertex] : NULL};
  double change = find_change(diff, pair, layout->vertex_label);
  pk_put_format(out, "F%zu [label=\"%s", vertex, isfinite(change) ? "{" : "");
  put_name(out, diff, vertex, layout->name_limit < 0 ? SIZE_MAX : (size_t)layout->name_limit,
           layout->vertex_label ? PK_DOT_IN_RECORD | PK_DOT_ENTITIES : 0);
  if (isfinite(change))
    pk_put_format(out, "|%.2f%%}", 100 * change);
  pk_put(out, "\" color=\"");
  put_color(out, diff, pair, layout->vertex_color);
  pk_put(out, "\"]\n");
}

struct pk_error *pk_xray_write_graph_diff(const char *const paths[2],
                                          const struct pk_xray_report_options options[2],
                                          const struct pk_xray_graph_layout *layout,
                                          struct pk_output *output) {
  PK_AUTO(diff) diff = {layout, .names = pk_strpool_new()};
  for (size_t i = 0; i < 2; i++)
    PK_TRY(pk_xray_graph_read(&diff.sides[i].graph,
                              (struct pk_arguments){(const char **)&paths[i], 1}, &options[i],
                              layout));
  PK_TRY(join(&diff));

  struct pk_buffer *out = &output->pending;
  pk_put(out, "digraph xrayDiff {\n");
  pk_put(out, layout->vertex_label ? "node [shape=record]\n" : "");
  PK_AUTO_FREE struct pk_keyed *edges = pk_xray_sort_edges(&diff.edges);
  for (size_t i = 0; i < diff.edges.keys.size; i++) {
    put_edge(out, &diff, edges[i]);
    PK_TRY(pk_output_drain(output));
  }
  pk_put(out, diff.edges.keys.size && !(edges[0].key >> 32) ? "F0 [label=\"F0\"]\n" : "");
  for (size_t vertex = 1; vertex < diff.vertex_count; vertex++) {
    put_vertex(out, &diff, vertex);
    PK_TRY(pk_output_drain(output));
  }
  pk_put(out, "}\n");
  return NULL;
}
