// What a trace's header says about its rows.
#ifndef PROFKIT_LIB_ROCM_LAYOUT_H
#define PROFKIT_LIB_ROCM_LAYOUT_H

#include "cells.h"
#include "profkit/support/input.h"

enum pk_roc_role { PK_ROC_NAME, PK_ROC_START, PK_ROC_END, PK_ROC_ROLES };

// It borrows the input's head.
struct pk_roc_layout {
  struct pk_csv_dialect dialect;
  struct pk_csv_cells header;
  size_t titled_count; // leaves out columns at the end that have no title
  size_t columns[PK_ROC_ROLES];
  bool starts_with_kind; // the first column is Kind or Domain
  size_t header_offset, rows_offset;
};

static inline void pk_roc_layout_cleanup(struct pk_roc_layout *layout) {
  pk_csv_cells_cleanup(&layout->header);
}

struct pk_error *pk_roc_layout_read(const struct pk_input *input, struct pk_roc_layout *layout);

// Whether the cells repeat the header, as they do where two traces were joined.
bool pk_roc_layout_is_header(const struct pk_roc_layout *layout, const struct pk_csv_cells *cells);

#endif
