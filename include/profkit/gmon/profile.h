// The content of gmon.out files, in the GNU, 4.4BSD or old BSD layout, added up.
#ifndef PROFKIT_GMON_PROFILE_H
#define PROFKIT_GMON_PROFILE_H

#include "profkit/support/error.h"
#include "profkit/support/idmap.h"
#include "profkit/support/sort.h"

// Samples of the program counter, in bins that divide [low, high).
struct pk_gmon_histogram {
  uint64_t low, high;
  uint32_t bin_count;
  uint64_t *bins;
};

// A call from `from`, which glibc rounds down, to a place just inside the callee.
struct pk_gmon_arc {
  uint64_t from, to, count;
};

struct pk_gmon_clock {
  uint32_t rate; // samples per unit
  char unit[16], abbreviation;
};

struct pk_gmon_file_info {
  const char *path;
  uint32_t version;    // 0 for the BSD layouts
  uint64_t records[3]; // histograms, arcs and block counts
};

// All zeros is empty.
struct pk_gmon {
  struct pk_gmon_clock clock;
  PK_VECTOR(struct pk_gmon_histogram) histograms; // disjoint, by address
  PK_VECTOR(struct pk_gmon_arc) arcs;             // in order of first appearance; they may repeat
  PK_VECTOR(struct pk_keyed) blocks;              // address and count, by address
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
  struct pk_word_layout word; // the executable's; a profile does not say
  uint64_t load_offset;       // taken off every address
  int layout;
  unsigned threads;
  bool recover;
  struct pk_input **first; // for pk_input_take, with the first path
};

struct pk_error *pk_gmon_read(const struct pk_gmon_files *files, struct pk_gmon *profile);

#endif
