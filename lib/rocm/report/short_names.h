// Names cut to a width so that different ones stay different. Memory: a few copies of the names.
#ifndef PROFKIT_LIB_ROCM_REPORT_SHORT_NAMES_H
#define PROFKIT_LIB_ROCM_REPORT_SHORT_NAMES_H

#include "profkit/support/base/strpool.h"
#include "profkit/support/table/table.h"

// Gives the first `count` stored rows printable names of at most `width` bytes, kept in the pool. A
// name that is too long loses its return type, parameters and namespaces, and then what it shares
// with the others.
void pk_roc_shorten_column(struct pk_strpool *pool, struct pk_table *rows, size_t count,
                           size_t column, size_t width);

#endif
