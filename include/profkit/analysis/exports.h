// Any profile in a viewer's format.
#ifndef PROFKIT_ANALYSIS_EXPORTS_H
#define PROFKIT_ANALYSIS_EXPORTS_H

#include "profkit/export/formats.h"
#include "profkit/import/profiles.h"

// Writes pk_exports[format] to the common options' output. `piece_size` may be 0.
struct pk_error *pk_export_inputs(struct pk_arguments paths, struct pk_import_options *options,
                                  int format, uint64_t piece_size);

// For one finished profile with the format's details, and a format that is no timeline.
struct pk_error *pk_export_profile(struct pk_profiles *profiles, const struct pk_export *format,
                                   struct pk_output *output);

#endif
