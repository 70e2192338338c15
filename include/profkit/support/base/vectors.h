// Vectors with a name, which can be passed around and tied to a scope with PK_AUTO.
#ifndef PROFKIT_SUPPORT_BASE_VECTORS_H
#define PROFKIT_SUPPORT_BASE_VECTORS_H

#include "profkit/support/base/str.h"

// Defines `struct name`, laid out as a PK_VECTOR(type), and name_cleanup. Items own nothing.
#define PK_DEFINE_VECTOR(name, type)                                                               \
  struct name {                                                                                    \
    type *data;                                                                                    \
    size_t size, capacity;                                                                         \
  };                                                                                               \
  __attribute__((unused)) static inline void name##_cleanup(struct name *vector) {                 \
    free((void *)vector->data);                                                                    \
  }

PK_DEFINE_VECTOR(pk_id_vector, uint32_t)
PK_DEFINE_VECTOR(pk_u64_vector, uint64_t)
PK_DEFINE_VECTOR(pk_str_vector, struct pk_str)

#endif
