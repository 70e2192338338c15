// Reads a sample profile in any format. The format is recognised by content, and profiles that were
// joined with `cat` add up. Memory: the frames, and of a binary format the tables
// and what is compressed.
#ifndef PROFKIT_SPROF_FORMAT_READ_H
#define PROFKIT_SPROF_FORMAT_READ_H

#include "profkit/sprof/profile.h"
#include "profkit/support/io/input.h"

bool pk_sprof_recognize(struct pk_str head);

extern const char *const pk_sprof_pass_names[];
enum { PK_SPROF_LAST_PASS = 4 };

struct pk_sprof_read_options {
  bool assumes_flow_sensitive; // for formats that have no flag for it
  int discriminator_pass;      // a flow-sensitive profile keeps the bits up to this pass
  // If set, functions that pk_sprof_key_matches rejects may be left unread.
  const char *only_function;
  bool skips_callees; // those of body lines may be left out
  bool recover;
  struct pk_input **first; // pk_sprof_load's first input if that is open already, or null
};

#define PK_SPROF_READ_OPTIONS(options)                                                             \
  {"profile-isfs", 0, NULL, "take text and binary inputs as flow-sensitive (FS)",                  \
   .on = &(options).assumes_flow_sensitive},                                                       \
  {                                                                                                \
    "fs-discriminator-pass", 0, "PASS", "(default: PassLast)",                                     \
        .choice = &(options).discriminator_pass, .choices = pk_sprof_pass_names                    \
  }

// Fills a cleared batch, and normalizes it.
struct pk_error *pk_sprof_read(struct pk_input *input, const struct pk_sprof_read_options *options,
                               struct pk_sprof_batch *batch);

// Whether a file failed to open or read, with this error, because it is no sample profile at all.
// An empty file, or one with the name or the lines of a profile, is taken for a damaged one.
bool pk_sprof_is_other_kind(const char *path, const struct pk_error *error);

// Warns of what reading left out or found odd. Unlike pk_sprof_read, this is called in input order.
void pk_sprof_report_reading(const struct pk_input *input, const struct pk_sprof_batch *batch,
                             const struct pk_sprof_read_options *options);

// Fails if an option could not apply to what was read.
struct pk_error *pk_sprof_check_read_options(const struct pk_sprof_read_options *options,
                                             bool is_any_flow_sensitive);

// Reads each file into its own profile, which starts empty but for the names that all share. If any
// has MD5 names, all get them. Names keep their source files only where those tell functions apart.
struct pk_error *pk_sprof_load(const char *const *paths, size_t count,
                               const struct pk_sprof_read_options *options, unsigned threads,
                               struct pk_sprof *profiles);

#endif
