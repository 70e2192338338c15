// Allocation, scoped cleanup and growable arrays. Running out of memory ends the program.
#ifndef PROFKIT_SUPPORT_BASE_MEMORY_H
#define PROFKIT_SUPPORT_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PK_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PK_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PK_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PK_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Starts to bring memory into the cache. gcc drops a function that does nothing else, unless it has
// the empty statement.
static inline void pk_prefetch(const void *address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

_Noreturn void pk_out_of_memory(void);

// Zeroed memory.
void *pk_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
// The same for a table whose every page will be used: it asks for huge pages.
void *pk_alloc_table(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *pk_realloc(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
// Gives the system the whole pages within a part of an allocation that will not be read again.
void pk_discard(void *memory, size_t size);
char *pk_strdup(const char *text) __attribute__((returns_nonnull));

#define PK_NEW(type, count) ((type *)pk_alloc(count, sizeof(type)))

// `PK_AUTO(pk_x) x` or `PK_AUTO(pk_x) *x` calls pk_x_cleanup(&x) when x leaves its scope.
#define PK_AUTO(name) __attribute__((cleanup(name##_cleanup))) struct name

static inline void pk_free_cleanup(void *address_of_pointer) {
  void *memory;
  memcpy((void *)&memory, address_of_pointer, sizeof memory);
  free(memory);
}
#define PK_AUTO_FREE __attribute__((cleanup(pk_free_cleanup)))

// A growable array; all zeros is empty. Release it with free(vector.data).
#define PK_VECTOR(type)                                                                            \
  struct {                                                                                         \
    type *data;                                                                                    \
    size_t size, capacity;                                                                         \
  }
#define PK_AUTO_VECTOR(type) PK_AUTO_FREE PK_VECTOR(type)

void *pk_vector_grow(void *data, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));

// Makes room for `extra` more items. Afterwards `data` is never null.
#define PK_RESERVE(vector, extra)                                                                  \
  (PK_UNLIKELY((vector).capacity - (vector).size <= (extra))                                       \
       ? (void)((vector).data = pk_vector_grow((void *)(vector).data, &(vector).capacity,          \
                                               (vector).size + (extra), sizeof *(vector).data))    \
       : (void)0)

#define PK_PUSH(vector, ...) (PK_RESERVE(vector, 1), (vector).data[(vector).size++] = (__VA_ARGS__))

#define PK_APPEND(vector, items, count)                                                            \
  do {                                                                                             \
    size_t pk_count_ = (count);                                                                    \
    PK_RESERVE(vector, pk_count_);                                                                 \
    if (pk_count_)                                                                                 \
      memcpy((void *)((vector).data + (vector).size), (const void *)(items),                       \
             pk_count_ * sizeof *(vector).data);                                                   \
    (vector).size += pk_count_;                                                                    \
  } while (0)

// Adds zeroed items until `index` is valid.
#define PK_GROW_TO(vector, index)                                                                  \
  do {                                                                                             \
    if (PK_UNLIKELY((index) >= (vector).size)) {                                                   \
      size_t pk_count_ = (size_t)(index) + 1 - (vector).size;                                      \
      PK_RESERVE(vector, pk_count_);                                                               \
      memset((void *)((vector).data + (vector).size), 0, pk_count_ * sizeof *(vector).data);       \
      (vector).size += pk_count_;                                                                  \
    }                                                                                              \
  } while (0)

#define PK_LAST(vector) ((vector).data[(vector).size - 1])

#define PK_FOR_EACH(item, vector)                                                                  \
  for (__typeof__(*(vector).data) *item = (vector).data;                                           \
       (vector).size && item < (vector).data + (vector).size; item++)

#endif
