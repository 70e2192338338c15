// The values in a CSV row's cells.
#ifndef PROFKIT_LIB_ROCM_INPUT_VALUES_H
#define PROFKIT_LIB_ROCM_INPUT_VALUES_H

#include "layout.h"

// For a field of any type but text and time. An empty cell is PK_ROC_NONE.
bool pk_roc_parse_value(struct pk_str cell, enum pk_roc_type type, char separator, uint64_t *value);
// Also for a time.
bool pk_roc_parse_cell(const struct pk_roc_layout *layout, struct pk_str cell,
                       enum pk_roc_type type, uint64_t *value);

// Checks a row, and gives a value per field of the plan. A text is its cell's id in `text_cells`.
struct pk_error *pk_roc_read_values(const struct pk_roc_layout *layout,
                                    const struct pk_roc_plan *plan,
                                    const struct pk_csv_cells *cells, struct pk_strpool *text_cells,
                                    uint64_t *values);

#endif
