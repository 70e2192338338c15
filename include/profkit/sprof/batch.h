// Top-level frames on their way into a profile: one file's, or the result of a transform.
#ifndef PROFKIT_SPROF_BATCH_H
#define PROFKIT_SPROF_BATCH_H

#include "profkit/sprof/names.h"

// Properties of a whole profile.
struct pk_sprof_traits {
  bool is_context_sensitive, is_probe_based, is_flow_sensitive, is_preinlined, is_partial;
  bool is_md5;
  bool has_unique_suffix; // recorded because hashes do not show `.__uniq.`
};

// The first thing that went wrong while adding up a function.
enum pk_sprof_trouble { PK_SPROF_FINE, PK_SPROF_OVERFLOW, PK_SPROF_CHECKSUM_MISMATCH };

struct pk_sprof_function {
  size_t frame;       // index in the batch's entries
  bool is_disordered; // its children may be unsorted or repeated
  enum pk_sprof_trouble trouble;
};

struct pk_sprof_batch {
  const struct pk_sprof_names *names;
  struct pk_sprof_traits traits;
  struct pk_sprof_entries entries;
  PK_VECTOR(struct pk_sprof_function) functions;
  struct pk_buffer symbol_list; // names that each end in a NUL
};

// Keeps the memory.
void pk_sprof_batch_clear(struct pk_sprof_batch *batch, const struct pk_sprof_names *names);
void pk_sprof_batch_cleanup(struct pk_sprof_batch *batch);

static inline struct pk_sprof_entry *
pk_sprof_batch_frame(const struct pk_sprof_batch *batch, const struct pk_sprof_function *function) {
  return &batch->entries.data[function->frame];
}

// Adds a copy of a frame as a top-level one, and returns the copy.
struct pk_sprof_entry *pk_sprof_batch_add(struct pk_sprof_batch *batch,
                                          const struct pk_sprof_entry *frame, uint32_t key);

enum pk_sprof_attribute_rule { PK_SPROF_FIRST_ATTRIBUTES, PK_SPROF_LAST_GIVEN_ATTRIBUTES };

// Sorts what is disordered, and adds up functions with one key and children with one key and name.
// A frame whose checksum differs from an earlier one's is left out.
void pk_sprof_batch_normalize(struct pk_sprof_batch *batch, enum pk_sprof_attribute_rule rule);

// Changes every name, in contexts too. The batch must be normalized afterwards.
void pk_sprof_batch_rename(struct pk_sprof_batch *batch,
                           uint32_t (*rename)(void *context, uint32_t name), void *context);

// Sorts the callees at the end of `entries`, from `first` on. Fails if they are many or repeated.
static inline bool pk_sprof_sort_callees(struct pk_sprof_entries *entries, size_t first) {
  struct pk_sprof_entry *callees = entries->data + first;
  size_t count = entries->size - first;
  bool is_sorted = count <= 16;
  for (size_t next = 1; next < count && is_sorted; next++) {
    struct pk_sprof_entry callee = callees[next];
    size_t at = next;
    for (; at && callees[at - 1].name > callee.name; at--)
      callees[at] = callees[at - 1];
    callees[at] = callee;
    is_sorted = !at || callees[at - 1].name != callee.name;
  }
  return is_sorted;
}

#endif
