// Looks up each number of a sorted array.
#include <stdlib.h>

__attribute__((noinline)) int compare(int a, int b) { return (a > b) - (a < b); }

int find(const int *items, int count, int key) {
  for (int low = 0, high = count; low < high;) {
    int middle = low + (high - low) / 2;
    int order = compare(key, items[middle]);
    if (order == 0)
      return middle;
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  return -1;
}

int main(int argc, char **argv) {
  int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000, missed = 0;
  int *items = calloc((size_t)count, sizeof *items);
  for (int i = 0; i < count; i++)
    items[i] = 2 * i;
  for (int i = 0; i < count; i++)
    missed += find(items, count, 2 * i) != i;
  free(items);
  return missed != 0;
}
