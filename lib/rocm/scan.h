// Reads the rows of a CSV file, on several threads.
#ifndef PROFKIT_LIB_ROCM_SCAN_H
#define PROFKIT_LIB_ROCM_SCAN_H

#include "layout.h"

struct pk_error *pk_roc_scan_rows(struct pk_input *input, const struct pk_roc_layout *layout,
                                  unsigned threads, const struct pk_roc_row_consumer *consumer);

// Gives only the first row, and nothing if that is faulty.
struct pk_error *pk_roc_peek_row(struct pk_input *input, const struct pk_roc_layout *layout,
                                 const struct pk_roc_row_consumer *consumer);

#endif
