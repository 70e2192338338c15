// Writes a sample profile.
#ifndef PROFKIT_SPROF_WRITE_H
#define PROFKIT_SPROF_WRITE_H

#include "profkit/sprof/profile.h"
#include "profkit/support/output.h"

enum pk_sprof_format { PK_SPROF_EXTBINARY, PK_SPROF_TEXT };

struct pk_sprof_write_options {
  enum pk_sprof_format format;
  bool compress;
  unsigned threads;
};

// Warns of anything that the format cannot hold.
struct pk_error *pk_sprof_write(const struct pk_sprof *profile,
                                const struct pk_sprof_write_options *options,
                                struct pk_output *output);

#endif
