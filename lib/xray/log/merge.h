// The stable sort by time of a log that is made of few enough ordered runs. A run is opened when
// its first record is due, so memory follows the number that overlap in time: about one per thread.
#ifndef PROFKIT_LIB_XRAY_LOG_MERGE_H
#define PROFKIT_LIB_XRAY_LOG_MERGE_H

#include "source.h"

struct pk_xray_merge;

// Null if too many runs overlap.
struct pk_xray_merge *pk_xray_merge_new(const struct pk_xray_log *log);
void pk_xray_merge_free(struct pk_xray_merge *merge);

// Appends records until the batch is full.
struct pk_error *pk_xray_merge_next(struct pk_xray_merge *merge, struct pk_xray_batch *batch,
                                    size_t limit);

#endif
