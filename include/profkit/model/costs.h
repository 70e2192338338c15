// One column of a profile, added up: by call path, by function and by arc. Reports, diffs, gates
// and most exports are written from this. Memory: the profile's nodes, functions and arcs again.
#ifndef PROFKIT_MODEL_COSTS_H
#define PROFKIT_MODEL_COSTS_H

#include "profkit/model/profile.h"

// Sums stop at UINT64_MAX.
struct pk_cost {
  uint64_t self, total, calls;
};

static inline void pk_cost_add(struct pk_cost *sum, struct pk_cost cost) {
  sum->self = pk_add_capped(sum->self, cost.self);
  sum->total = pk_add_capped(sum->total, cost.total);
  sum->calls = pk_add_capped(sum->calls, cost.calls);
}

struct pk_cost_node {
  struct pk_cost cost;
  uint32_t depth;    // 0 for a root
  bool is_recursive; // a node above it has its function
};

struct pk_function_cost {
  struct pk_cost cost; // recursion adds nothing to the total
  bool is_present;
};

// The callee's cost when it is called from there. What the input does not tell is 0.
struct pk_arc_cost {
  uint32_t caller, callee; // the caller of a root is PK_NO_ID
  struct pk_cost cost;
  uint64_t outermost; // the total of calls that are not recursive; a callee's add up to its own
  bool has_self, has_total, has_calls;
};

// What takes time to work out, and so must be asked for.
enum pk_costs_part {
  PK_COSTS_IN_ORDER = 1,
  PK_COSTS_ARCS = 2,
  PK_COSTS_RUNS = 4,
};

struct pk_run_costs {
  uint64_t total;
  struct pk_function_cost *functions; // by function
};

// It borrows the profile, which must not change meanwhile.
struct pk_costs {
  const struct pk_profile *profile;
  const struct pk_value_column *column;
  const char *title;
  struct pk_buffer measure; // such as `wall time` or `samples`
  bool is_time, has_calls, is_average;

  uint64_t total;
  PK_VECTOR(struct pk_cost_node) nodes;
  // With PK_COSTS_IN_ORDER, siblings go by total descending, and then by label and line.
  struct pk_id_vector preorder;
  PK_VECTOR(struct pk_function_cost) functions; // by function
  PK_VECTOR(struct pk_arc_cost) arcs;           // with PK_COSTS_ARCS
  PK_VECTOR(struct pk_run_costs) runs; // with PK_COSTS_RUNS; as many as pk_profile_run_count
  // By function, for one run after another. Null unless the profile has durations.
  struct pk_latency *latencies;
};

// For the profile's chosen column. `costs` starts as all zeros.
struct pk_error *pk_costs_add_up(struct pk_costs *costs, const struct pk_profile *profile,
                                 unsigned parts, unsigned threads);
// For any column that was kept, without latencies.
void pk_costs_add_up_column(struct pk_costs *costs, const struct pk_profile *profile,
                            uint32_t column, unsigned parts);
void pk_costs_cleanup(struct pk_costs *costs);

// Turns the sums over several runs into averages. The figures of each run stay.
void pk_costs_average(struct pk_costs *costs);

// Scales all figures, so that the whole becomes about `total`.
void pk_costs_scale(struct pk_costs *costs, uint64_t total);

// `ns`, `bytes`, or the name of what is counted, such as `samples`.
const char *pk_costs_unit(const struct pk_costs *costs);

// What is measured, as a phrase: `Wall time in a.xray, added over 4 threads`.
void pk_put_costs_heading(struct pk_buffer *out, const struct pk_costs *costs);

static inline struct pk_str pk_costs_label(const struct pk_costs *costs, uint32_t function) {
  return pk_function_label(costs->profile->functions, function);
}

static inline struct pk_str pk_costs_node_label(const struct pk_costs *costs, uint32_t node) {
  return pk_costs_label(costs, pk_node_function(costs->profile, node));
}

static inline struct pk_function_cost pk_costs_function(const struct pk_costs *costs,
                                                        uint32_t function) {
  return function < costs->functions.size ? costs->functions.data[function]
                                          : (struct pk_function_cost){0};
}

// `run` counts from 0. It has no calls where the profile has no durations.
static inline struct pk_latency pk_costs_latency(const struct pk_costs *costs, uint32_t run,
                                                 uint32_t function) {
  return costs->latencies ? costs->latencies[run * costs->functions.size + function]
                          : (struct pk_latency){0};
}

static inline unsigned pk_costs_estimates(const struct pk_costs *costs) {
  return costs->profile->provenance.estimates;
}

#endif
