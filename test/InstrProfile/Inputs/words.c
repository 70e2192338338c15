// Has what the version of a profile bears on: long functions, compound conditions, indirect calls
// and copies of varying size.
#include <stdlib.h>
#include <string.h>

#define LONG_FUNCTION(name, step)                                                                  \
  __attribute__((noinline)) static int name(int n) {                                               \
    int sum = 0;                                                                                   \
    for (int i = 0; i < n; i++) {                                                                  \
      if (i % step == 0 && (n > 40 || i > 9))                                                      \
        sum += i;                                                                                  \
      else if (i % 7 == 1)                                                                         \
        sum ^= n;                                                                                  \
      while (sum > 900)                                                                            \
        sum /= 3;                                                                                  \
    }

LONG_FUNCTION(by_two, 2) return sum;
}
LONG_FUNCTION(by_three, 3) return sum > 5 ? sum : 1;
}
LONG_FUNCTION(by_four, 4) return sum < 5 ? sum : 2;
}
LONG_FUNCTION(by_five, 5) return sum == 5 ? sum : 3;
}

int (*volatile steps[])(int) = {by_two, by_two, by_two, by_three, by_four, by_five, abs};
char from[64], to[64];

int main(int argc, char **argv) {
  int total = 0;
  for (int n = 0; argc > 1 && n < (int)strtol(argv[1], NULL, 10); n++) {
    total += steps[n % 7](n);
    memcpy(to, from, (size_t)(n % 3 ? 8 : n % 60));
  }
  return total == 1;
}
