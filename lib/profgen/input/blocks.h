// Ranges and branches from samples without branches. All instructions of a basic block run equally
// often, so the block's samples per instruction estimate that, up to a factor. A direct call has
// the count of its block, and a function is entered at least as often as its first block runs.
// Memory: the blocks of one function, and the functions that are called.
#ifndef PROFKIT_LIB_PROFGEN_INPUT_BLOCKS_H
#define PROFKIT_LIB_PROFGEN_INPUT_BLOCKS_H

#include "../code.h"
#include "../context/tally.h"
#include "counts.h"

// `hits` has the samples by address. The counts go to the tally's empty context.
void pk_estimate_blocks(struct pk_code *code, const struct pk_counts *hits, struct pk_tally *tally);

#endif
