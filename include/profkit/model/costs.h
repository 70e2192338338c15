// What every family comes down to: costs by call path, and from those by function and by arc.
#ifndef PROFKIT_MODEL_COSTS_H
#define PROFKIT_MODEL_COSTS_H

#include "profkit/model/calltree.h"
#include "profkit/model/latencies.h"
#include "profkit/support/strpool.h"

// Sums stop at UINT64_MAX.
struct pk_cost {
  uint64_t self, total, calls;
};

struct pk_cost_node {
  struct pk_cost cost;
  uint64_t hash;  // of its path
  uint32_t depth; // 0 for a root
};

struct pk_function_cost {
  struct pk_cost cost; // recursion adds nothing to the total
  bool is_present;
};

struct pk_arc_cost {
  uint32_t caller, callee;
  uint64_t calls, total, self; // the callee's, when called from there
  uint64_t outermost; // the total of calls that are not recursive; a callee's add up to its own
};

enum { PK_UTILIZATION_BINS = 512 };

struct pk_utilization {
  uint32_t device; // a name
  uint64_t busy[PK_UTILIZATION_BINS];
};

// Starts as all zeros but for `names`, which it borrows. Add nodes, then finish it.
struct pk_costs {
  struct pk_strpool *names;
  const char *title;
  const char *measure; // such as "time", "GPU time" or "samples"
  bool is_time;        // costs are nanoseconds; else samples
  bool has_calls;
  bool has_estimated_stacks, has_estimated_functions;

  struct pk_calltree tree;
  PK_VECTOR(struct pk_cost_node) nodes;

  // Set by pk_costs_finish.
  uint64_t total;
  PK_VECTOR(uint32_t) preorder; // siblings go by total descending, and then by name
  // The same, unless a reader that has no real stacks has set them.
  PK_VECTOR(struct pk_function_cost) functions; // by name; may be shorter than the pool
  PK_VECTOR(struct pk_arc_cost) arcs;

  // By name; null unless they were wanted and the input has the duration of each call.
  struct pk_latency *latencies;
  struct pk_latencies durations; // by node, while reading
  struct pk_error *spill_error;

  // Of GPUs, if wanted: nanoseconds of kernels in each bin, from the host's first kernel on.
  PK_VECTOR(struct pk_utilization) utilization;
  uint64_t bin_width, bins_used;
};

void pk_costs_cleanup(struct pk_costs *costs);

// Finds or adds. The parent of a root is PK_NO_ID.
uint32_t pk_costs_child(struct pk_costs *costs, uint32_t parent, uint32_t name);
void pk_costs_add(struct pk_costs *costs, uint32_t node, uint64_t self, uint64_t calls);
static inline void pk_costs_add_duration(struct pk_costs *costs, uint32_t node, uint64_t duration) {
  if (costs->durations.keeps_percentiles && !costs->spill_error) {
    pk_latencies_add(&costs->durations, node, duration);
    costs->spill_error = pk_latencies_settle(&costs->durations);
  }
}
void pk_costs_finish(struct pk_costs *costs);

static inline const char *pk_costs_unit(const struct pk_costs *costs) {
  return costs->is_time ? "ns" : "samples";
}

static inline struct pk_str pk_costs_node_name(const struct pk_costs *costs, uint32_t node) {
  return pk_strpool_get(costs->names, pk_calltree_name(&costs->tree, node));
}

static inline struct pk_function_cost pk_costs_function(const struct pk_costs *costs,
                                                        uint32_t name) {
  return name < costs->functions.size ? costs->functions.data[name] : (struct pk_function_cost){0};
}

#endif
