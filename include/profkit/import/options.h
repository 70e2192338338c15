// How inputs are to be read: the flags that every prof-* tool has, and those of the importers.
#ifndef PROFKIT_IMPORT_OPTIONS_H
#define PROFKIT_IMPORT_OPTIONS_H

#include "profkit/model/focus.h"
#include "profkit/support/cli/options.h"

// Starts as all zeros but for `common`. Texts are borrowed, and may be null.
struct pk_import_options {
  const struct pk_common_options *common;
  const char *format, *event, *from, *to;
  const char *patterns[PK_FOCUS_PATTERNS];
  struct pk_arguments threads;
  bool keeps_mangled;
  // The flags of the importers, as they were given. The one that reads the input interprets them.
  struct pk_settings settings;

  struct pk_option_vector flags;
  struct pk_arena storage;
};

void pk_import_options_cleanup(struct pk_import_options *options);

// The flags that fill in the options, for a command's `shared_options`.
const struct pk_option_vector *pk_import_flags(struct pk_import_options *options);

// The same without a command line. `value` is null for a switch.
struct pk_error *pk_import_options_set(struct pk_import_options *options, const char *flag,
                                       const char *value);

#endif
