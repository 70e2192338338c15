#include "profkit/support/base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

static void *checked(void *memory) {
  if (!memory)
    pk_out_of_memory();
  return memory;
}

void *pk_alloc(size_t count, size_t size) { return checked(calloc(count ? count : 1, size)); }

void *pk_alloc_table(size_t count, size_t size) {
  if (count * size < HUGE_PAGE)
    return pk_alloc(count, size);
  void *memory;
  if (posix_memalign(&memory, HUGE_PAGE, count * size) != 0)
    pk_out_of_memory();
  madvise(memory, count * size, MADV_HUGEPAGE);
  return memset(memory, 0, count * size);
}

void *pk_realloc(void *memory, size_t count, size_t size) {
  memory = checked(reallocarray(memory, count ? count : 1, size));
  // Page faults can take a fifth of a short run. Advice on only part of a mapping would split it.
  if (count * size >= 2 * (size_t)HUGE_PAGE) {
    size_t offset = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - offset, offset + malloc_usable_size(memory), MADV_HUGEPAGE);
  }
  return memory;
}

void pk_discard(void *memory, size_t size) {
  size_t page = (size_t)getpagesize(), skipped = -(uintptr_t)memory % page;
  if (size >= skipped + page)
    madvise((char *)memory + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

char *pk_strdup(const char *text) { return checked(strdup(text)); }

void *pk_vector_grow(void *data, size_t *capacity, size_t needed, size_t item_size) {
  *capacity = PK_MAX(needed + 8, 2 * *capacity);
  return pk_realloc(data, *capacity, item_size);
}
