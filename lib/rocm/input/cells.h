// CSV cells as rocprofv3 writes them, in quotes but not escaped, and as spreadsheets save them.
// A "cell" here is its text in the file, quotes included.
#ifndef PROFKIT_LIB_ROCM_INPUT_CELLS_H
#define PROFKIT_LIB_ROCM_INPUT_CELLS_H

#include "profkit/support/base/buffer.h"
#include "profkit/support/base/vectors.h"

enum { PK_CSV_CELL_LIMIT = 1 << 16 };

struct pk_csv_dialect {
  char separator, newline;
};

PK_DEFINE_VECTOR(pk_csv_cells, struct pk_str)

// Splits the RFC 4180 record at the start of `text`. Returns its size with the line end, or 0 if
// there is no valid record, or it has too many cells.
size_t pk_csv_split_record(struct pk_str text, struct pk_csv_dialect dialect,
                           struct pk_csv_cells *cells);

// These remove a cell without inner quotes, and the separator beside it, from one end of `text`.
bool pk_csv_take_first(struct pk_str *text, char separator, struct pk_str *cell);
bool pk_csv_take_last(struct pk_str *text, char separator, struct pk_str *cell);

bool pk_csv_is_quoted(struct pk_str cell);

// The cell without its outer quotes and the blanks on both sides of them.
struct pk_str pk_csv_bare(struct pk_str cell);

// Appends the cell's value: by RFC 4180 if it is valid that way, else the text between its quotes.
void pk_csv_put_text(struct pk_buffer *out, struct pk_str cell, char newline);

// Also takes what other programs make of a whole number without rounding it: `15.0`, `1,234,567`.
bool pk_csv_parse_u64(struct pk_str cell, uint64_t *value);

#endif
