// The table of viewer formats.
#ifndef PROFKIT_PROFILE_EXPORTS_H
#define PROFKIT_PROFILE_EXPORTS_H

#include "profkit/profile/profile.h"

enum { PK_EXPORTS = 8 };

// Fills PK_EXPORTS entries, and a last null.
void pk_list_exports(const char **names);

// By the extension; -1 if that is no format's.
int pk_export_for_path(const char *path);

// Writes to the common options' output. `piece_size` may be 0.
struct pk_error *pk_profile_export(struct pk_arguments paths,
                                   const struct pk_profile_options *options, int format,
                                   uint64_t piece_size);

#endif
