// Reads the rows of a CSV file, on several threads, and hands them over in the file's order.
// Memory: the distinct texts, and about a megabyte per thread.
#ifndef PROFKIT_LIB_ROCM_INPUT_SCAN_H
#define PROFKIT_LIB_ROCM_INPUT_SCAN_H

#include "layout.h"

struct pk_error *pk_roc_scan_rows(struct pk_input *input, const struct pk_roc_layout *layout,
                                  unsigned threads, const struct pk_roc_row_consumer *consumer);

// Gives the rows in the first and the last 16 kB, and stops in silence at a faulty one. `is_whole`
// tells that these were all.
struct pk_error *pk_roc_sample_rows(struct pk_input *input, const struct pk_roc_layout *layout,
                                    const struct pk_roc_row_consumer *consumer, bool *is_whole);

// Gives a few rows from each of several spots, and stops at a faulty one or a header. Each spot
// lies half as far again from the start as the one before, and the last is at the end. `spot` is
// the offset of the one that is being read.
struct pk_error *pk_roc_spot_check_rows(struct pk_input *input, const struct pk_roc_layout *layout,
                                        const struct pk_roc_row_consumer *consumer, uint64_t *spot,
                                        bool *has_fault);

#endif
