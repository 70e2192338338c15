// Reads one gmon.out file a part at a time. A part ends after a few million records, or where
// another profile starts, as in the output of `cat gmon.1 gmon.2`.
// Memory: one part, of whose histograms only the bins with samples are kept.
#ifndef PROFKIT_LIB_GMON_READ_FILE_H
#define PROFKIT_LIB_GMON_READ_FILE_H

#include "profkit/gmon/read/profile.h"
#include "profkit/support/io/reader.h"

enum { PK_GMON_HISTOGRAM_TAG, PK_GMON_ARC_TAG, PK_GMON_BLOCK_COUNTS_TAG };
enum { PK_GMON_BSD44_MARK = 0x51879, PK_GMON_OLD_BSD_RATE = 100 };

struct pk_gmon_filled_bin {
  uint32_t bin, samples;
};

struct pk_gmon_histogram_record {
  struct pk_gmon_histogram range; // without bins
  struct pk_gmon_unit unit;
  uint64_t offset;
  size_t filled_end; // in `filled_bins`; its own start where those of the previous record end
};

// All zeros is empty, and the memory is kept from file to file.
struct pk_gmon_file {
  struct pk_input *input;
  struct pk_reader reader;
  struct pk_word_layout word;
  struct pk_word_layout bsd_count; // the layout of an arc's count
  int layout;                      // that the user asked for
  char bsd_start[20];              // the range and size in the current BSD header, as bytes
  PK_VECTOR(struct pk_gmon_histogram_record) histograms;
  PK_VECTOR(struct pk_gmon_filled_bin) filled_bins; // the bins that are not empty
  struct pk_gmon_arc_vector arcs;
  PK_VECTOR(struct pk_keyed) blocks;
  struct pk_gmon_file_info info; // of the current profile
  bool is_at_header;             // another profile starts after this part
};

// An arc's count is a C long, which has 32 bits on Windows. Padding fills the rest of the word.
static inline unsigned pk_gmon_bsd_count_size(const struct pk_object *program) {
  return program->format == PK_OBJECT_PE ? 4 : program->word.size;
}

struct pk_error *pk_gmon_file_read_first(struct pk_gmon_file *file,
                                         const struct pk_gmon_files *options, size_t index);
// Replaces the records of the previous part.
struct pk_error *pk_gmon_file_read_next(struct pk_gmon_file *file);
static inline bool pk_gmon_file_has_next(const struct pk_gmon_file *file) {
  return pk_reader_remaining(&file->reader) != 0;
}
void pk_gmon_file_cleanup(struct pk_gmon_file *file);

#endif
