// What the library leaves to the program that calls it: showing messages, and whatever takes a
// signal handler. A caller is in force for one thread, and for the threads that work for that one,
// so the library has no state that belongs to the process.
#ifndef PROFKIT_SUPPORT_BASE_CALLER_H
#define PROFKIT_SUPPORT_BASE_CALLER_H

#include "profkit/support/base/str.h"

enum pk_severity {
  PK_SEVERITY_NONE, // a line that must read exactly as a reference tool's does
  PK_SEVERITY_NOTE,
  PK_SEVERITY_WARNING,
  PK_SEVERITY_ERROR,
};

// Whether something other than messages and progress is on the user's screen.
enum pk_screen_use {
  PK_SCREEN_UNUSED,
  PK_SCREEN_PERHAPS_IN_USE, // as when results go into a pipe, whose reader may show them
  PK_SCREEN_IN_USE,
};

struct pk_progress;

// Any member may be null. Several threads may call them at once.
struct pk_caller {
  void (*show_message)(void *context, enum pk_severity severity, struct pk_str message);
  void (*show_progress)(const struct pk_progress *progress, bool is_over);
  void (*yield_screen)(enum pk_screen_use use);
  // A file is about to be made that should not outlive the program.
  void (*watch_temporary)(const char *path);
  // Reading a mapped file that has shrunk raises SIGBUS. The first gives a handle for the second.
  void *(*watch_mapping)(struct pk_str bytes, const char *name);
  void (*forget_mapping)(void *handle);
  // It must not return. Without it the program aborts.
  void (*end_for_memory)(void);
  void *context;
};

// Never null.
const struct pk_caller *pk_current_caller(void);

// Borrows the caller for this thread, and returns the one that was in force.
const struct pk_caller *pk_set_caller(const struct pk_caller *caller);

// `PK_AUTO(pk_caller_scope) scope = {pk_set_caller(caller)}` keeps it until the scope ends.
struct pk_caller_scope {
  const struct pk_caller *outer;
};

static inline void pk_caller_scope_cleanup(struct pk_caller_scope *scope) {
  pk_set_caller(scope->outer);
}

#endif
