// The content of gmon.out files, in the GNU, 4.4BSD or old BSD layout, added up. Addresses are
// those of the program's file: the load offset has been taken off. Memory: the bins of each
// distinct histogram, and the distinct arcs and blocks.
#ifndef PROFKIT_GMON_READ_PROFILE_H
#define PROFKIT_GMON_READ_PROFILE_H

#include "profkit/object/object.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/base/vectors.h"

// Samples of the program counter, in bins that divide [low, high).
struct pk_gmon_histogram {
  uint64_t low, high;
  uint32_t bin_count;
  uint32_t rate;    // samples per unit; 0 if the profiler did not know
  uint64_t samples; // in all bins
  uint64_t *bins;
};

// A call from `from`, which glibc rounds down, to a place just inside the callee.
struct pk_gmon_arc {
  uint64_t from, to, count;
};

PK_DEFINE_VECTOR(pk_gmon_histogram_vector, struct pk_gmon_histogram)
PK_DEFINE_VECTOR(pk_gmon_arc_vector, struct pk_gmon_arc)

// What a rate counts samples per, such as "seconds" and 's'.
struct pk_gmon_unit {
  char name[16], abbreviation;
};

// A file that holds several profiles, one after another, has one of these for each.
struct pk_gmon_file_info {
  const char *path;
  uint32_t version;    // 0 for the BSD layouts
  uint64_t records[3]; // histograms, arcs and block counts
  bool is_gnu;
  // From its lowest histogram to its highest. `bin_count` is 0 unless all have that one shape.
  struct pk_gmon_histogram span;
};

// All zeros is empty.
struct pk_gmon {
  struct pk_gmon_unit unit;
  struct pk_gmon_histogram_vector histograms; // one per shape and rate, by address
  struct pk_gmon_arc_vector arcs;             // in order of first appearance; they may repeat
  PK_VECTOR(struct pk_keyed) blocks;          // address and count, by address
  PK_VECTOR(struct pk_gmon_file_info) files;
};

void pk_gmon_cleanup(struct pk_gmon *profile);

// The old BSD layout has no mark, and is not recognised.
bool pk_gmon_recognize(struct pk_str head);

// Whether the first numbers would make sense in that layout, for some word size and byte order.
bool pk_gmon_fits_old_bsd(struct pk_str head, uint64_t file_size);

enum pk_gmon_layout { PK_GMON_ANY_LAYOUT, PK_GMON_GNU, PK_GMON_BSD, PK_GMON_BSD44 };

struct pk_gmon_files {
  const char *const *paths;
  size_t count;
  const struct pk_object *program; // a profile does not give its word size and byte order
  uint64_t load_offset;            // taken off every address; for Windows, 0 means to find it
  int layout;
  unsigned threads;
  bool recover;
  struct pk_input **first; // the first path, if it is open already; may be null
};

struct pk_error *pk_gmon_read(const struct pk_gmon_files *files, struct pk_gmon *profile);

#endif
