// A sample's call stack as addresses, from its chain, its copy of the stack, or its open calls.
// Memory: the deepest stack, and a pointer for each address that was unwound.
#ifndef PROFKIT_LIB_PERF_STACK_STACK_H
#define PROFKIT_LIB_PERF_STACK_STACK_H

#include "../symbols/binaries.h"
#include "profkit/perf/samples.h"

// A return address has been moved back by one, into its call.
struct pk_perf_frame {
  uint64_t address;
  enum pk_perf_mode mode;
};

PK_DEFINE_VECTOR(pk_perf_frames, struct pk_perf_frame)

// Starts as all zeros but for the first, and is used by one thread.
struct pk_perf_stack {
  struct pk_perf_binaries *binaries;

  struct pk_perf_frames frames; // innermost first; never empty
  bool is_cut;                  // its outer frames were not recorded, or cannot be found

  struct pk_idmap places; // a module and an offset
  PK_VECTOR(const struct pk_unwind_rule *) rules;
};

void pk_perf_stack_cleanup(struct pk_perf_stack *stack);

// `view` is the sample's process.
void pk_perf_stack_read(struct pk_perf_stack *stack, const struct pk_perf_sample *sample,
                        struct pk_perf_view view);

// Whether samples with a copy of the stack can be unwound on the recording's machine.
bool pk_perf_can_unwind(const struct pk_perf_recording *recording,
                        const struct pk_perf_event *event);

// unwind.c: appends the user frames of such a sample, starting with the interrupted one.
void pk_perf_unwind(struct pk_perf_stack *stack, const struct pk_perf_sample *sample,
                    struct pk_perf_view view);

// unwind.c: inserts the caller of `leaf`, the innermost user frame, if only a register holds it.
void pk_perf_add_leaf_caller(struct pk_perf_stack *stack, const struct pk_perf_sample *sample,
                             struct pk_perf_view view, size_t leaf);

#endif
