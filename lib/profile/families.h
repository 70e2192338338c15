// How each family enters the shared models.
#ifndef PROFKIT_LIB_PROFILE_FAMILIES_H
#define PROFKIT_LIB_PROFILE_FAMILIES_H

#include "profkit/profile/profile.h"

struct pk_reading {
  struct pk_arguments paths;
  const struct pk_profile_options *options;
  struct pk_thread_filter threads;
  uint64_t from, to;
};

struct pk_family {
  const char *description;
  bool (*recognize)(struct pk_str head);
  struct pk_error *(*read_costs)(struct pk_reading *reading, struct pk_costs *costs);
  struct pk_error *(*play)(struct pk_reading *reading, struct pk_scene *scene); // may be null
};

// A folder is ROCm output.
struct pk_error *pk_find_family(const struct pk_reading *reading, const struct pk_family **family);

// Makes the scene's slices, within the reading's times, add to the costs.
struct pk_error *pk_add_up_scene(const struct pk_reading *reading, struct pk_scene *scene,
                                 struct pk_costs *costs, struct pk_cutter **cutter);

#endif
