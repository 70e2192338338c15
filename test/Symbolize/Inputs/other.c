#include "../Inputs/shared.h"

static __attribute__((noinline)) long scaled(long count) { return mix_all(count + sink) * 5; }

long other(long count) { return count > 4 ? scaled(count) + 1 : mix_all(count); }
