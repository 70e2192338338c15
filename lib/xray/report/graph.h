// A log's durations by caller and callee, which `graph` draws and `graph-diff` compares.
#ifndef PROFKIT_LIB_XRAY_REPORT_GRAPH_H
#define PROFKIT_LIB_XRAY_REPORT_GRAPH_H

#include "calls.h"
#include "profkit/support/base/sort.h"
#include "statistic.h"

// All zeros is empty.
struct pk_xray_graph {
  struct pk_xray_calls calls;
  struct pk_idmap arcs; // keyed by the names of caller, or PK_NO_ID, and callee
  struct pk_latencies latencies;
  bool *was_entered; // by name

  // Set by pk_xray_graph_summarize.
  struct pk_latency *vertices, *edges;
};

struct pk_error *pk_xray_graph_read(struct pk_xray_graph *graph, struct pk_arguments paths,
                                    const struct pk_xray_report_options *options,
                                    const struct pk_xray_graph_layout *layout);

// Adds the edges that the graph has to `edges`, keyed by both vertices. The root is vertex 0.
struct pk_error *pk_xray_graph_summarize(struct pk_xray_graph *graph,
                                         const uint32_t *vertex_by_name, size_t vertex_count,
                                         struct pk_idmap *edges);
void pk_xray_graph_cleanup(struct pk_xray_graph *graph);

// The ids of `edges`, by caller and then callee; for the caller to free.
struct pk_keyed *pk_xray_sort_edges(const struct pk_idmap *edges);

#endif
