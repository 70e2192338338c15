// Tells a header that a spreadsheet or a pager has repeated from one that begins another file.
// After the first kind the rows go on: they are new, of the same process, and their ids do not
// start again. Time: all rows. Memory: the segments.
#ifndef PROFKIT_LIB_ROCM_INPUT_PAGE_BREAKS_H
#define PROFKIT_LIB_ROCM_INPUT_PAGE_BREAKS_H

#include "layout.h"

// Joins the segments that are pages of one file, in place, and returns how many are left.
size_t pk_roc_join_pages(struct pk_input *input, struct pk_strpool *names, unsigned threads,
                         struct pk_roc_segment *segments, size_t count);

#endif
