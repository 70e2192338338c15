#include "shared.h"

#include <stdlib.h>

volatile long sink;
long other(long count);

#define TEN(code) code code code code code code code code code code

// The linker can drop this one. Its lines then start at address 0, and reach into the real code.
void unused(void) { TEN(TEN(TEN(sink += 3;))) }

static __attribute__((noinline)) long scaled(long count, long factor) {
  return mix_all(count) * factor;
}

int main(int argc, char **argv) {
  if (mix_all(argc) == 77)
    abort();
  return (int)(scaled(atol(argv[0]), 3) + other(argc));
}
