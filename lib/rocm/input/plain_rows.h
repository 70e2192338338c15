// The scanner's fast path: rows of one line each whose quotes pair up, read a column at a time.
#ifndef PROFKIT_LIB_ROCM_INPUT_PLAIN_ROWS_H
#define PROFKIT_LIB_ROCM_INPUT_PLAIN_ROWS_H

#include "layout.h"
#include "split.h"
#include "text_cache.h"

struct pk_roc_row_format {
  const struct pk_roc_layout *layout;
  struct pk_roc_plan plan;
  pk_line_splitter *split;
  struct pk_strpool *text_cells; // texts as they stand in the file
};

// All zeros is empty.
struct pk_roc_plain_rows {
  struct pk_u64_vector values; // for each row, one per field of the plan
  struct pk_id_vector cell_ends;
  struct pk_text_cache *texts;
};

static inline void pk_roc_plain_rows_cleanup(struct pk_roc_plain_rows *rows) {
  pk_u64_vector_cleanup(&rows->values);
  pk_id_vector_cleanup(&rows->cell_ends);
  free(rows->texts);
}

// Appends rows from `line` on, until one starts at `stop` or needs more care, and returns that
// one's start. The lines must be whole, and lie in a reader's window.
const char *pk_roc_read_plain_rows(const struct pk_roc_row_format *format, const char *line,
                                   const char *stop, struct pk_roc_plain_rows *rows);

#endif
