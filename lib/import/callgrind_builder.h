// Collects the functions, costs and calls of callgrind files in one cost graph.
// Memory: the distinct names and sites of all files.
#ifndef PROFKIT_LIB_IMPORT_CALLGRIND_BUILDER_H
#define PROFKIT_LIB_IMPORT_CALLGRIND_BUILDER_H

#include "profkit/model/cost_graph.h"

// A function as a file names it. The texts are those of the profile's functions.
struct pk_callgrind_function {
  uint32_t module, file;
  uint32_t spelling; // with any suffixes, such as `f'2'main`
  uint32_t name;     // without them
  uint32_t variant;
  bool is_recursive, is_outside;
};

// Starts as all zeros but for the graph's profile and the pool of threads.
struct pk_callgrind_builder {
  struct pk_cost_graph graph;
  // Each thread has vertices of its own even if the profile drops threads, since that keeps one
  // thread's costs out of the stacks that are estimated for another.
  struct pk_strpool *threads;                      // of struct pk_labels
  uint32_t thread, root_parent;                    // of the part that is being read
  struct pk_idmap places, thread_places, vertices; // a vertex's id is one more than here
  struct pk_idmap ends, sites;
  // By vertex: whether its file lists the calls of roots, and so none are to be inferred.
  PK_VECTOR(bool) has_listed_roots;
};

void pk_callgrind_builder_cleanup(struct pk_callgrind_builder *builder);

void pk_callgrind_enter_thread(struct pk_callgrind_builder *builder, struct pk_labels labels);

// These two find or add.
uint32_t pk_callgrind_add_vertex(struct pk_callgrind_builder *builder,
                                 const struct pk_callgrind_function *function,
                                 bool has_listed_roots);
uint32_t pk_callgrind_add_site(struct pk_callgrind_builder *builder, uint32_t vertex,
                               uint32_t callee, uint32_t file, uint32_t line);

// Adds a call from outside for the cost of each vertex that its callers do not account for, such as
// that of a thread's first function or a signal handler.
void pk_callgrind_add_roots(struct pk_callgrind_builder *builder);

#endif
