// Finds the files that `cat` has joined into one input. Each begins with its header. A header that
// is only repeated, while the rows go on as before, begins none.
//
// Time: a large file is searched only if spot checks find rows that are faulty or out of order.
// Memory: the headers.
#ifndef PROFKIT_LIB_ROCM_INPUT_SEGMENTS_H
#define PROFKIT_LIB_ROCM_INPUT_SEGMENTS_H

#include "layout.h"

PK_DEFINE_VECTOR(pk_roc_segments, struct pk_roc_segment)

// Gives at least one. The input's text must have been decoded. Faults in headers and rows are left
// for whoever reads the segments.
struct pk_error *pk_roc_find_segments(struct pk_input *input, struct pk_strpool *names,
                                      unsigned threads, struct pk_roc_segments *segments);

#endif
