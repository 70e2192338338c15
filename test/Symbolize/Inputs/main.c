#include "shared.h"

#include <stdlib.h>

volatile long sink;
long other(long count);

#define TEN(code) code code code code code code code code code code

#ifndef WITHOUT_UNUSED
void unused(void) { TEN(TEN(TEN(sink += 3;))) }
#endif

static __attribute__((noinline)) long scaled(long count, long factor) {
  return mix_all(count) * factor;
}

int main(int argc, char **argv) {
  if (mix_all(argc) == 77)
    abort();
  return (int)(scaled(strtol(argv[0], NULL, 0), 3) + other(argc));
}
