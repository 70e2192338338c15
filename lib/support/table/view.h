// What the writers of a table share.
#ifndef PROFKIT_LIB_SUPPORT_TABLE_VIEW_H
#define PROFKIT_LIB_SUPPORT_TABLE_VIEW_H

#include "profkit/support/table/table.h"

// The columns of a table that one format shows.
struct pk_table_view {
  const struct pk_table *table;
  size_t row_count;
  PK_VECTOR(struct pk_column) columns;
  PK_VECTOR(size_t) sources; // each column's place in the table
  struct pk_cell *cells;     // of the row that was loaded last
};

void pk_table_view_load(struct pk_table_view *view, size_t row);

static inline bool pk_is_text_column(enum pk_column_type type) {
  return type == PK_COLUMN_NAME || type == PK_COLUMN_WORDS;
}

static inline bool pk_holds_names(const struct pk_column *column) {
  return column->type == PK_COLUMN_NAME && !column->is_prose;
}

// A unit may be padded with blanks, so that the numbers of a column line up.
void pk_put_cell_for_people(struct pk_buffer *out, enum pk_column_type type, struct pk_cell cell);

struct pk_error *pk_table_write_text(struct pk_table_view *view, struct pk_output *output);
struct pk_error *pk_table_write_markdown(struct pk_table_view *view, struct pk_output *output);

#endif
