// What the rows of each source say about who wrote them, and when. A survey starts as a sample from
// both ends of a CSV file, and reads everything only where a decision needs that.
// Memory: the threads, devices, counters and kernel names of each part.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_SURVEY_H
#define PROFKIT_LIB_ROCM_RECORDINGS_SURVEY_H

#include "../input/extent.h"
#include "profkit/support/base/id_set.h"
#include "sources.h"

enum { PK_ROC_DEVICE_LIMIT = 1000 }; // per host

// A row of a device table. Texts are ids in the pool of names.
struct pk_roc_agent {
  uint64_t node, logical_node;
  uint32_t type, model, product;
  struct pk_roc_gpu_size size;
};

// The rows that one process has in one source.
struct pk_roc_part {
  struct pk_roc_survey *survey;
  const struct pk_roc_source *source;

  uint64_t guid, pid, domain; // of the first row, or PK_ROC_NONE
  uint64_t rows;
  struct pk_roc_extent times, correlations;
  struct pk_idmap ids;               // of threads and processes, which share one range of numbers
  struct pk_idmap devices, counters; // texts
  struct pk_idmap kernels; // pk_pair of a name and its grid size, which is PK_NO_ID if unknown
  PK_VECTOR(struct pk_roc_agent) agents;
  uint64_t digest; // of the rows so far, if they have no times
  unsigned call_kinds;
  bool has_several_pids;
  bool has_runtime_calls; // of HIP, so that it spans what the process gave its devices to do

  struct pk_roc_part *original;    // an earlier part with the same rows, or some of them
  struct pk_roc_part *next_repeat; // a list from each part that has no original
  struct pk_id_set repeated_rows;  // by number; empty unless only some are
  struct pk_roc_recording *recording;
  unsigned kinds;          // that count
  unsigned repeated_kinds; // left out of `kinds`, as those of a later counter pass
  uint64_t rows_read;      // for the use of whoever is reading
};

// Whether a device table has a device whose logical node is not its node.
static inline bool pk_roc_renumbers(const struct pk_roc_part *table) {
  PK_FOR_EACH (agent, table->agents)
    if (agent->node != agent->logical_node)
      return true;
  return false;
}

struct pk_roc_survey {
  struct pk_roc_source *source;
  enum pk_roc_role owner; // the column that tells its parts apart, or PK_ROLES
  struct pk_idmap owners;
  PK_VECTOR(struct pk_roc_part *) parts; // by id in `owners`; never empty
  bool is_whole;
  bool has_other_cut; // it is a table of a process that another database has with other rows
};

// Of a database, this notes only what its listing says.
struct pk_error *pk_roc_survey_start(struct pk_roc_sources *sources, struct pk_roc_source *source,
                                     struct pk_roc_survey *survey);
void pk_roc_survey_cleanup(struct pk_roc_survey *survey);

// Sees each row before the survey counts it, so that `rows` is its number in the part.
typedef void pk_roc_row_observer(void *context, struct pk_roc_part *part, const uint64_t *row);

// Reads all rows, unless that has been done and there is no observer. It may add parts.
struct pk_error *pk_roc_survey_whole(struct pk_roc_sources *sources, struct pk_roc_survey *survey,
                                     pk_roc_row_observer *observe, void *context);

// Starts again with a part for each value of a column.
struct pk_error *pk_roc_survey_split(struct pk_roc_sources *sources, struct pk_roc_survey *survey,
                                     enum pk_roc_role owner);

// Finds or adds the part of a row, which must have the `owner` column.
struct pk_roc_part *pk_roc_part_of(struct pk_roc_survey *survey, const uint64_t *row);

#endif
