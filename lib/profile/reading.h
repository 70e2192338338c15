// One pass over inputs of one family: its filters, and how the family enters the shared models.
#ifndef PROFKIT_LIB_PROFILE_READING_H
#define PROFKIT_LIB_PROFILE_READING_H

#include "profkit/export/timelines.h"
#include "profkit/profile/profile.h"
#include "profkit/support/input.h"

// Starts as all zeros but for the first three, which it borrows.
struct pk_reading {
  struct pk_arguments paths;
  const struct pk_profile_options *options;
  struct pk_series *series; // that the paths are the next of; null for a timeline

  const struct pk_family *family;
  struct pk_input *first; // opened to find the family, until its reader takes it
  struct pk_focus focus;
  struct pk_thread_filter threads;
  uint64_t from, to;
};

// The options that only some families take.
enum { PK_TAKES_EXE = 1, PK_TAKES_DSO_MAP = 2, PK_TAKES_CLOCK = 4, PK_TAKES_GMON_OPTIONS = 8 };

struct pk_family {
  const char *description;
  bool (*recognize)(struct pk_str head);
  struct pk_error *(*read_costs)(struct pk_reading *reading, struct pk_costs *costs);
  struct pk_error *(*play)(struct pk_reading *reading, struct pk_scene *scene); // may be null
  unsigned options;
};

// Checks the filters, and finds the family.
struct pk_error *pk_reading_start(struct pk_reading *reading, const struct pk_strpool *names);
// Reports filters that matched nothing.
struct pk_error *pk_reading_finish(const struct pk_reading *reading);
void pk_reading_cleanup(struct pk_reading *reading);

extern const struct pk_family pk_rocm_family;

// A folder is ROCm output.
struct pk_error *pk_find_family(struct pk_reading *reading);

// Makes the scene's slices, within the reading's times, add to the costs.
struct pk_error *pk_add_up_scene(const struct pk_reading *reading, struct pk_scene *scene,
                                 struct pk_costs *costs, struct pk_cutter **cutter);

#endif
