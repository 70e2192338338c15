// pprof's filters. A stack stays if some frame matches `focus` and none matches `ignore`; frames
// that match `hide` are then taken out of it. A fourth pattern picks the rows of a report, and
// changes no cost. Memory: a byte per function.
#ifndef PROFKIT_MODEL_FOCUS_H
#define PROFKIT_MODEL_FOCUS_H

#include "profkit/model/profile.h"
#include "profkit/support/base/pattern.h"

enum { PK_FOCUS, PK_IGNORE, PK_HIDE, PK_PICK, PK_FOCUS_PATTERNS };

// The flags that give the patterns, without their dashes.
extern const char *const pk_focus_flags[PK_FOCUS_PATTERNS];

// All zeros keeps everything.
struct pk_focus {
  struct pk_pattern *patterns[PK_FOCUS_PATTERNS];
  const struct pk_functions *functions;
  PK_VECTOR(uint8_t) matches; // by function
  unsigned matched;           // by any function so far
};

// A text may be null.
struct pk_error *pk_focus_start(struct pk_focus *focus, const char *const texts[PK_FOCUS_PATTERNS],
                                const struct pk_functions *functions);
void pk_focus_cleanup(struct pk_focus *focus);

static inline bool pk_focus_changes_stacks(const struct pk_focus *focus) {
  return focus->patterns[PK_FOCUS] || focus->patterns[PK_IGNORE] || focus->patterns[PK_HIDE];
}

// A frame's state follows from its caller's, which for a root is 0. It fits a byte.
unsigned pk_focus_enter(struct pk_focus *focus, unsigned caller_state, uint32_t function);

// Whether the stack that ends in the frame stays.
static inline bool pk_focus_keeps(unsigned state) {
  return state >> PK_FOCUS & 1 && !(state >> PK_IGNORE & 1);
}

// Whether the frame itself then stays too.
static inline bool pk_focus_shows(unsigned state) {
  return pk_focus_keeps(state) && !(state >> PK_HIDE & 1);
}

static inline bool pk_focus_picks(struct pk_focus *focus, uint32_t function) {
  return !focus->patterns[PK_PICK] || pk_focus_enter(focus, 0, function) >> PK_PICK & 1;
}

void pk_focus_apply(struct pk_focus *focus, struct pk_profile *profile);

// Warns of each pattern that no name has matched, and fails for one that took too long.
struct pk_error *pk_focus_finish(const struct pk_focus *focus);

#endif
