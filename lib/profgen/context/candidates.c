// Equally hot calls of one function tie, and a size limit may admit only some of them. This binary
// heap is the bottom-up kind that llvm-profgen has, so that the same ones win.
#include "candidates.h"

static bool is_better(const struct pk_inline_candidate *a, const struct pk_inline_candidate *b) {
  if (!a->size != !b->size)
    return !a->size;
  if (a->weight != b->weight)
    return a->weight > b->weight;
  return a->size != b->size ? a->size < b->size : a->name_hash > b->name_hash;
}

static void sift_up(struct pk_inline_candidate *heap, size_t at, struct pk_inline_candidate item) {
  for (; at && is_better(&item, &heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = item;
}

void pk_push_candidate(struct pk_inline_candidates *queue, struct pk_inline_candidate candidate) {
  PK_PUSH(*queue, candidate);
  sift_up(queue->data, queue->size - 1, candidate);
}

struct pk_inline_candidate pk_pop_candidate(struct pk_inline_candidates *queue) {
  struct pk_inline_candidate *heap = queue->data, best = heap[0];
  size_t size = --queue->size, hole = 0;
  for (size_t child = 1; child < size; child = 2 * hole + 1) {
    if (child + 1 < size && !is_better(&heap[child], &heap[child + 1]))
      child++;
    heap[hole] = heap[child];
    hole = child;
  }
  sift_up(heap, hole, heap[size]);
  return best;
}
