// An instrumentation profile as text, with one item to a line. Empty lines and those that start
// with `#` are skipped.
//
//   file    :FLAG... record...      after :temporal_prof_traces come N STREAM_SIZE {WEIGHT A,B,}...
//   record  NAME HASH N COUNT... [$N BYTE...] [KINDS {KIND SITES {PAIRS VALUE:COUNT...}...}...]
#ifndef PROFKIT_LIB_IPROF_FORMAT_TEXT_H
#define PROFKIT_LIB_IPROF_FORMAT_TEXT_H

#include "profkit/iprof/profile.h"

#define PK_IPROF_UNKNOWN_NAME "** External Symbol **"
// The writer puts this after each name, which tells a name from the line that it may look like.
#define PK_IPROF_HASH_COMMENT "# Func Hash:"
// LLVM's text has no word for this flag, and its reader refuses unknown ones, so it is a comment.
#define PK_IPROF_ENTRY_ONLY_COMMENT "# Instrument function entries only"

static inline void pk_put_number_line(struct pk_buffer *out, const char *before, uint64_t number) {
  pk_put(out, before);
  pk_put_u64(out, number);
  pk_put_char(out, '\n');
}

// Whether the text has a header or a first record's first lines, sound or not.
bool pk_iprof_starts_as_text(struct pk_str head);

// The flags and the traces. `is_terse` leaves out the comments on flags.
void pk_iprof_put_text_header(struct pk_buffer *out, const struct pk_iprof *profile, uint64_t flags,
                              const struct pk_iprof_symbols *symbols, bool is_terse);
void pk_iprof_put_text_record(struct pk_buffer *out, const struct pk_iprof_module *module,
                              const struct pk_iprof_record *record,
                              const struct pk_iprof_symbols *symbols);

#endif
