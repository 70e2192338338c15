extern volatile long sink;

static inline void leaf(int i) {
  if (i % 3)
    sink ^= i;
  else
    sink += sink * i;
}

void padding(void) { sink = 4; }

void second(int count) {
  for (int i = 0; i < count; i++)
    leaf(i);
}
