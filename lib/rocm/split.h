// The scanner's fast path: finds where the cells of one line end, 64 bytes at a time.
#ifndef PROFKIT_LIB_ROCM_SPLIT_H
#define PROFKIT_LIB_ROCM_SPLIT_H

#include "cells.h"

// Entries of `ends`, beyond `wanted`, that a splitter may overwrite.
enum { PK_SPLIT_SLACK = 72 };

// `line` must end in a newline, after which 63 more bytes may be read. Succeeds if the line has
// exactly `wanted` cells and its quotes pair up. `ends` then holds the offset of each separator
// outside quotes, and last that of the newline.
typedef bool pk_line_splitter(const char *line, struct pk_csv_dialect dialect, size_t wanted,
                              uint32_t *ends);

// The fastest that this processor runs. PROFKIT_NO_SIMD in the environment selects the plain one.
pk_line_splitter *pk_choose_line_splitter(void);

#endif
