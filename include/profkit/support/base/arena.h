// Memory that dies together. Allocations never move; all zeros is an empty arena.
#ifndef PROFKIT_SUPPORT_BASE_ARENA_H
#define PROFKIT_SUPPORT_BASE_ARENA_H

#include "profkit/support/base/str.h"

// Readable bytes after every allocation, so that text can be copied in whole blocks.
enum { PK_ARENA_SLACK = 64 };

struct pk_arena {
  PK_VECTOR(char *) blocks;
  char *next;
  size_t left;
};

// Zeroed and aligned to 8 bytes.
void *pk_arena_alloc(struct pk_arena *arena, size_t size);
// The copy is followed by a NUL.
struct pk_str pk_arena_copy(struct pk_arena *arena, struct pk_str text);
void pk_arena_cleanup(struct pk_arena *arena);

#endif
