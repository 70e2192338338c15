// What the pages say above their flame graph.
#ifndef PROFKIT_LIB_EXPORT_CAPTIONS_H
#define PROFKIT_LIB_EXPORT_CAPTIONS_H

#include "profkit/export/pages.h"

// A comparison names both profiles.
void pk_put_page_title(struct pk_buffer *out, const struct pk_page *page);

// The filters, notes and estimates of the profiles, a sentence per line.
void pk_put_page_caveats(struct pk_buffer *out, const struct pk_page *page);

#endif
