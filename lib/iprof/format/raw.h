// A raw profile, as a program's runtime writes it: one module after another, with integers in the
// target's byte order. P is its pointer size, and a number in brackets the first version with that.
//
//   module  header binary_ids[7] records pad counters pad bitmaps[9] pad uniforms[11] pad
//           names pad8 vtables[10] vtable_names[10] pad8 value_block...
//   record  u64:md5 u64:hash P:counters P:uniforms[11] P:bitmap[9] P:function P:values
//           u32:counters u16:call_sites u16:memop_sites u16:vtable_sites[10] u16[10]
//           u32:bitmap_size[9] pad8
//   vtable  u64:md5 P:address u32:size pad8
#ifndef PROFKIT_LIB_IPROF_FORMAT_RAW_H
#define PROFKIT_LIB_IPROF_FORMAT_RAW_H

#include "formats.h"

#include <pthread.h>

// What is the same in the headers of all runs of a binary. It has no padding.
struct pk_raw_shape {
  uint64_t magic, flags, version;
  uint64_t records, counters, bitmap_bytes, name_bytes, vtables, vtable_name_bytes;
  uint64_t counter_delta, bitmap_delta; // 0 where they vary between runs
};

// Where things are in a record.
struct pk_raw_record_layout {
  unsigned size, bitmap, function, counter_count, bitmap_size;
  unsigned kinds;
};

enum { PK_RAW_COUNTER_POINTER = 16, PK_RAW_MAX_RECORD_SIZE = 72 };

struct pk_raw_header {
  struct pk_raw_shape shape;
  struct pk_word_layout word;
  struct pk_raw_record_layout layout;
  uint64_t counter_delta, id_bytes;
  unsigned counter_size, vtable_size;
  // Offsets in the file, all within it.
  uint64_t ids, records, counters, bitmaps, names, vtables, vtable_names, values;
};

// If the file ends before the value blocks, `cut_part` says in what, and there is no error.
struct pk_error *pk_raw_read_header(const struct pk_input *input, uint64_t offset,
                                    struct pk_raw_header *header, const char **cut_part);

// From the addresses of functions in one run to the MD5s of their names. All zeros is empty.
struct pk_raw_targets {
  struct pk_idmap addresses;
  struct pk_u64_vector md5s;
};

void pk_raw_targets_fill(struct pk_raw_targets *targets, const struct pk_raw_header *header,
                         struct pk_str records);
void pk_raw_targets_cleanup(struct pk_raw_targets *targets);

struct pk_raw_block_shape {
  uint16_t site_counts[PK_IPROF_KINDS];
};

// What the runs of one binary have in common, as the first of them had it.
struct pk_raw_binary {
  struct pk_raw_shape shape;
  struct pk_iprof_table *table;                // null if it could not be read
  PK_VECTOR(struct pk_raw_block_shape) blocks; // one for each record that has sites
  size_t site_count;
  bool has_call_sites;
  struct pk_raw_targets targets;
  // The sections as they are in the file.
  struct pk_buffer records, names, vtable_names;
  uint64_t counter_delta;

  // For the cache.
  pthread_mutex_t loading;
  size_t owners, memory;
  bool is_repeated;
};

// Fills a binary that is all zeros but for the cache's part.
struct pk_error *pk_raw_binary_load(struct pk_raw_binary *binary, const struct pk_input *input,
                                    const struct pk_raw_header *header);
void pk_raw_binary_cleanup(struct pk_raw_binary *binary);

struct pk_raw_match {
  bool is_same;
  // The distance by which all functions have moved. Some may be in other modules, and then they
  // move apart.
  uint64_t slide;
  bool has_slide, moved_apart;
};

// Whether the module is another run of the binary.
struct pk_error *pk_raw_binary_match(const struct pk_raw_binary *binary, struct pk_reader *reader,
                                     const struct pk_input *input,
                                     const struct pk_raw_header *header,
                                     struct pk_raw_match *match);

// A binary that is in use. All zeros but for the cache, which may be null, is none.
struct pk_raw_loan {
  struct pk_iprof_cache *cache;
  struct pk_raw_binary *binary;
  struct pk_raw_match match;
};

// Finds the module's binary in the cache, or loads it.
struct pk_error *pk_raw_borrow(struct pk_raw_loan *loan, struct pk_reader *reader,
                               const struct pk_input *input, const struct pk_raw_header *header);
void pk_raw_loan_cleanup(struct pk_raw_loan *loan);

// Replaces the content of `into`.
struct pk_error *pk_raw_read_section(const struct pk_input *input, uint64_t offset, uint64_t size,
                                     struct pk_buffer *into);

// Small enough to stay in the processor's cache beside what it is compared with.
enum { PK_RAW_WINDOW = 1 << 17 };

#endif
