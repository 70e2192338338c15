// What the views of a profile share.
#ifndef PROFKIT_LIB_SPROF_REPORT_VIEW_H
#define PROFKIT_LIB_SPROF_REPORT_VIEW_H

#include "profkit/sprof/report/show.h"

void pk_sprof_view_put_name(struct pk_buffer *out, const struct pk_sprof_view *view, uint32_t name);
void pk_sprof_view_put_key(struct pk_buffer *out, const struct pk_sprof_view *view,
                           const struct pk_sprof_entry *frame);

// Brackets show the nesting too, so the size of a dump need not grow with the square of its depth.
enum { PK_SPROF_INDENT_LIMIT = 1024 };

static inline void pk_sprof_view_indent(struct pk_buffer *out, size_t columns) {
  pk_put_repeated(out, ' ', PK_MIN(columns, PK_SPROF_INDENT_LIMIT));
}

// Adds at least one space, to reach a column of the line that starts at `line_start`.
static inline void pk_pad_to_column(struct pk_buffer *out, size_t line_start, size_t column) {
  size_t used = out->size - line_start;
  pk_put_repeated(out, ' ', used < column ? column - used : 1);
}

static inline double pk_percentage(double part, double whole) {
  return whole > 0 ? part * 100 / whole : 0;
}

#endif
