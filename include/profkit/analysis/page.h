// The HTML page of a profile, or of a comparison. Memory: the profile in all its detail.
#ifndef PROFKIT_ANALYSIS_PAGE_H
#define PROFKIT_ANALYSIS_PAGE_H

#include "profkit/export/pages.h"
#include "profkit/import/profiles.h"

// All zeros is the default.
struct pk_page_options {
  bool embeds_source;
  struct pk_arguments source_folders;
};

#define PK_SOURCE_OPTION(page_options)                                                             \
  {"source", 0, NULL, "put the source of the hot functions, and whole paths, into the HTML page",  \
   .on = &(page_options).embeds_source}
#define PK_SOURCE_FOLDER_OPTION(destination)                                                       \
  {"source-dir", 0, "FOLDER", "where to look for source files first; repeatable",                  \
   .list = &(destination)}

// Checks the options, and tells the profiles what to keep when they read.
struct pk_error *pk_page_prepare(const struct pk_page_options *options,
                                 struct pk_profiles *profiles);

// For one finished profile.
struct pk_error *pk_page_write(const struct pk_page_options *options, struct pk_profiles *profiles,
                               struct pk_output *output);

// For costs that have been added up. The source is that of the last profile, whose program is
// `executable` or else that of --exe.
struct pk_error *pk_page_write_costs(const struct pk_page_options *options,
                                     struct pk_profiles *profiles, struct pk_page page,
                                     const char *executable, struct pk_output *output);

#endif
