// The files of an input, and which of them belong together.
#ifndef PROFKIT_LIB_ROCM_SOURCES_H
#define PROFKIT_LIB_ROCM_SOURCES_H

#include "database.h"
#include "profkit/rocm/trace.h"

// Texts are ids in the pool of names.
struct pk_roc_file {
  char *path;
  struct pk_input *input; // kept open if reading it again is slow or impossible
  struct pk_stamp stamp;
  uint32_t folder;
  uint32_t stem;   // its name without the extension and a word such as `kernel_trace`
  uint32_t run;    // the same for all CSV files of a process
  bool is_renamed; // it has no such word
  bool has_warned;
};

// A CSV file, or one table of a database.
struct pk_roc_source {
  struct pk_roc_file *file;
  const struct pk_roc_table *table;
  enum pk_roc_content content;
  unsigned kinds;          // that it may give and that no other source gives better
  unsigned repeated_kinds; // left out of `kinds`, as those of a later counter pass
  uint64_t pid;            // of rows that name none
  // From the first row of a CSV file.
  uint64_t first_pid, first_thread, first_domain;
  bool is_timed, has_counter_columns, has_kernel_names;
};

struct pk_roc_sources {
  struct pk_strpool *names;
  unsigned threads;
  bool recover;
  struct pk_input **first; // as in the options
  PK_VECTOR(struct pk_roc_file *) files;
  PK_VECTOR(struct pk_roc_source) all; // by content, and then as given
};

struct pk_error *pk_roc_sources_find(struct pk_roc_sources *sources, const char *const *paths,
                                     size_t count);
void pk_roc_sources_cleanup(struct pk_roc_sources *sources);

struct pk_error *pk_roc_source_read(const struct pk_roc_sources *sources,
                                    const struct pk_roc_source *source,
                                    const struct pk_roc_row_consumer *consumer);

// Sets `folder`, `stem` and `is_renamed` from the path.
void pk_roc_file_name(struct pk_roc_file *file, struct pk_strpool *names);

// Sets each file's `run`, and each source's `pid` and `kinds`.
void pk_roc_sources_relate(struct pk_roc_sources *sources);

// Each counter pass runs the whole program again; only the first keeps its other events.
struct pk_error *pk_roc_sources_choose_pass(struct pk_roc_sources *sources);

// A pass is known by its set of counters, for which the sum of this over their names stands.
static inline uint64_t pk_roc_counter_mark(uint64_t name) {
  uint64_t mixed = (name + 1) * UINT64_C(0x9e3779b97f4a7c15);
  return (mixed ^ mixed >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
}

#endif
