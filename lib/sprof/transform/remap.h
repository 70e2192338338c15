// Renames the frames of a sample profile by the rules of a remapping file.
#ifndef PROFKIT_LIB_SPROF_TRANSFORM_REMAP_H
#define PROFKIT_LIB_SPROF_TRANSFORM_REMAP_H

#include "profkit/sprof/batch.h"
#include "profkit/support/base/error.h"

// Starts as all zeros but for the names.
struct pk_sprof_remapping {
  const struct pk_sprof_names *names;
  struct pk_remap new_names; // by old name
  bool has_rules;
};

struct pk_error *pk_sprof_remapping_read(struct pk_sprof_remapping *remapping, const char *path);
void pk_sprof_remapping_cleanup(struct pk_sprof_remapping *remapping);

// Frames whose names become equal are added up. Threads may share the remapping.
void pk_sprof_remap(const struct pk_sprof_remapping *remapping, struct pk_sprof_batch *batch);

#endif
