// One log's call graph in DOT.
#include "colors.h"
#include "graph.h"

#include "profkit/support/base/escape.h"

#include <inttypes.h>
#include <math.h>

struct drawing {
  const struct pk_xray_graph_layout *layout;
  struct pk_xray_graph graph;
  PK_VECTOR(struct pk_keyed)
  functions; // id and name, in order; a vertex is one more than its index
  struct pk_idmap edges;
};

static void drawing_cleanup(struct drawing *drawing) {
  pk_xray_graph_cleanup(&drawing->graph);
  free(drawing->functions.data);
  pk_idmap_cleanup(&drawing->edges);
}

static int32_t function_id(const struct drawing *drawing, size_t vertex) {
  return pk_xray_function_id(&drawing->graph.calls.call_events,
                             (uint32_t)drawing->functions.data[vertex - 1].value);
}

// F0 is the root, so a function whose id is not positive needs another form.
static void put_vertex_id(struct pk_buffer *out, const struct drawing *drawing, size_t vertex) {
  int64_t id = vertex ? function_id(drawing, vertex) : 0;
  pk_put(out, vertex && id <= 0 ? "F_" : "F");
  pk_put_u64(out, (uint64_t)(id < 0 ? -id : id));
}

static void put_statistic(struct pk_buffer *out, const struct drawing *drawing,
                          const struct pk_latency *latency, int statistic) {
  if (statistic == PK_XRAY_COUNT)
    pk_put_u64(out, latency->calls);
  else if (statistic)
    pk_put_format(out, "%e", pk_xray_statistic(latency, statistic, drawing->graph.calls.frequency));
}

static double find_largest(const struct drawing *drawing, const struct pk_latency *latencies,
                           size_t count, int statistic) {
  double largest = 0;
  for (size_t i = 0; i < count; i++)
    largest =
        fmax(largest, pk_xray_statistic(&latencies[i], statistic, drawing->graph.calls.frequency));
  return largest;
}

static void end_statement(struct pk_buffer *out, const struct drawing *drawing,
                          const struct pk_latency *latency, int statistic, double largest) {
  if (statistic) {
    double value = pk_xray_statistic(latency, statistic, drawing->graph.calls.frequency);
    pk_put(out, "\" color=\"");
    pk_xray_put_heat_color(out, largest > 0 ? sqrt(value / largest) : 0);
  }
  pk_put(out, "\"];\n");
}

static struct pk_error *write_edges(const struct drawing *drawing, struct pk_output *output) {
  const struct pk_xray_graph_layout *layout = drawing->layout;
  struct pk_buffer *out = &output->pending;
  size_t count = drawing->edges.keys.size;
  double largest = find_largest(drawing, drawing->graph.edges, count, layout->edge_color);
  PK_AUTO_FREE struct pk_keyed *order = pk_xray_sort_edges(&drawing->edges);
  for (size_t i = 0; i < count; i++) {
    const struct pk_latency *latency = &drawing->graph.edges[order[i].value];
    put_vertex_id(out, drawing, order[i].key >> 32);
    pk_put(out, " -> ");
    put_vertex_id(out, drawing, (uint32_t)order[i].key);
    pk_put(out, " [label=\"");
    put_statistic(out, drawing, latency, layout->edge_label);
    end_statement(out, drawing, latency, layout->edge_color, largest);
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

static struct pk_error *write_vertices(const struct drawing *drawing, struct pk_output *output) {
  const struct pk_xray_graph_layout *layout = drawing->layout;
  struct pk_buffer *out = &output->pending;
  size_t count = drawing->functions.size + 1, limit = (size_t)layout->name_limit;
  double largest = find_largest(drawing, drawing->graph.vertices, count, layout->vertex_color);
  PK_AUTO(pk_buffer) name = {0};
  for (size_t vertex = 1; vertex < count; vertex++) {
    const struct pk_latency *latency = &drawing->graph.vertices[vertex];
    name.size = 0;
    pk_xray_put_short_name(&name, drawing->graph.calls.options->names, function_id(drawing, vertex),
                           limit, limit);
    put_vertex_id(out, drawing, vertex);
    pk_put(out, layout->vertex_label ? " [label=\"{" : " [label=\"");
    pk_put_dot_text(out, pk_buffer_str(&name),
                    PK_DOT_ENTITIES | (layout->vertex_label ? PK_DOT_IN_RECORD : 0));
    if (layout->vertex_label) {
      pk_put_char(out, '|');
      put_statistic(out, drawing, latency, layout->vertex_label);
      pk_put_char(out, '}');
    }
    end_statement(out, drawing, latency, layout->vertex_color, largest);
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

struct pk_error *pk_xray_write_graph(struct pk_arguments paths,
                                     const struct pk_xray_report_options *options,
                                     const struct pk_xray_graph_layout *layout,
                                     struct pk_output *output) {
  PK_AUTO(drawing) drawing = {layout};
  PK_TRY(pk_xray_graph_read(&drawing.graph, paths, options, layout));
  const struct pk_idmap *names = &drawing.graph.calls.call_events.names;
  for (uint32_t name = 0; name < names->keys.size; name++)
    if (drawing.graph.was_entered[name])
      PK_PUSH(drawing.functions, (struct pk_keyed){names->keys.data[name], name});
  pk_sort_keyed(drawing.functions.data, drawing.functions.size);
  PK_AUTO_FREE uint32_t *vertex_by_name = PK_NEW(uint32_t, names->keys.size);
  for (uint32_t i = 0; i < drawing.functions.size; i++)
    vertex_by_name[drawing.functions.data[i].value] = i + 1;
  PK_TRY(pk_xray_graph_summarize(&drawing.graph, vertex_by_name, drawing.functions.size + 1,
                                 &drawing.edges));

  pk_put(&output->pending, "digraph xray {\n");
  pk_put(&output->pending, layout->vertex_label ? "node [shape=record];\n" : "");
  PK_TRY(write_edges(&drawing, output));
  PK_TRY(write_vertices(&drawing, output));
  pk_put(&output->pending, "}\n");
  return NULL;
}
