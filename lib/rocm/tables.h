#ifndef PROFKIT_LIB_ROCM_TABLES_H
#define PROFKIT_LIB_ROCM_TABLES_H

#include "database.h"

// Ends in one without a name.
extern const struct pk_roc_table pk_roc_known_tables[];

#endif
