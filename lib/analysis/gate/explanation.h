// Where the cost of a row that has not passed comes from.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_EXPLANATION_H
#define PROFKIT_LIB_ANALYSIS_GATE_EXPLANATION_H

#include "arc_changes.h"
#include "stack_changes.h"

// Starts as all zeros but for the first four. It fills what it needs.
struct pk_explainer {
  const struct pk_side *old, *new;
  const struct pk_verdicts *verdicts;
  struct pk_arc_changes *arcs;
  struct pk_stack_changes stacks;
};

static inline void pk_explainer_cleanup(struct pk_explainer *explainer) {
  pk_stack_changes_cleanup(&explainer->stacks);
}

// For a function, its callers, such as `main > parse > hash`: at each step the one through which it
// rose most, or for a budget costs most. For the whole, the functions that rose most. The text is
// printable, and empty if the input cannot tell. C++ names are shortened to `name_width`.
void pk_put_explanation(struct pk_buffer *out, const struct pk_verdict *verdict,
                        struct pk_explainer *explainer, size_t name_width);

#endif
