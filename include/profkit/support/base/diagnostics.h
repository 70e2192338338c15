// Warnings, notes and progress. They go to the caller that is in force.
#ifndef PROFKIT_SUPPORT_BASE_DIAGNOSTICS_H
#define PROFKIT_SUPPORT_BASE_DIAGNOSTICS_H

#include "profkit/support/base/caller.h"
#include "profkit/support/base/error.h"

void pk_warn(const char *format, ...) PK_PRINTF(1);
// Something that the user should know, although nothing is wrong.
void pk_note(const char *format, ...) PK_PRINTF(1);
// Without a prefix, for lines that must read exactly as a reference tool's do.
void pk_notify(const char *format, ...) PK_PRINTF(1);
// For what a report can do without, such as debug information that cannot be read. It warns of the
// error, frees it, and says whether there was one.
bool pk_warn_of(struct pk_error *error);

static inline const char *pk_plural(uint64_t count) { return count == 1 ? "" : "s"; }

// Work that may take long. One thread at a time may use it. All zeros shows nothing.
struct pk_progress {
  const char *activity;
  uint64_t total, done;
  void (*show)(const struct pk_progress *progress, bool is_over);
};

// A total of 0 means an unknown number of bytes.
struct pk_progress pk_progress_start(const char *activity, uint64_t total);
void pk_progress_advance(struct pk_progress *progress, uint64_t amount);
void pk_progress_cleanup(struct pk_progress *progress);

// Keeps progress out of the way of what else is shown, from now on.
void pk_yield_screen(enum pk_screen_use use);

#endif
