// Takes the folders out of absolute paths, since people publish their pages and pictures.
#ifndef PROFKIT_LIB_EXPORT_PATHS_H
#define PROFKIT_LIB_EXPORT_PATHS_H

#include "profkit/support/base/buffer.h"

enum pk_text_kind {
  PK_TEXT_WORDS, // a name or a sentence, in which paths may stand
  PK_TEXT_PATH,  // one path, which may hold spaces and brackets
};

// Each absolute path becomes `…/` and at most `parts` of its last parts, never the first.
void pk_put_without_folders(struct pk_buffer *out, struct pk_str text, enum pk_text_kind kind,
                            unsigned parts);

#endif
