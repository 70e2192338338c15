// The counters' columns in the tables of rocprof-compute. It joins the tables of all passes, and
// gives a title that is taken a number: Wave_Size_1, GRBM_GUI_ACTIVE_10.
//
// SQ_ACCUM_PREV_HIRES adds up the level counter before it, and so is another quantity in each pass.
// We name it for that counter, such as SQ_LEVEL_WAVES_ACCUM.
#ifndef PROFKIT_LIB_ROCM_INPUT_COUNTER_TITLES_H
#define PROFKIT_LIB_ROCM_INPUT_COUNTER_TITLES_H

#include "cells.h"

#define PK_ROC_ACCUMULATOR "SQ_ACCUM_PREV_HIRES"

// Without a last `_N`.
struct pk_str pk_roc_unnumbered_title(struct pk_str title);

// The name for the accumulator of this counter, or null if it is no level counter.
const char *pk_roc_accumulator_of(struct pk_str counter);

// The name of the counter in a column.
struct pk_str pk_roc_counter_title(const struct pk_csv_cells *titles, size_t column);

// For a joined table: removes the columns in which a later pass repeats a counter. Returns how many
// are left.
size_t pk_roc_drop_repeated_counters(const struct pk_csv_cells *titles, size_t *columns,
                                     size_t count);

#endif
