#include "graph.h"

#include "profkit/support/base/diagnostics.h"

static struct pk_error *take_calls(void *context, const struct pk_call *calls, size_t count) {
  struct pk_xray_graph *graph = context;
  for (size_t i = 0; i < count; i++)
    pk_latencies_add(&graph->latencies,
                     pk_idmap_intern(&graph->arcs, pk_pair(calls[i].caller, calls[i].name)),
                     calls[i].duration);
  return pk_latencies_settle(&graph->latencies);
}

static struct pk_error *report_stray(const struct pk_xray_calls *calls,
                                     const struct pk_xray_record *record, const char *path) {
  (void)record;
  (void)path;
  const char *cause = calls->options->deduce_sibling_calls ? "No matching Entry record in stack"
                                                           : "No matching ENTRY record";
  pk_xray_print_stacks(calls, "");
  if (calls->options->keep_going) {
    pk_notify("%s", cause);
    return NULL;
  }
  struct pk_error *error = pk_error_verbatim("Error encountered generating the call graph.");
  pk_put_format(&error->cause, "%s", cause);
  error->hint = pk_xray_advise_on_stray(calls);
  return error;
}

struct pk_error *pk_xray_graph_read(struct pk_xray_graph *graph, struct pk_arguments paths,
                                    const struct pk_xray_report_options *options,
                                    const struct pk_xray_graph_layout *layout) {
  graph->latencies.keeps_percentiles =
      pk_xray_is_percentile(layout->edge_label) || pk_xray_is_percentile(layout->edge_color) ||
      pk_xray_is_percentile(layout->vertex_label) || pk_xray_is_percentile(layout->vertex_color);
  graph->calls = (struct pk_xray_calls){
      options,
      .replayer.rules.exit_rule =
          options->deduce_sibling_calls ? PK_EXIT_UNWINDS : PK_EXIT_IS_STRAY,
      .take = take_calls,
      .context = graph,
      .report_stray = report_stray,
  };
  PK_TRY(pk_xray_replay_runs(&graph->calls, paths, PK_XRAY_BY_TIME));

  graph->was_entered = PK_NEW(bool, graph->calls.call_events.names.keys.size);
  PK_FOR_EACH (arc, graph->arcs.keys)
    graph->was_entered[(uint32_t)*arc] = true;
  // A caller that never returned in an earlier log is no longer on a stack.
  PK_FOR_EACH (arc, graph->arcs.keys)
    if (*arc >> 32 != PK_NO_ID)
      graph->was_entered[*arc >> 32] = true;
  PK_FOR_EACH (stack, graph->calls.replayer.stacks)
    PK_FOR_EACH (frame, *stack)
      graph->was_entered[frame->name] = true;
  return NULL;
}

struct pk_error *pk_xray_graph_summarize(struct pk_xray_graph *graph,
                                         const uint32_t *vertex_by_name, size_t vertex_count,
                                         struct pk_idmap *edges) {
  unsigned threads = graph->calls.options->common->threads;
  size_t arc_count = graph->arcs.keys.size;
  PK_AUTO_FREE uint32_t *groups = PK_NEW(uint32_t, arc_count);
  for (size_t arc = 0; arc < arc_count; arc++)
    groups[arc] = vertex_by_name[(uint32_t)graph->arcs.keys.data[arc]];
  graph->vertices = PK_NEW(struct pk_latency, vertex_count);
  PK_TRY(pk_latencies_summarize(&graph->latencies, groups, threads, graph->vertices));

  for (size_t arc = 0; arc < arc_count; arc++) {
    uint32_t caller = (uint32_t)(graph->arcs.keys.data[arc] >> 32);
    groups[arc] = pk_idmap_intern(
        edges, pk_pair(caller == PK_NO_ID ? 0 : vertex_by_name[caller], groups[arc]));
  }
  graph->edges = PK_NEW(struct pk_latency, edges->keys.size);
  return pk_latencies_summarize(&graph->latencies, groups, threads, graph->edges);
}

void pk_xray_graph_cleanup(struct pk_xray_graph *graph) {
  pk_xray_calls_cleanup(&graph->calls);
  pk_idmap_cleanup(&graph->arcs);
  pk_latencies_cleanup(&graph->latencies);
  free(graph->was_entered);
  free(graph->vertices);
  free(graph->edges);
}

struct pk_keyed *pk_xray_sort_edges(const struct pk_idmap *edges) {
  struct pk_keyed *order = PK_NEW(struct pk_keyed, edges->keys.size);
  for (size_t edge = 0; edge < edges->keys.size; edge++)
    order[edge] = (struct pk_keyed){edges->keys.data[edge], edge};
  pk_sort_keyed(order, edges->keys.size);
  return order;
}
