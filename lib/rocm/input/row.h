// Splits any row, however it is quoted and however many lines it takes. The scanner comes here with
// those that its fast path does not accept.
#ifndef PROFKIT_LIB_ROCM_INPUT_ROW_H
#define PROFKIT_LIB_ROCM_INPUT_ROW_H

#include "layout.h"

// The most text that a row of several lines may take.
enum { PK_ROC_MULTILINE_LIMIT = 1 << 20 };

struct pk_roc_row {
  size_t size;   // in the file; on an error, as far as the row seemed to go
  bool is_blank; // an empty row, a repeated header or the rule of a Markdown table
};

// `lines` holds whole lines. `cells` receives the first row's.
struct pk_error *pk_roc_row_parse(const struct pk_roc_layout *layout, struct pk_str lines,
                                  struct pk_csv_cells *cells, struct pk_roc_row *row);

#endif
