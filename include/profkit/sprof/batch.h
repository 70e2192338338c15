// Top-level frames on their way into a profile: one file's, or the result of a transform. In a
// normalized batch each key has one frame, whose children are sorted. Memory: all of its frames, in
// one array.
#ifndef PROFKIT_SPROF_BATCH_H
#define PROFKIT_SPROF_BATCH_H

#include "profkit/pgo/summary.h"
#include "profkit/sprof/names.h"
#include "profkit/support/base/error.h"
#include "profkit/support/base/remap.h"

// Properties of a whole profile.
struct pk_sprof_traits {
  bool is_context_sensitive, is_probe_based, is_flow_sensitive, is_preinlined, is_partial;
  bool is_md5;
  bool has_unique_suffix; // recorded because hashes do not show `.__uniq.`
  bool has_source_files;
  bool is_partly_flow_sensitive; // it is a sum of profiles with and without that flag
};

// Gives `sum` the traits of both, or fails if such profiles do not mix. MD5 is left to the caller.
struct pk_error *pk_sprof_unite_traits(struct pk_sprof_traits *sum,
                                       const struct pk_sprof_traits *added);

// The totals of the frames that were left out for their checksums.
struct pk_sprof_mismatches {
  uint64_t functions;
  uint64_t inlinees; // their callers' totals still hold these
};

static inline void pk_sprof_count_mismatch(struct pk_sprof_mismatches *mismatches,
                                           const struct pk_sprof_entry *frame) {
  uint64_t *sum = frame->key & PK_SPROF_INLINEE ? &mismatches->inlinees : &mismatches->functions;
  *sum = pk_add_capped(*sum, frame->count);
}

static inline void pk_sprof_add_mismatches(struct pk_sprof_mismatches *sum,
                                           struct pk_sprof_mismatches added) {
  sum->functions = pk_add_capped(sum->functions, added.functions);
  sum->inlinees = pk_add_capped(sum->inlinees, added.inlinees);
}

// When a function first ran, from GCC's version 3.
struct pk_sprof_timestamp {
  uint32_t name;
  uint64_t time;
};

// The first thing that went wrong while adding up a function.
enum pk_sprof_merge_status { PK_SPROF_MERGED, PK_SPROF_OVERFLOW, PK_SPROF_CHECKSUM_MISMATCH };

struct pk_sprof_function {
  size_t frame;       // index in the batch's entries
  bool is_disordered; // its children may be unsorted or repeated
  enum pk_sprof_merge_status merge_status;
};

struct pk_sprof_batch {
  const struct pk_sprof_names *names;
  struct pk_sprof_traits traits;
  struct pk_sprof_entries entries;
  PK_VECTOR(struct pk_sprof_function) functions;
  struct pk_buffer symbol_list; // names that each end in a NUL
  PK_VECTOR(struct pk_sprof_timestamp) timestamps;
  struct pk_sprof_mismatches mismatches;
  struct pk_summary stored_summary;
  size_t condensed_size;  // the number of entries after the last condensing
  bool has_stored_traits; // the file's format has flags for them
  bool prefers_hottest;   // where checksums differ; clearing the batch keeps this setting
};

// Empties the batch, but keeps its memory for the next use.
void pk_sprof_batch_clear(struct pk_sprof_batch *batch, const struct pk_sprof_names *names);
void pk_sprof_batch_cleanup(struct pk_sprof_batch *batch);

static inline struct pk_sprof_entry *
pk_sprof_batch_frame(const struct pk_sprof_batch *batch, const struct pk_sprof_function *function) {
  return &batch->entries.data[function->frame];
}

// Adds a copy of a frame as a top-level one, and returns the copy.
struct pk_sprof_entry *pk_sprof_batch_add(struct pk_sprof_batch *batch,
                                          const struct pk_sprof_entry *frame, uint32_t key);

// Adds copies of all that `added` holds but its traits. The batch must be normalized afterwards.
void pk_sprof_batch_append(struct pk_sprof_batch *batch, const struct pk_sprof_batch *added);

enum pk_sprof_attribute_rule { PK_SPROF_FIRST_ATTRIBUTES, PK_SPROF_LAST_GIVEN_ATTRIBUTES };

// Sorts what is disordered, and adds up functions with one key and children with one key and name.
// Of frames whose checksums differ, only those with the first or the hottest one count.
void pk_sprof_batch_normalize(struct pk_sprof_batch *batch, enum pk_sprof_attribute_rule rule);

// For profiles joined with `cat`, which repeat their functions: whenever the batch has grown much,
// normalizes it and gives back the room of the repeats.
void pk_sprof_batch_condense(struct pk_sprof_batch *batch, enum pk_sprof_attribute_rule rule);

// Changes every name, in contexts too. The batch must be normalized afterwards.
void pk_sprof_batch_rename(struct pk_sprof_batch *batch,
                           uint32_t (*rename)(void *context, uint32_t name), void *context);

// Keeps the low bits of every discriminator, and says whether any had more. The batch must be
// normalized afterwards.
bool pk_sprof_batch_cut_discriminators(struct pk_sprof_batch *batch, unsigned bits);

// Remembers the hash of each name. All zeros is empty.
struct pk_sprof_hasher {
  struct pk_sprof_batch *batch;
  struct pk_remap hashes; // from the id of a name to that of its hash
};

static inline void pk_sprof_hasher_cleanup(struct pk_sprof_hasher *hasher) {
  pk_remap_cleanup(&hasher->hashes);
}

// Gives the batch MD5 names, and normalizes it.
void pk_sprof_batch_hash_names(struct pk_sprof_batch *batch, struct pk_sprof_hasher *hasher);

// Prints a line, in llvm-profdata's words, for each function that did not add up. `file` may be
// null.
void pk_sprof_batch_report_merge_status(const struct pk_sprof_batch *batch, const char *file);

// Sorts the callees of a line. Fails if they are many or repeated.
static inline bool pk_sprof_sort_callees(struct pk_sprof_entry *callees, size_t count) {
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
