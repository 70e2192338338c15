#include "profkit/support/base/arena.h"

enum { FIRST_BLOCK_SIZE = 4096, MAX_DOUBLINGS = 8 };

void *pk_arena_alloc(struct pk_arena *arena, size_t size) {
  size = (size + 7) & ~(size_t)7;
  if (size >= arena->left) {
    size_t usual_size = (size_t)FIRST_BLOCK_SIZE << PK_MIN(arena->blocks.size, MAX_DOUBLINGS);
    arena->left = PK_MAX(size, usual_size);
    arena->next = pk_alloc(arena->left + PK_ARENA_SLACK, 1);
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
