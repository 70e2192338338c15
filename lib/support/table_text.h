// Tables for people.
#ifndef PROFKIT_LIB_SUPPORT_TABLE_TEXT_H
#define PROFKIT_LIB_SUPPORT_TABLE_TEXT_H

#include "profkit/support/table.h"

struct pk_error *pk_table_write_text(const struct pk_table *table, struct pk_output *output);

static inline void pk_table_load_row(const struct pk_table *table, size_t row,
                                     struct pk_cell *cells) {
  memset(cells, 0, table->column_count * sizeof *cells);
  table->fill_row(table->context, row, cells);
}

#endif
