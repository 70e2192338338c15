// llvm-xray's colours for graphs, as `#RRGGBB`.
#ifndef PROFKIT_LIB_XRAY_REPORT_COLORS_H
#define PROFKIT_LIB_XRAY_REPORT_COLORS_H

#include "profkit/support/base/buffer.h"

// From pale at 0 to dark red at 1.
void pk_xray_put_heat_color(struct pk_buffer *out, double heat);
// From pink at -1 through white to green at 1.
void pk_xray_put_change_color(struct pk_buffer *out, double change);

#endif
