// Writes a sample profile. The bytes depend only on the profile and the options, and not on the
// order of ids or the number of threads. Memory: for a binary format, the whole file.
#ifndef PROFKIT_SPROF_FORMAT_WRITE_H
#define PROFKIT_SPROF_FORMAT_WRITE_H

#include "profkit/sprof/summary.h"
#include "profkit/support/io/output.h"

enum pk_sprof_format { PK_SPROF_EXTBINARY, PK_SPROF_TEXT, PK_SPROF_BINARY, PK_SPROF_GCC };

struct pk_sprof_write_options {
  int format;
  unsigned gcc_version;                                      // 1, 2 or 3; 0 stands for *704
  bool compress, use_md5, marks_partial, always_has_vtables; // for extbinary
  bool split_layout;                                         // for extbinary and text
  uint64_t size_limit; // in bytes, or 0; the coldest functions are left out to meet it
  const struct pk_sprof_summary_options *summary;
  unsigned threads;
};

// Warns of anything that the format cannot hold, and then sets `is_lossy`. It takes from the
// profile the discriminator bits and source files that the format has no room for.
struct pk_error *pk_sprof_write(struct pk_sprof *profile,
                                const struct pk_sprof_write_options *options,
                                struct pk_output *output, bool *is_lossy);

#endif
