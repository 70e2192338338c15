// Preloaded into a tool with one thread, this fails the allocation that FAIL_ALLOCATION numbers.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

static long countdown;

__attribute__((constructor)) static void start(void) {
  const char *number = getenv("FAIL_ALLOCATION");
  countdown = number ? strtol(number, NULL, 10) : 0;
}

static int fails(void) {
  if (--countdown != 0)
    return 0;
  fputs("failing an allocation\n", stderr);
  errno = ENOMEM;
  return 1;
}

void *malloc(size_t size) { return fails() ? NULL : __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return fails() ? NULL : __libc_calloc(count, size); }
void *realloc(void *memory, size_t size) { return fails() ? NULL : __libc_realloc(memory, size); }
