// The statistics files of rocprofv3, rocprof and `roc-csv stats`: calls and a total time per name.
// Memory: their rows.
#ifndef PROFKIT_ROCM_INPUT_STATISTICS_H
#define PROFKIT_ROCM_INPUT_STATISTICS_H

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/strpool.h"
#include "profkit/support/base/vectors.h"
#include "profkit/support/io/input.h"

// What a row is about. The times of different subjects overlap, so they are never added.
enum pk_roc_subject {
  PK_ROC_OF_KERNELS,
  PK_ROC_OF_CALLS,
  PK_ROC_OF_HSA_CALLS, // mostly made from within the others
  PK_ROC_OF_RANGES,
  PK_ROC_OF_COPIES,
  PK_ROC_OF_ALLOCATIONS,
  PK_ROC_OF_DOMAINS,
  PK_ROC_SUBJECTS
};

// In the plural, such as `kernels`.
const char *pk_roc_subject_name(enum pk_roc_subject subject);

struct pk_roc_statistic {
  enum pk_roc_subject subject;
  uint32_t name; // in the pool
  uint64_t calls, total;
};

PK_DEFINE_VECTOR(pk_roc_statistic_vector, struct pk_roc_statistic)

struct pk_roc_statistics {
  struct pk_strpool *names;
  struct pk_roc_statistic_vector rows;
  struct pk_idmap tables; // a digest of each that was read, to know a copy
};

struct pk_roc_statistics pk_roc_statistics_start(void);
void pk_roc_statistics_cleanup(struct pk_roc_statistics *statistics);

// Whether an input that starts with these bytes has the header of statistics.
bool pk_roc_recognize_statistics(struct pk_str head);

// Adds the rows of an input, which may be several files that were joined. A table that has been
// read before is left out with a note.
struct pk_error *pk_roc_statistics_read(struct pk_roc_statistics *statistics,
                                        struct pk_input *input);

enum pk_roc_holding { PK_ROC_HAS_TRACE = 1, PK_ROC_HAS_STATISTICS = 2 };

// Which of these an input holds. It is decoded if it is ROCm's text.
struct pk_error *pk_roc_find_holdings(struct pk_input *input, unsigned *holdings);
// The same for a file, which is not unpacked if its name tells. One that cannot be read holds
// nothing.
unsigned pk_roc_holdings_of_file(const char *path);

#endif
