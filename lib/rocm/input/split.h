// Finds where the cells of lines end, 64 bytes at a time.
#ifndef PROFKIT_LIB_ROCM_INPUT_SPLIT_H
#define PROFKIT_LIB_ROCM_INPUT_SPLIT_H

#include "cells.h"

// Entries of `ends`, beyond those of the lines wanted, that a splitter may overwrite.
enum { PK_SPLIT_SLACK = 80 };

// Splits up to `wanted` lines, as long as each has exactly `width` cells and its quotes pair up,
// and counts them. Every line that starts in `text` must end in a newline, after which 63 more
// bytes may be read. `ends` receives the offset of each newline and of each separator outside
// quotes.
typedef size_t pk_line_splitter(struct pk_str text, struct pk_csv_dialect dialect, size_t width,
                                size_t wanted, uint32_t *ends);

// The fastest that this processor runs, unless PROFKIT_NO_SIMD in the environment rules it out.
pk_line_splitter *pk_choose_line_splitter(void);

#endif
