// The options by which a merge picks and renames functions.
#ifndef PROFKIT_PGO_NAMES_H
#define PROFKIT_PGO_NAMES_H

#include "profkit/support/base/pattern.h"

// Each is an extended regular expression; null or empty for none.
struct pk_name_filter_options {
  const char *wanted, *unwanted;
};

#define PK_NAME_FILTER_OPTIONS(options)                                                            \
  {"function", 0, "REGEX", "keep only functions that match", .text = &(options).wanted}, {         \
    "no-function", 0, "REGEX", "drop functions that match", .text = &(options).unwanted            \
  }

struct pk_name_pattern {
  struct pk_pattern *pattern; // null for none
  uint64_t md5;               // of its text
};

// All zeros keeps every function.
struct pk_name_filter {
  struct pk_name_pattern wanted, unwanted;
  size_t tested, dropped;
};

struct pk_error *pk_name_filter_start(struct pk_name_filter *filter,
                                      struct pk_name_filter_options options);
void pk_name_filter_cleanup(struct pk_name_filter *filter);

static inline bool pk_name_filter_is_set(const struct pk_name_filter *filter) {
  return filter->wanted.pattern || filter->unwanted.pattern;
}

// `md5` is null unless the profile knows the function only by that hash of its name.
bool pk_name_filter_keeps(struct pk_name_filter *filter, const char *name, const uint64_t *md5);
// Says how many were dropped, if the filter is set.
struct pk_error *pk_name_filter_finish(const struct pk_name_filter *filter);

#define PK_REMAPPING_OPTION(path)                                                                  \
  {"remapping-file", 'r', "FILE", "rename functions, by lines of OLD NEW", .text = &(path)}

// Passes on each rule of a remapping file: lines of `OLD NEW`, and comments that start with `#`.
typedef void pk_remapping_visitor(void *context, struct pk_str old_name, struct pk_str new_name);
struct pk_error *pk_read_remapping(const char *path, pk_remapping_visitor *visit, void *context);

#endif
