// The functions of one or more profiles, numbered from 0. A function is known by its name, its
// module and its source file, so two that share a name stay two. The symbols that a compiler makes
// for one constructor or destructor have one name and place, and so are one function.
// Memory: the functions and their texts.
#ifndef PROFKIT_MODEL_FUNCTIONS_H
#define PROFKIT_MODEL_FUNCTIONS_H

#include "profkit/support/base/buffer.h"
#include "profkit/support/base/remap.h"
#include "profkit/support/base/strpool.h"
#include "profkit/support/base/vectors.h"

// The id of the empty text, which stands for what is not known.
enum { PK_NO_TEXT };

// The first five are ids of texts.
struct pk_function {
  uint32_t name; // demangled
  uint32_t symbol, module, file;
  uint32_t label; // what output calls it: the name, and where it must also its file or module
  uint32_t line;  // where it starts, or 0
  uint32_t variant;
  bool is_hash; // the symbol is the MD5 of the real one, in decimal
};

struct pk_functions {
  struct pk_function *data;
  size_t size, capacity;
  struct pk_strpool *texts; // also of threads, devices and the like
  bool keeps_mangled;

  struct pk_remap first_by_name;
  struct pk_idmap places, variants, others; // to find the further functions of a name
  struct pk_id_vector other_ids;
  struct pk_buffer scratch;
};

struct pk_functions pk_functions_start(void);
void pk_functions_cleanup(struct pk_functions *functions);

// A text may be all zeros.
struct pk_function_key {
  struct pk_str symbol;
  struct pk_str name; // without one, the symbol is demangled
  struct pk_str module, file;
  uint32_t line;
  // Numbers, from 1, functions that are known to differ although nothing else here says so.
  // Where they differ in their line, it is that.
  uint32_t variant;
  bool is_hash;
};

// Finds or adds. It hashes and demangles, so a reader keeps the ids of what it has met.
uint32_t pk_functions_add(struct pk_functions *functions, const struct pk_function_key *key);

// Gives a function that was added without a module this one, if it is the first of its name.
void pk_functions_settle_module(struct pk_functions *functions, uint32_t id, uint32_t module);

// For what has only a name, such as a kernel or a range. The name is not demangled.
static inline uint32_t pk_functions_add_name(struct pk_functions *functions, struct pk_str name) {
  return pk_functions_add(functions, &(struct pk_function_key){.name = name});
}

// All code in a module that nothing names is one function, such as `[libc.so.6]`. That of the empty
// module is `[unknown]`.
void pk_put_whole_module_name(struct pk_buffer *out, struct pk_str module);
uint32_t pk_functions_add_whole_module(struct pk_functions *functions, struct pk_str module);

static inline bool pk_functions_have_namesakes(const struct pk_functions *functions) {
  return functions->other_ids.size;
}

static inline uint32_t pk_intern_text(struct pk_functions *functions, struct pk_str text) {
  return text.size ? pk_strpool_intern(functions->texts, text) : PK_NO_TEXT;
}

// Followed by a NUL, and valid as long as the functions.
static inline struct pk_str pk_text(const struct pk_functions *functions, uint32_t text) {
  return pk_strpool_get(functions->texts, text);
}

static inline struct pk_str pk_function_name(const struct pk_functions *functions, uint32_t id) {
  return pk_text(functions, functions->data[id].name);
}

static inline struct pk_str pk_function_label(const struct pk_functions *functions, uint32_t id) {
  return pk_text(functions, functions->data[id].label);
}

// Orders two ids by their labels, for pk_sort_ids.
int pk_functions_compare(uint32_t a, uint32_t b, const void *functions);

#endif
