// What is kept of JSON traces. Reports scan their input several times and JSON is slow to read, so
// each file is parsed once into packed rows in a spool, with a table for each process and layout.
// Memory: the processes, and an entry for each table that half a megabyte of JSON has rows of.
#ifndef PROFKIT_LIB_ROCM_JSON_TABLES_H
#define PROFKIT_LIB_ROCM_JSON_TABLES_H

#include "../input/counter_sum.h"
#include "../input/extent.h"
#include "../input/schema.h"
#include "profkit/support/codec/json_walk.h"

// Times and their base lie below this, so that a sum of the two fits.
#define PK_ROC_JSON_TIME_LIMIT (UINT64_C(1) << 63)

struct pk_roc_json_table;

// Some blocks of a table, and where their rows go.
struct pk_roc_json_scan {
  const struct pk_roc_json_table *table;
  const struct pk_spool *spool;
  size_t first_block, end_block;
  const struct pk_roc_row_consumer *consumer;
};

// A kind of table.
struct pk_roc_json_layout {
  enum pk_roc_content content;
  unsigned kinds;
  uint64_t stored; // roles
  // Gives the rows as a CSV file's would be. A stored slot may hold an id that this looks up, since
  // the keys of a file come in any order. Null if its rows only serve those of another table.
  struct pk_error *(*read)(const struct pk_roc_json_scan *scan);
};

struct pk_roc_json_block {
  uint64_t offset, size;
  struct pk_roc_extent correlations;
};

struct pk_roc_json_table {
  const struct pk_roc_json_layout *layout;
  struct pk_roc_json_process *process;
  uint64_t roles; // that some row has
  struct pk_roc_extent pids;
  PK_VECTOR(struct pk_roc_json_block) blocks;
};

// Texts are ids in the pool of names, or PK_NO_ID. What is unknown of the numbers is PK_ROC_NONE.
struct pk_roc_json_process {
  uint64_t pid, rank, world_size;
  uint32_t host;
  PK_VECTOR(struct pk_roc_json_table *) tables;
  struct pk_roc_extent times, correlations;
  uint64_t time_base; // is added to the stored times

  bool is_pytorch;
  bool has_swapped_sizes;               // of PyTorch: each `grid` is the `block`, and the reverse
  uint32_t product;                     // of PyTorch: the name that all its devices have
  struct pk_rocprofv3_lookups *lookups; // null for PyTorch
};

PK_DEFINE_VECTOR(pk_roc_json_processes, struct pk_roc_json_process *)

// Counts of events that gave no row, and what else is learnt from all of them together.
struct pk_roc_json_tally {
  uint64_t backward, unknown;
  uint32_t unknown_kind;
  bool has_unswapped_sizes;
};

// One file that is being read.
struct pk_roc_json_file {
  const char *path;
  struct pk_strpool *names;
  unsigned threads;
  struct pk_spool *spool;
  struct pk_roc_json_processes processes;
  struct pk_idmap owners; // numbers the processes from `first_owned` on
  size_t first_owned;
  struct pk_roc_json_tally tally;
};

// Finds or adds. The owner is any number that tells the processes apart, until they are closed.
struct pk_roc_json_process *pk_roc_json_process_of(struct pk_roc_json_file *file, uint64_t owner);
void pk_roc_json_close_processes(struct pk_roc_json_file *file);
// Finds or adds.
struct pk_roc_json_table *pk_roc_json_table_of(struct pk_roc_json_process *process,
                                               const struct pk_roc_json_layout *layout);

static inline void pk_roc_json_forget_keys(struct pk_idmap *map) {
  pk_idmap_cleanup(map);
  *map = (struct pk_idmap){0};
}

// The rows from a run of an array's items.
struct pk_roc_json_batch {
  struct pk_strpool *names;
  const void *context; // of pk_roc_json_read_array
  struct pk_roc_json_tally tally;
  struct pk_buffer room;                     // for a text that is being rewritten
  struct pk_idmap counters;                  // of the record that is being read
  PK_VECTOR(struct pk_roc_counter_sum) sums; // by id in `counters`
  struct pk_idmap keys;
  PK_VECTOR(struct pk_roc_json_rows) rows; // by key; there may be unused ones after these
};

// Reads the array that is next, calling `read` with a batch for each item.
void pk_roc_json_read_array(struct pk_roc_json_file *file, struct pk_json_walk *walk,
                            pk_json_value_reader *read, const void *context);

// Reads the slots that the layout stores, and the pid. A row must not end before it starts.
void pk_roc_json_add_row(struct pk_roc_json_batch *batch, uint32_t owner,
                         const struct pk_roc_json_layout *layout, const uint64_t *row);

// Gives the rows as they were added, with their process's pid and time base.
struct pk_error *pk_roc_json_read_rows(const struct pk_roc_json_scan *scan);

static inline uint32_t pk_roc_json_intern(struct pk_strpool *names, struct pk_str text,
                                          struct pk_buffer *room) {
  return pk_strpool_intern(names, pk_json_unescape(text, room));
}

// A whole number, also as a script rewrites it: `15.0`. Any other text, or none, is PK_ROC_NONE.
static inline uint64_t pk_roc_json_number_in(struct pk_str text) {
  uint64_t number;
  const char *end = text.data ? pk_scan_u64(text.data, &number) : NULL;
  bool is_whole =
      end && (end == pk_str_end(text) || PK_JSON_IS(pk_str_between(end, pk_str_end(text)), ".0"));
  return is_whole ? number : PK_ROC_NONE;
}

// Passes a value, which may be in quotes.
static inline uint64_t pk_roc_json_number(struct pk_json_cursor *cursor) {
  return pk_roc_json_number_in(pk_json_value(cursor));
}

#define PK_ROLE_BITS(first, last) (2 * PK_ROLE_BIT(last) - PK_ROLE_BIT(first))

#endif
