// Labels for --short-names. Memory: a few words and a text per function.
#ifndef PROFKIT_ANALYSIS_SHORT_NAMES_H
#define PROFKIT_ANALYSIS_SHORT_NAMES_H

#include "profkit/import/profiles.h"

#define PK_SHORT_NAMES_OPTION(destination)                                                         \
  {"short-names", 0, NULL, "leave out parameters and template arguments that tell nothing apart",  \
   .on = &(destination)}

// Takes from the labels of finished profiles as much as leaves them distinct.
void pk_shorten_labels(struct pk_profiles *profiles);

#endif
