// What a pprof file says of all its samples: the sample types, and the provenance in its comments.
// Memory: the sample types.
#ifndef PROFKIT_LIB_IMPORT_PPROF_HEADER_H
#define PROFKIT_LIB_IMPORT_PPROF_HEADER_H

#include "file.h"
#include "profkit/model/profile.h"

struct pk_pprof_column {
  uint32_t column;
  uint64_t factor; // from the file's unit to the column's
};

// Starts as all zeros.
struct pk_pprof_header {
  PK_VECTOR(struct pk_pprof_column) columns; // by sample type
  bool is_ours;                              // it has PK_PPROF_MARK, which the rest need
  bool is_mangled, has_optional_inlining, has_recorded_totals;
  uint64_t thread_count, run_count;
  struct pk_str recorder;
};

static inline void pk_pprof_header_cleanup(struct pk_pprof_header *header) {
  free(header->columns.data);
}

// Adds the columns, filters, notes and estimates to the profile.
struct pk_error *pk_pprof_read_header(const struct pk_pprof_file *file, struct pk_profile *profile,
                                      struct pk_pprof_header *header);

#endif
