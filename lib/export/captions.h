// What the pages say above their flame graph.
#ifndef PROFKIT_LIB_EXPORT_CAPTIONS_H
#define PROFKIT_LIB_EXPORT_CAPTIONS_H

#include "profkit/export/pages.h"

// As markup. A comparison names both profiles.
void pk_put_page_title(struct pk_buffer *out, const struct pk_page *page);

// A sentence for the reader if either profile has estimates; else empty.
const char *pk_page_caveat(const struct pk_page *page);

#endif
