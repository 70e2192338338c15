// pprof's filters. A stack stays if some frame matches `focus` and none matches `ignore`; frames
// that match `hide` are then taken out of it.
#ifndef PROFKIT_MODEL_FOCUS_H
#define PROFKIT_MODEL_FOCUS_H

#include "profkit/model/costs.h"
#include "profkit/support/pattern.h"

enum { PK_FOCUS, PK_IGNORE, PK_HIDE, PK_FOCUS_PATTERNS };

// All zeros keeps everything.
struct pk_focus {
  struct pk_pattern *patterns[PK_FOCUS_PATTERNS];
  const struct pk_strpool *names;
  PK_VECTOR(uint8_t) matches; // by name
  unsigned matched;           // by any name so far
};

// A text may be null.
struct pk_error *pk_focus_start(struct pk_focus *focus, const char *const texts[PK_FOCUS_PATTERNS],
                                const struct pk_strpool *names);
void pk_focus_cleanup(struct pk_focus *focus);

static inline bool pk_focus_is_used(const struct pk_focus *focus) {
  return focus->patterns[PK_FOCUS] || focus->patterns[PK_IGNORE] || focus->patterns[PK_HIDE];
}

// A frame's state follows from its caller's, which for a root is 0.
unsigned pk_focus_enter(struct pk_focus *focus, unsigned caller_state, uint32_t name);
static inline bool pk_focus_keeps(unsigned state) {
  return state >> PK_FOCUS & 1 && !(state >> PK_IGNORE & 1);
}
static inline bool pk_focus_hides(unsigned state) { return state >> PK_HIDE & 1; }

// For costs that are not finished yet.
void pk_focus_apply(struct pk_focus *focus, struct pk_costs *costs);

// Warns of each pattern that no name has matched, and fails for one that took too long.
struct pk_error *pk_focus_finish(const struct pk_focus *focus);

#endif
