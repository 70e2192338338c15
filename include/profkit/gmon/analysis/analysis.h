// A profile's samples and calls by symbol, with time passed up from callees to their callers. Times
// are counted in samples at the clock's rate. A node's id is that of its symbol, and the cycles
// follow. Memory: the symbols and the arcs.
#ifndef PROFKIT_GMON_ANALYSIS_ANALYSIS_H
#define PROFKIT_GMON_ANALYSIS_ANALYSIS_H

#include "profkit/gmon/analysis/selection.h"
#include "profkit/gmon/read/profile.h"
#include "profkit/model/callgraph.h"

// A symbol or a cycle.
struct pk_gmon_node {
  double time, child_time;
  double fraction; // the share of its time that the call graph counts, after -n and -N
  double graph_time, graph_child_time;
  uint64_t calls, self_calls; // for a cycle: from outside, and between its members
  uint32_t cycle;             // the number of the cycle that it is or belongs to, or 0
  bool is_shown;              // in the call graph
};

static inline double pk_gmon_graph_time(const struct pk_gmon_node *node) {
  return node->graph_time + node->graph_child_time;
}

// What an arc passes to its caller.
struct pk_gmon_share {
  double time, child_time;
};

// What lies outside the executable's code.
struct pk_gmon_outside {
  uint64_t samples, arcs;
};

// What a sample stands for. Where the rate is unknown, the unit is the sample itself.
struct pk_gmon_clock {
  double rate; // samples per unit; the mean, if the histograms differ in it
  struct pk_gmon_unit unit;
  bool lacks_rate;
};

// The samples in wide bins that several symbols share.
struct pk_gmon_shared_bins {
  uint64_t joint_samples, joint_symbols; // in rows that name the symbols together
  uint64_t divided_samples;              // shared out by size
  uint64_t joint_width, divided_width;   // of the widest such bin, in bytes
};

struct pk_gmon_analysis {
  const struct pk_gmon *profile;
  struct pk_gmon_symbols symbols;
  struct pk_gmon_selection selection;
  bool *is_arc_dropped;                 // by arc of the profile: whether the selection left it out
  struct pk_callgraph graph;            // its nodes are the symbols
  PK_VECTOR(struct pk_gmon_node) nodes; // the symbols, then the cycles
  struct pk_id_vector cycle_components; // by cycle number minus one
  struct pk_gmon_share *shares;         // by arc
  double total_time, graph_total_time;
  double bin_width; // in bytes, of the first histogram
  struct pk_gmon_clock clock;
  struct pk_gmon_shared_bins shared_bins;
  uint64_t full_bins;    // how many bins are at the highest count that a file can hold
  uint64_t sample_count; // in all histograms
  struct pk_gmon_outside outside;
};

struct pk_gmon_analysis_options {
  struct pk_gmon_symbol_options symbols;
  struct pk_gmon_spec_vector specs;
  bool adds_static_calls; // with a count of 0
};

// Gives the symbols their samples and arcs. The profile and the object must outlive the analysis,
// which starts as all zeros.
struct pk_error *pk_gmon_analyze(const struct pk_gmon *profile, const struct pk_object *object,
                                 const struct pk_gmon_analysis_options *options,
                                 struct pk_gmon_analysis *analysis);
// Completes the analysis: links the graph, counts calls, numbers the cycles and passes time up.
void pk_gmon_propagate(struct pk_gmon_analysis *analysis);
void pk_gmon_analysis_cleanup(struct pk_gmon_analysis *analysis);

// An error, with the evidence, if the profile plainly comes from another executable or address.
struct pk_error *pk_gmon_check_fit(const struct pk_gmon_analysis *analysis);

#define PK_GMON_WHY_NO_ARCS                                                                        \
  "calls are counted only between functions of the program that were compiled with -pg and not "   \
  "inlined"

// The node through which a symbol's time reaches its callers: that of its cycle, or else its own.
static inline uint32_t pk_gmon_unit(const struct pk_gmon_analysis *analysis, uint32_t symbol) {
  uint32_t cycle = analysis->nodes.data[symbol].cycle;
  return cycle ? (uint32_t)analysis->symbols.size + cycle - 1 : symbol;
}

static inline struct pk_ids pk_gmon_cycle_members(const struct pk_gmon_analysis *analysis,
                                                  uint32_t cycle) {
  return pk_id_list(&analysis->graph.components, analysis->cycle_components.data[cycle - 1]);
}

#endif
