unsigned in_library(unsigned value) {
  for (unsigned i = 0; i < 100; i++)
    value = value * value + i;
  return value;
}
