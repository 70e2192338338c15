// Where a CSV file's header is, and what it says about the rows.
// Memory: the first 64 kB of the file, or 1 MB if the header is longer.
#ifndef PROFKIT_LIB_ROCM_INPUT_LAYOUT_H
#define PROFKIT_LIB_ROCM_INPUT_LAYOUT_H

#include "profkit/support/io/input.h"
#include "schema.h"

// The bytes of an input that were one file, before `cat` joined it to others.
struct pk_roc_segment {
  uint64_t begin, end;
};

struct pk_roc_layout {
  struct pk_roc_segment segment;
  struct pk_buffer head; // the segment's first bytes
  struct pk_csv_dialect dialect;
  struct pk_csv_cells header;
  struct pk_roc_schema schema;
  size_t titled_count;               // leaves out columns at the end that have no title
  size_t text_column;                // the one whose quotes and line breaks may be unescaped
  size_t whole_columns[2];           // hold a whole number in every row
  bool starts_with_kind;             // the first column is Kind or Domain
  bool has_short_rows;               // they lack `sig` and `obj`, which were taken out of `header`
  size_t header_offset, rows_offset; // in `head`
};

static inline void pk_roc_layout_cleanup(struct pk_roc_layout *layout) {
  pk_buffer_cleanup(&layout->head);
  pk_csv_cells_cleanup(&layout->header);
  pk_roc_schema_cleanup(&layout->schema);
}

// The input's text must have been decoded. If the header lacks a column, the layout is still
// filled.
struct pk_error *pk_roc_layout_read(const struct pk_input *input, struct pk_roc_segment segment,
                                    struct pk_roc_layout *layout);

// Fills only the dialect, the header, the schema and the offsets, from the first line of `text`
// that has known titles. A spreadsheet may have put a caption above that. The layout borrows
// `text`.
bool pk_roc_find_header(struct pk_str text, struct pk_roc_layout *layout);

// Whether the cells repeat the header, as they do on each page of a printed sheet.
bool pk_roc_layout_is_header(const struct pk_roc_layout *layout, const struct pk_csv_cells *cells);

#endif
