// Counts of ranges and branches, by a number that stands for their context. They are logged and
// then sorted, which groups them by context. All zeros is empty.
// Memory: the distinct ranges and branches, and a small multiple of the distinct counts.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_TALLY_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_TALLY_H

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/sort.h"

// A branch, or a range of instructions that ran one after another, with both its ends.
struct pk_span {
  uint64_t from, to;
  bool is_branch;
};

struct pk_tally {
  struct pk_idmap span_ids; // by a hash of the span; where that is taken, by the next free one
  PK_VECTOR(struct pk_span) spans;
  PK_VECTOR(struct pk_keyed) counts; // a key is the pair of a context and an index in `spans`
  size_t condensed_size;
};

void pk_tally_cleanup(struct pk_tally *tally);

// Finds or adds it, and returns its index.
uint32_t pk_tally_span(struct pk_tally *tally, struct pk_span span);
void pk_tally_add(struct pk_tally *tally, uint32_t context, uint32_t span, uint64_t count);

// The counts of one context, each span once.
struct pk_tally_group {
  const struct pk_keyed *data;
  size_t size;
  uint32_t context;
};

// Goes to the group with the next higher context, if there is one. Start with all zeros, and add
// nothing on the way.
bool pk_tally_next_group(struct pk_tally *tally, struct pk_tally_group *group);

static inline const struct pk_span *pk_span_of(const struct pk_tally *tally,
                                               const struct pk_keyed *count) {
  return &tally->spans.data[(uint32_t)count->key];
}

#endif
