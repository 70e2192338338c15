// The ranges and branches of a recording by calling context: what unwinding gives, and what an
// unsymbolized profile holds. With probes a context is a stack of call addresses. Without, it is
// the source frames down to the function that the range is in. Context 0 is the empty one.
// Memory: the contexts, and the distinct ranges and branches of each.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_COUNTERS_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_COUNTERS_H

#include "../code.h"
#include "profkit/profgen/context_options.h"
#include "profkit/support/base/id_set.h"
#include "tally.h"
#include "tree.h"

struct pk_context_counters {
  struct pk_code *code;
  const struct pk_context_options *options;
  struct pk_tally tally;
  struct pk_context_tree tree; // without probes, a context is one of its nodes
  struct pk_strpool *stacks;   // with probes, it is one of these arrays of addresses
};

// The arguments are borrowed.
struct pk_context_counters pk_context_counters_start(struct pk_code *code,
                                                     const struct pk_sprof_names *names,
                                                     const struct pk_context_options *options);
void pk_context_counters_cleanup(struct pk_context_counters *counters);

// Call addresses, outermost first.
struct pk_call_stack {
  const uint64_t *data;
  size_t size;
};

struct pk_call_stack pk_context_stack(const struct pk_context_counters *counters, uint32_t context);

// Both shorten their argument as the options say, and find or add what is left. The first gives a
// context of a probe build. The second gives a node of the tree; its `calls` are from pk_call_site.
uint32_t pk_add_stack_context(struct pk_context_counters *counters, struct pk_u64_vector *stack);
uint32_t pk_add_source_context(struct pk_context_counters *counters, struct pk_u64_vector *calls,
                               uint32_t function_name);

// A context as it stands between the brackets of an unsymbolized profile: `main:1 @ work`, or with
// probes `0x927 @ 0xb46`, whose addresses are counted from `base`.
void pk_put_context_label(struct pk_buffer *out, const struct pk_context_counters *counters,
                          uint32_t context, uint64_t base);
struct pk_error *pk_parse_context_label(struct pk_context_counters *counters, struct pk_str label,
                                        uint64_t base, uint32_t *context);

// Both have frames, and all but the innermost are equal.
static inline bool pk_have_same_callers(struct pk_code_frames a, struct pk_code_frames b) {
  if (!a.size || a.size != b.size)
    return false;
  for (size_t i = 0; i + 1 < a.size; i++)
    if (a.data[i].name != b.data[i].name || a.data[i].line != b.data[i].line ||
        a.data[i].discriminator != b.data[i].discriminator)
      return false;
  return true;
}

// The functions that hold a call of a stack, the start of a range, or either end of a branch.
struct pk_id_set pk_find_sampled_functions(const struct pk_context_counters *counters);

#endif
