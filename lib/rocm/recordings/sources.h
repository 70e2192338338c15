// The files of an input, and the tables of rows in them. recordings.h says which belong together.
// Memory: the files, and those of them that are piped or among the first few that are packed.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_SOURCES_H
#define PROFKIT_LIB_ROCM_RECORDINGS_SOURCES_H

#include "../database/database.h"
#include "../input/file_name.h"
#include "../input/hash.h"
#include "../input/layout.h"
#include "../json/tables.h"
#include "profkit/rocm/trace/trace.h"

// How prominently it is told that a file in a folder is left out.
enum pk_roc_omission_weight {
  PK_ROC_NOTABLE,
  PK_ROC_ROUTINE,     // every run leaves statistics and logs behind
  PK_ROC_BY_PRODUCT,  // in a workload of rocprof-compute, which has dozens; they are only counted
  PK_ROC_MAY_BE_LOSS, // it may hold a trace, in a packing that is not read
};

struct pk_roc_file {
  char *path;
  struct pk_roc_file_name name;
  struct pk_input *input; // kept open if reading it again is slow or impossible
  struct pk_stamp stamp;
  bool is_named; // by the user, rather than found in a folder
  bool is_pipe;
  uint32_t neighbours;       // the files with sources in its folder, itself included
  bool is_used;              // some of its rows count
  struct pk_buffer omission; // why it, or a part of it, is left out
  enum pk_roc_omission_weight omission_weight;
  bool has_reported_loss;
  const struct pk_roc_workload *workload; // of rocprof-compute, if it lies in the folder of one
  bool is_workload_copy;
};

// The higher, the likelier that the file is where the profiler put it, rather than a copy.
static inline uint64_t pk_roc_file_merit(const struct pk_roc_file *file) {
  return file->is_pipe ? 0 : pk_pair(file->neighbours, !file->name.is_renamed);
}

// A CSV file, one of several that were joined, or what one table of a database or of a JSON file
// has of one process.
struct pk_roc_source {
  struct pk_roc_file *file;
  struct pk_roc_stored_table stored;    // all zeros for a CSV file
  const struct pk_roc_json_table *json; // null unless the file is JSON
  struct pk_roc_segment segment;        // all zeros for a table
  uint32_t number, count;               // among the file's segments with this content
  enum pk_roc_content content;
  unsigned kinds;           // that its columns allow
  uint64_t roles;           // that have a column in a CSV file
  uint64_t counter_columns; // the sum of pk_roc_hash over their names
  bool is_results;          // the dispatches as rocprof and rocprofv2 list them
  bool repeats_dispatches;  // a dispatch has a row for each counter, or for each die
  const char *accumulator;  // what the file's name makes of PK_ROC_ACCUMULATOR, or null
  bool has_warned;
};

struct pk_roc_sources {
  struct pk_strpool *names;
  unsigned threads;
  bool recover, reads_only_counters;
  PK_VECTOR(struct pk_roc_file *) files;
  PK_VECTOR(struct pk_roc_workload *) workloads;
  PK_VECTOR(struct pk_roc_source) all; // by content, and then as given

  PK_VECTOR(struct pk_roc_file *) json_files; // these are parsed once all are found
  struct pk_roc_json_processes json_processes;
  struct pk_spool *json_rows;

  // The file that was read last stays open, as a merged database is slow to open.
  struct pk_roc_file *current;
  struct pk_input *reopened;
  struct pk_roc_database *database;
};

struct pk_error *pk_roc_sources_find(struct pk_roc_sources *sources, const char *const *paths,
                                     size_t count, const struct pk_roc_options *options);
void pk_roc_sources_cleanup(struct pk_roc_sources *sources);

struct pk_error *pk_roc_source_read(struct pk_roc_sources *sources,
                                    const struct pk_roc_source *source,
                                    const struct pk_roc_row_consumer *consumer);
// Reads rows from both ends of a CSV file; see pk_roc_sample_rows.
struct pk_error *pk_roc_source_sample(struct pk_roc_sources *sources,
                                      const struct pk_roc_source *source,
                                      const struct pk_roc_row_consumer *consumer, bool *is_whole);
// Of a database's table; see pk_roc_database_fingerprint.
struct pk_error *pk_roc_source_fingerprint(struct pk_roc_sources *sources,
                                           const struct pk_roc_source *source,
                                           uint64_t *fingerprint);

// For sources.c: prepares an input that was just opened, unless it is a database.
struct pk_error *pk_roc_decode_unless_database(struct pk_input *input);
// Adds the sources of `json_files`.
struct pk_error *pk_roc_add_json_sources(struct pk_roc_sources *sources);
// Gives a change of the file as the cause in place of `error`, or of none.
struct pk_error *pk_roc_check_database(const struct pk_roc_file *file, const struct pk_input *input,
                                       struct pk_error *error);

// Tells what has an `omission`: a note for each file that the user named, and one for all others.
void pk_roc_report_omissions(const struct pk_roc_sources *sources);

#endif
