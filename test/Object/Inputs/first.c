volatile long sink;
void second(int count);

static inline void inner(int i) {
  if (i & 1)
    sink += i * sink;
  else
    sink -= 3;
}

void before(void) { sink++; }

void first(int count) {
  for (int i = 0; i < count; i++)
    inner(i);
  second(count);
}
