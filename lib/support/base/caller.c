#include "profkit/support/base/caller.h"

static const struct pk_caller nobody;
static _Thread_local const struct pk_caller *current = &nobody;

const struct pk_caller *pk_current_caller(void) { return current; }

const struct pk_caller *pk_set_caller(const struct pk_caller *caller) {
  const struct pk_caller *outer = current;
  current = caller;
  return outer;
}
