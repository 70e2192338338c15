extern volatile long sink;

static inline long mix(long value) { return value & 1 ? value * sink : value - sink; }

static inline long mix_all(long count) {
  long sum = 0;
  for (long i = 0; i < count; i++)
    sum += mix(i) + mix(sum);
  return sum;
}
