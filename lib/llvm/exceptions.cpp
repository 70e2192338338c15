#include "profkit/llvm/bridge.h"

bool pk_cxx_try(void (*call)(void *context), void *context) {
  try {
    call(context);
    return true;
  } catch (...) {
    return false;
  }
}
