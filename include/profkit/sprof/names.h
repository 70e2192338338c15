// The names and calling contexts of sample profiles, as ids. Threads may share one table. An id
// stays valid as long as the table. Memory: each distinct name and context, once.
#ifndef PROFKIT_SPROF_NAMES_H
#define PROFKIT_SPROF_NAMES_H

#include "profkit/sprof/frame.h"
#include "profkit/support/base/buffer.h"
#include "profkit/support/base/strpool.h"

struct pk_sprof_names {
  // A name known only by its MD5 is a NUL and the hash, big-endian, so that bytes sort as numbers.
  // One with a source file is the symbol and the file, each followed by a NUL.
  struct pk_strpool *symbols;
  struct pk_strpool *contexts; // arrays of calls
};

struct pk_sprof_names pk_sprof_names_start(void);
void pk_sprof_names_cleanup(struct pk_sprof_names *names);

static inline struct pk_str pk_sprof_name(const struct pk_sprof_names *names, uint32_t name) {
  return pk_strpool_get(names->symbols, name);
}

static inline bool pk_sprof_is_hash(struct pk_str name) { return name.size && !name.data[0]; }

static inline bool pk_sprof_has_source_file(struct pk_str name) {
  return name.size && name.data[0] && !name.data[name.size - 1];
}

static inline struct pk_str pk_sprof_symbol(struct pk_str name) {
  return pk_sprof_has_source_file(name) ? pk_str_of(name.data) : name;
}

// Empty if the name has none.
static inline struct pk_str pk_sprof_source_file(struct pk_str name) {
  return pk_sprof_has_source_file(name) ? pk_str_of(name.data + strlen(name.data) + 1) : PK_STR("");
}

// `file` may be empty.
uint32_t pk_sprof_intern_name(const struct pk_sprof_names *names, struct pk_str symbol,
                              struct pk_str file);

static inline bool pk_sprof_has_unique_suffix(struct pk_str name) {
  return pk_str_contains(name, PK_STR(".__uniq."));
}

uint32_t pk_sprof_intern_hash(const struct pk_sprof_names *names, uint64_t md5);
uint64_t pk_sprof_hash(const struct pk_sprof_names *names, uint32_t name);

int pk_sprof_compare_names(uint32_t a, uint32_t b, const void *names);

// One step of a context, which lists them from the outermost caller to the leaf at location 0.
struct pk_sprof_call {
  uint32_t name, line, discriminator;
};

struct pk_sprof_context {
  const struct pk_sprof_call *data;
  size_t size;
};

// As the pool of contexts holds them.
static inline struct pk_str pk_sprof_context_bytes(const struct pk_sprof_call *calls,
                                                   size_t count) {
  return (struct pk_str){(const char *)calls, count * sizeof *calls};
}

uint32_t pk_sprof_intern_context(const struct pk_sprof_names *names,
                                 const struct pk_sprof_call *calls, size_t count);
struct pk_sprof_context pk_sprof_context(const struct pk_sprof_names *names, uint32_t context);
int pk_sprof_compare_contexts(uint32_t a, uint32_t b, const void *names);

// The order of a frame's children. Callees go by id, since every writer sorts them by count.
static inline int pk_sprof_compare_entries(const struct pk_sprof_names *names,
                                           const struct pk_sprof_entry *a,
                                           const struct pk_sprof_entry *b) {
  if (a->key != b->key)
    return a->key < b->key ? -1 : 1;
  if (a->name == b->name || a->key & PK_SPROF_CALLEE)
    return PK_COMPARE(a->name, b->name);
  return pk_sprof_compare_names(a->name, b->name, names);
}

// A hash is shown in decimal, a source file as `init (a.c)`, and a context as `main:3.1 @ leaf`.
void pk_sprof_put_name(struct pk_buffer *out, const struct pk_sprof_names *names, uint32_t name);
void pk_sprof_put_demangled(struct pk_buffer *out, const struct pk_sprof_names *names,
                            uint32_t name);
void pk_sprof_put_location(struct pk_buffer *out, uint64_t location);
void pk_sprof_put_call_site(struct pk_buffer *out, const struct pk_sprof_call *call); // `:3.1 @ `
void pk_sprof_put_key(struct pk_buffer *out, const struct pk_sprof_names *names, bool is_context,
                      uint64_t key);

#endif
