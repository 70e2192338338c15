// The program behind the examples in this folder: it sorts numbers and checks the result.
#include <stdio.h>
#include <stdlib.h>

static void merge(int *items, int half, int count, int *spare) {
  for (int left = 0, right = half, to = 0; to < count; to++)
    spare[to] =
        items[right == count || (left < half && items[left] <= items[right]) ? left++ : right++];
  for (int i = 0; i < count; i++)
    items[i] = spare[i];
}

void sort(int *items, int count, int *spare) {
  if (count < 2)
    return;
  sort(items, count / 2, spare);
  sort(items + count / 2, count - count / 2, spare);
  merge(items, count / 2, count, spare);
}

void fill(int *items, int count) {
  unsigned state = 1;
  for (int i = 0; i < count; i++)
    items[i] = (int)((state = state * 1664525 + 1013904223) >> 8);
}

int is_sorted(const int *items, int count) {
  for (int i = 1; i < count; i++)
    if (items[i - 1] > items[i])
      return 0;
  return 1;
}

int main(int argc, char **argv) {
  int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000000;
  int *items = calloc(2 * (size_t)count, sizeof *items);
  fill(items, count);
  sort(items, count, items + count);
  int failed = !is_sorted(items, count);
  puts(failed ? "not sorted" : "sorted");
  free(items);
  return failed;
}
