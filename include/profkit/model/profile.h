// The profile that every input comes down to, shaped like pprof's: a call tree over locations, with
// labels on its roots and a self value per node in each column.
//
// Lines, threads and further columns cost memory, so a consumer asks for the details that it needs.
// A reader adds all that it knows, and the profile drops the rest.
// Memory: the distinct call paths, in the detail that was asked for.
#ifndef PROFKIT_MODEL_PROFILE_H
#define PROFKIT_MODEL_PROFILE_H

#include "profkit/model/attached_table.h"
#include "profkit/model/calltree.h"
#include "profkit/model/functions.h"
#include "profkit/model/latencies.h"
#include "profkit/model/provenance.h"
#include "profkit/model/slowest.h"

enum pk_detail {
  PK_KEEP_FILES = 1, // without it a reader may skip looking up a file that no label needs
  PK_KEEP_INLINING = 2,
  PK_KEEP_LINES = 4,
  PK_KEEP_THREADS = 8,
  PK_KEEP_RUNS = 16,
  PK_KEEP_ALL_COLUMNS = 32,  // else only the chosen one, and the calls
  PK_KEEP_DURATIONS = 64,    // of single calls, for percentiles
  PK_KEEP_UTILIZATION = 128, // and the attached tables
  PK_KEEP_CALLERS = 256,     // without it a reader may skip the arcs whose cost is not known
  PK_KEEP_SLOWEST_BY_FUNCTION = 512, // the limit on the longest calls then holds for each function
  // With PK_KEEP_INLINING: marks the inlined frames that the input always has, but adds no others.
  PK_KEEP_USUAL_FRAMES = 1024,
  // Keeps up to PK_RECOUNT_LIMIT threads apart, until pk_profile_recount_threads. While it is set,
  // the count of threads is an upper bound.
  PK_RECOUNT_THREADS = 1 << 15,

  PK_KEEP_SOURCE = PK_KEEP_FILES | PK_KEEP_INLINING | PK_KEEP_LINES,
  // All that a saved profile holds.
  PK_KEEP_WHOLE = PK_KEEP_SOURCE | PK_KEEP_THREADS | PK_KEEP_RUNS | PK_KEEP_ALL_COLUMNS |
                  PK_KEEP_CALLERS | PK_KEEP_DURATIONS,
};

// In a node that has children, the line is that of the call.
struct pk_location {
  uint32_t function;
  uint32_t line;   // 0 if it is not known
  uint32_t file;   // a text, if the line is in another file than the function; else PK_NO_TEXT
  bool is_inlined; // into the function of the node's parent
};

// Whose stacks a root holds. The names are texts, and any field is 0 where it is not known.
struct pk_labels {
  uint64_t process, thread;
  uint32_t process_name, thread_name;
  uint32_t run; // from 1
  uint32_t has_thread;
};

enum pk_unit { PK_UNIT_COUNT, PK_UNIT_NANOSECONDS, PK_UNIT_BYTES };

#define PK_CALLS "calls"

// One event. Values of different columns are never added. Sums stop at UINT64_MAX.
struct pk_value_column {
  const char *name;  // for --event, such as `time`, `samples` or `cycles`
  const char *alias; // the input's own name for it, such as `Ir`; may be null
  const char *clock; // of a time: `wall`, `CPU` or `GPU`; null if it is not known
  enum pk_unit unit;
  bool is_exact;          // counted, so that a repeat of the run gives the same figures
  uint64_t sample_weight; // what one sample adds, on average; 0 unless it is known to be sampled
  bool is_default, is_kept;
  bool is_in_input;                // that is being read
  struct pk_u64_vector self;       // by node; may be shorter than the tree
  struct pk_u64_vector arc_totals; // by recorded arc; likewise
};

// A call that the input records outside any stack.
struct pk_recorded_arc {
  uint32_t caller; // a location, or PK_NO_ID for what ran without a caller
  uint32_t callee; // a function
  uint64_t calls;
  uint32_t run; // as in pk_labels
};

// What a saved profile keeps of the durations of a function's calls.
struct pk_saved_latency {
  uint32_t function, run;
  struct pk_latency latency; // without a total
};

enum { PK_RUN_LIMIT = 1000, PK_RECOUNT_LIMIT = 10000 };

enum { PK_UTILIZATION_BINS = 512 };

// How long a GPU ran kernels in each of the equal parts of a run. Times are nanoseconds, on the
// clock of --from and --to.
struct pk_utilization {
  uint32_t device; // a text
  uint64_t from, to;
  uint64_t bin_width; // the last bin that is used may be cut short
  uint64_t busy[PK_UTILIZATION_BINS];
};

// Starts as all zeros but for the first three, which it borrows.
struct pk_profile {
  struct pk_functions *functions;
  unsigned details;
  const char *event; // the column that was asked for, or null for the reader's default

  struct pk_provenance provenance;
  struct pk_calltree tree;
  struct pk_u64_vector path_hashes; // by node, for pk_profile_child

  // Only with lines or inlining. Otherwise a location's id is its function's.
  PK_VECTOR(struct pk_location) locations;
  struct pk_idmap places, location_ids;
  // Without PK_KEEP_INLINING this input has no inlined frames, and their callers bear the cost.
  bool has_optional_inlining;

  struct pk_strpool *label_sets; // of struct pk_labels
  struct pk_idmap threads;       // that have been counted

  // While an input is read. See pk_profile_start_run.
  uint32_t first_run, unlabelled_set;
  struct pk_remap runs_by_process; // by its name, for an input that has several runs

  PK_VECTOR(struct pk_value_column) columns;
  uint32_t default_column;

  // With `has_recorded_totals` the tree is an estimate, and the totals of functions and arcs come
  // from these instead: an arc's total leaves out recursive calls, so that those into a function
  // add up to its total. Without it they are callers whose cost is not known.
  PK_VECTOR(struct pk_recorded_arc) arcs;
  struct pk_idmap arc_ids, callers_in_runs;
  bool has_recorded_totals;

  // Of single calls, if they were asked for and the input has them.
  bool has_single_calls;
  struct pk_latencies durations;
  struct pk_id_vector duration_nodes; // by key, once the tree has been rewritten
  struct pk_slowest slowest;
  PK_VECTOR(struct pk_saved_latency) saved_latencies;

  // Of GPUs.
  PK_VECTOR(struct pk_utilization) utilization;
  PK_VECTOR(struct pk_attached_table) tables; // in the order in which to show them
};

void pk_profile_cleanup(struct pk_profile *profile);
// For a reader that has to start again. It must have added only nodes and durations.
void pk_profile_forget_stacks(struct pk_profile *profile);

// Runs

// What is added between these two calls is a further run, or as many as the input has itself.
void pk_profile_start_run(struct pk_profile *profile);
void pk_profile_end_run(struct pk_profile *profile);

// The profile's number for a run of the input, which gives 0 if it has only one.
uint32_t pk_profile_number_run(struct pk_profile *profile, uint32_t run);

struct pk_error *pk_check_run_count(uint64_t count);

// The runs that it keeps apart; at least 1.
static inline uint32_t pk_profile_run_count(const struct pk_profile *profile) {
  return profile->details & PK_KEEP_RUNS ? (uint32_t)PK_MAX(profile->provenance.run_count, 1) : 1;
}

// Columns

struct pk_column_key {
  struct pk_str name;
  enum pk_unit unit;
  const char *clock;
  bool is_default; // only the first input's counts
  struct pk_str alias;
  bool is_exact;
};

// Finds or adds. It fails if the inputs disagree on what the column measures.
struct pk_error *pk_profile_add_column(struct pk_profile *profile, struct pk_column_key key,
                                       uint32_t *column);
// The column of call counts. A function's calls are those of its own nodes, without their children.
uint32_t pk_profile_add_calls_column(struct pk_profile *profile);
// PK_NO_ID if there is none of that name.
uint32_t pk_profile_find_column(const struct pk_profile *profile, const char *name);
// The one that was asked for, or the default. The error lists those that there are.
struct pk_error *pk_profile_chosen_column(const struct pk_profile *profile, uint32_t *column);
// Call this after each of several inputs. It fails if that one has columns, but not the chosen one.
struct pk_error *pk_profile_finish_input(struct pk_profile *profile, const char *name);

// Whether their values can be set side by side. Wall and CPU time can, but neither with a GPU's.
bool pk_columns_are_comparable(const struct pk_value_column *a, const struct pk_value_column *b);

// Such as `wall time` or `samples`.
void pk_put_measure(struct pk_buffer *out, const struct pk_value_column *column);

static inline uint64_t pk_value_at(const struct pk_u64_vector *values, uint32_t index) {
  return index < values->size ? values->data[index] : 0;
}

// Building the tree

uint32_t pk_profile_add_detailed_location(struct pk_profile *profile, struct pk_location location);

static inline bool pk_profile_has_locations(const struct pk_profile *profile) {
  return profile->details & (PK_KEEP_LINES | PK_KEEP_INLINING);
}

// For an input with optional inlining.
static inline bool pk_profile_adds_inlined_frames(const struct pk_profile *profile) {
  return (profile->details & (PK_KEEP_INLINING | PK_KEEP_USUAL_FRAMES)) == PK_KEEP_INLINING;
}

// Finds or adds.
static inline uint32_t pk_profile_add_location(struct pk_profile *profile,
                                               struct pk_location location) {
  return pk_profile_has_locations(profile) ? pk_profile_add_detailed_location(profile, location)
                                           : location.function;
}

// The location at which a function starts, for an input that knows no other lines.
static inline uint32_t pk_profile_add_entry(struct pk_profile *profile, uint32_t function) {
  return pk_profile_add_location(
      profile, (struct pk_location){function, profile->functions->data[function].line});
}

// The parent for the roots that have these labels. That of roots without any is PK_NO_ID.
uint32_t pk_profile_add_labels(struct pk_profile *profile, struct pk_labels labels);

static inline struct pk_path pk_profile_root_path(const struct pk_profile *profile,
                                                  uint32_t parent) {
  return pk_root_path(parent == PK_NO_ID ? profile->unlabelled_set : ~parent);
}

// Finds or adds.
uint32_t pk_profile_child(struct pk_profile *profile, uint32_t parent, uint32_t location);

static inline void pk_add_value_at(struct pk_u64_vector *values, uint32_t index, uint64_t amount) {
  PK_GROW_TO(*values, index);
  values->data[index] = pk_add_capped(values->data[index], amount);
}

static inline void pk_profile_add(struct pk_profile *profile, uint32_t node, uint32_t column,
                                  uint64_t amount) {
  if (profile->columns.data[column].is_kept)
    pk_add_value_at(&profile->columns.data[column].self, node, amount);
}

// For an input that has each call's duration. Its cost is added apart from this.
struct pk_error *pk_profile_add_single_call(struct pk_profile *profile, uint32_t node,
                                            struct pk_single_call call);

// Finds or adds, and adds the calls.
uint32_t pk_profile_add_arc(struct pk_profile *profile, struct pk_recorded_arc arc);

static inline void pk_profile_add_to_arc(struct pk_profile *profile, uint32_t arc, uint32_t column,
                                         uint64_t total) {
  if (profile->columns.data[column].is_kept)
    pk_add_value_at(&profile->columns.data[column].arc_totals, arc, total);
}

// Reading it

static inline struct pk_location pk_profile_location(const struct pk_profile *profile,
                                                     uint32_t location) {
  return pk_profile_has_locations(profile) ? profile->locations.data[location]
                                           : (struct pk_location){location};
}

static inline struct pk_location pk_node_location(const struct pk_profile *profile, uint32_t node) {
  return pk_profile_location(profile, pk_calltree_name(&profile->tree, node));
}

static inline uint32_t pk_node_function(const struct pk_profile *profile, uint32_t node) {
  return pk_node_location(profile, node).function;
}

// The node of a key of `durations`, or PK_NO_ID if a filter has dropped those calls.
static inline uint32_t pk_duration_node(const struct pk_profile *profile, uint32_t key) {
  return profile->duration_nodes.size ? profile->duration_nodes.data[key] : key;
}

// The text of the file that the line is in.
static inline uint32_t pk_location_file(const struct pk_profile *profile,
                                        struct pk_location location) {
  return location.file ? location.file : profile->functions->data[location.function].file;
}

// For a number from pk_calltree_root_set.
struct pk_labels pk_profile_labels(const struct pk_profile *profile, uint32_t root_set);

// The functions that it has, by id; for the caller to release.
struct pk_id_vector pk_profile_list_functions(const struct pk_profile *profile);

#endif
