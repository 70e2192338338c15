#include "profkit/support/base/arena.h"

enum { FIRST_BLOCK_SIZE = 4096, MAX_DOUBLINGS = 8 };
// An arena that has this many blocks goes on in huge pages.
enum { MANY_BLOCKS = 16, HUGE_BLOCK_SIZE = (2 << 20) - PK_ARENA_SLACK };

void *pk_arena_alloc(struct pk_arena *arena, size_t size) {
  size = (size + 7) & ~(size_t)7;
  if (size >= arena->left) {
    size_t usual_size = (size_t)FIRST_BLOCK_SIZE << PK_MIN(arena->blocks.size, MAX_DOUBLINGS);
    bool is_huge = arena->blocks.size >= MANY_BLOCKS && size < usual_size;
    arena->left = is_huge ? HUGE_BLOCK_SIZE : PK_MAX(size, usual_size);
    arena->next = (is_huge ? pk_alloc_table : pk_alloc)(arena->left + PK_ARENA_SLACK, 1);
    PK_PUSH(arena->blocks, arena->next);
  }
  void *memory = arena->next;
  arena->next += size;
  arena->left -= size;
  return memory;
}

struct pk_str pk_arena_copy(struct pk_arena *arena, struct pk_str text) {
  char *copy = pk_arena_alloc(arena, text.size + 1);
  memcpy(copy, text.data, text.size);
  return (struct pk_str){copy, text.size};
}

void pk_arena_cleanup(struct pk_arena *arena) {
  PK_FOR_EACH (block, arena->blocks)
    free(*block);
  free((void *)arena->blocks.data);
}
