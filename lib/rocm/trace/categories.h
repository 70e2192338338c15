// What sort of work a kernel does, by its name. Memory: an id for each name.
#ifndef PROFKIT_LIB_ROCM_TRACE_CATEGORIES_H
#define PROFKIT_LIB_ROCM_TRACE_CATEGORIES_H

#include "profkit/rocm/trace/trace.h"
#include "profkit/support/base/pattern.h"
#include "profkit/support/base/remap.h"
#include "profkit/support/base/strpool.h"

struct pk_roc_category_rule {
  uint32_t category; // a text
  struct pk_pattern *pattern;
};

struct pk_roc_categories {
  struct pk_strpool *names;
  PK_VECTOR(struct pk_roc_category_rule) given, built_in; // the latter are compiled when needed
  uint32_t communication, other;                          // texts
  struct pk_remap by_name;
  PK_VECTOR(int8_t) collective_verdicts; // by name: 0 until known, then 1 or -1
};

// `rules` are the values of --category.
struct pk_error *pk_roc_categories_start(struct pk_roc_categories *categories,
                                         struct pk_strpool *names, struct pk_arguments rules);
void pk_roc_categories_cleanup(struct pk_roc_categories *categories);

// An error if a match was given up, so that some answer may have been wrong.
struct pk_error *pk_roc_categories_check(const struct pk_roc_categories *categories);

// The category is a text, like the kernel's name.
uint32_t pk_roc_category(struct pk_roc_categories *categories, uint32_t name);

// Whether the category is `communication`: such a kernel mostly waits for other ranks.
bool pk_roc_is_collective(struct pk_roc_categories *categories, uint32_t name);

#endif
