// Writes a finished sum, whose one module has its records in the order of their names.
#ifndef PROFKIT_IPROF_WRITE_H
#define PROFKIT_IPROF_WRITE_H

#include "profkit/iprof/profile.h"
#include "profkit/support/io/output.h"

// The first indexed versions that hold each thing, or give it today's meaning.
enum {
  PK_IPROF_OLDEST_INDEXED = 7,
  PK_IPROF_SINCE_MEMPROF = 8,
  PK_IPROF_SINCE_BINARY_IDS = 9,
  PK_IPROF_SINCE_TRACES = 10,
  PK_IPROF_SINCE_BITMAPS = 11,
  PK_IPROF_SINCE_VTABLES = 12,
  PK_IPROF_OF_LLVM_19 = 12, // numbers MC/DC bitmaps anew
  PK_IPROF_OF_LLVM_22 = 13, // clears the top bits of front-end hashes
  PK_IPROF_NEWEST_INDEXED = 13,
};

struct pk_iprof_write_options {
  uint32_t version;      // what it cannot hold is left out
  bool orders_as_llvm18; // the records of one name, which no consumer cares about
  unsigned threads;
};

struct pk_error *pk_iprof_write_indexed(const struct pk_iprof *profile,
                                        const struct pk_iprof_write_options *options,
                                        struct pk_output *output);
struct pk_error *pk_iprof_write_text(const struct pk_iprof *profile, unsigned threads,
                                     struct pk_output *output);

#endif
