// What the reports share: cells for values that a trace may lack, and footnotes.
#ifndef PROFKIT_LIB_ROCM_REPORT_REPORT_H
#define PROFKIT_LIB_ROCM_REPORT_REPORT_H

#include "../trace/state.h"
#include "profkit/rocm/report/reports.h"
#include "profkit/support/io/sorter.h"
#include "profkit/support/table/table.h"

static inline struct pk_cell pk_roc_text_cell(const struct pk_roc_trace *trace, uint32_t text) {
  return text == PK_NO_ID ? (struct pk_cell){.is_missing = true}
                          : pk_name_cell(pk_roc_text(trace, text));
}

static inline struct pk_cell pk_roc_number_cell(uint64_t number) {
  return pk_cell_if(number != PK_ROC_NONE, pk_number_cell(number));
}

// Such as `256x4x1`; nothing if the sizes are unknown.
static inline void pk_roc_put_sizes(struct pk_buffer *out, const uint64_t sizes[3]) {
  for (size_t axis = 0; axis < 3 && sizes[axis] != PK_ROC_NONE; axis++) {
    if (axis)
      pk_put_char(out, 'x');
    pk_put_u64(out, sizes[axis]);
  }
}

// Markdown would take a line right below a table for one of its rows.
static inline void pk_roc_start_footnote(const struct pk_roc_report_options *options,
                                         struct pk_output *output) {
  if (options->format == PK_REPORT_MARKDOWN)
    pk_put_char(&output->pending, '\n');
}

#endif
