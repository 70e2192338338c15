// Calls `spin` as often as its argument says, and `steady` a hundred times.
#include <stdlib.h>

#ifndef FACTOR
#define FACTOR 1
#endif

static volatile unsigned long sink;

__attribute__((noinline)) static void spin(void) {
  for (int i = 0; i < 2000 * FACTOR; i++)
    sink += (unsigned long)i;
}

__attribute__((noinline)) static void steady(void) {
  for (int i = 0; i < 2000; i++)
    sink ^= (unsigned long)i;
}

__attribute__((noinline)) static void outer(long count) {
  while (count--)
    spin();
}

int main(int argc, char **argv) {
  outer(argc > 1 ? strtol(argv[1], NULL, 10) : 100);
  for (int i = 0; i < 100; i++)
    steady();
  return 0;
}
