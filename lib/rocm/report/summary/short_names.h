// Names cut to a width so that different ones stay different. Memory: a few copies of the names.
#ifndef PROFKIT_LIB_ROCM_REPORT_SUMMARY_SHORT_NAMES_H
#define PROFKIT_LIB_ROCM_REPORT_SUMMARY_SHORT_NAMES_H

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/strpool.h"

// For each key of `names`, which are ids in the pool, the id of a printable text of at most `width`
// bytes. The caller frees them. A name that is too long loses its return type, parameters and
// namespaces, and then what it shares with the others.
uint32_t *pk_roc_shorten_names(struct pk_strpool *pool, const struct pk_idmap *names, size_t width);

#endif
