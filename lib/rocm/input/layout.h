// Where a CSV file's header is, and what it says about the rows.
#ifndef PROFKIT_LIB_ROCM_INPUT_LAYOUT_H
#define PROFKIT_LIB_ROCM_INPUT_LAYOUT_H

#include "profkit/support/io/input.h"
#include "schema.h"

// It borrows the input's head.
struct pk_roc_layout {
  struct pk_csv_dialect dialect;
  struct pk_csv_cells header;
  struct pk_roc_schema schema;
  size_t titled_count;     // leaves out columns at the end that have no title
  size_t text_column;      // the one whose quotes and line breaks may be unescaped
  size_t whole_columns[2]; // hold a whole number in every row
  bool starts_with_kind;   // the first column is Kind or Domain
  bool has_short_rows;     // they lack `sig` and `obj`, which were taken out of `header`
  size_t header_offset, rows_offset;
};

static inline void pk_roc_layout_cleanup(struct pk_roc_layout *layout) {
  pk_csv_cells_cleanup(&layout->header);
  pk_roc_schema_cleanup(&layout->schema);
}

// The input's text must have been decoded. If the header lacks a column, the layout is still
// filled.
struct pk_error *pk_roc_layout_read(const struct pk_input *input, struct pk_roc_layout *layout);

// Whether the cells repeat the header, as they do where two traces were joined.
bool pk_roc_layout_is_header(const struct pk_roc_layout *layout, const struct pk_csv_cells *cells);

#endif
