// Work that only moved, because a function was inlined, split or renamed. A rise is put down to
// that only as far as other functions fell, and only where the calls between them changed to match:
// a callee gives its work to a caller that calls it less, and a caller to a callee that it calls
// more. Memory: a few figures per function and arc.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_MOVES_H
#define PROFKIT_LIB_ANALYSIS_GATE_MOVES_H

#include "arc_changes.h"

// Gives, by function, how much moved to each of those in `risen`; for the caller to free.
double *pk_find_moves(const struct pk_side *old, const struct pk_side *new,
                      const struct pk_arc_changes *arcs, int metric,
                      const struct pk_id_vector *risen);

#endif
