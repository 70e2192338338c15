// Reads a sample profile in any format.
#ifndef PROFKIT_SPROF_READ_H
#define PROFKIT_SPROF_READ_H

#include "profkit/sprof/batch.h"
#include "profkit/support/input.h"

bool pk_sprof_recognize(struct pk_str head);

// Fills a cleared batch, and normalizes it.
struct pk_error *pk_sprof_read(struct pk_input *input, struct pk_sprof_batch *batch);

#endif
