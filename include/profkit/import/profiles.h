// Inputs of any kind as profiles, or as a timeline. Several inputs of one kind are added up.
#ifndef PROFKIT_IMPORT_PROFILES_H
#define PROFKIT_IMPORT_PROFILES_H

#include "profkit/import/options.h"
#include "profkit/model/timeline.h"
#include "profkit/support/cli/pipe_copies.h"

// Profiles that are read with the same options, and share their functions so that they can be
// compared. Starts as all zeros but for the first three, and must not move. Read each, then finish.
struct pk_profiles {
  struct pk_import_options *options; // whose pipes it replaces by copies
  unsigned details;
  size_t slowest_limit; // how many of the longest calls to list

  struct pk_profile *data;
  size_t size, capacity;
  struct pk_functions functions;
  struct pk_focus focus;
  struct pk_pipe_copies pipes;
  size_t stepless_count;         // of the profiles to which the given --skip-steps does not apply
  struct pk_error *step_refusal; // for the latest of them
  size_t source_count, finished_count;
  struct pk_id_vector first_paths; // by profile, as texts
};

void pk_profiles_cleanup(struct pk_profiles *profiles);

// Appends one profile, of all the paths.
struct pk_error *pk_profiles_read(struct pk_profiles *profiles, struct pk_arguments paths);
// Appends one for each path. `executable` takes the place of --exe, unless it is null.
struct pk_error *pk_profiles_read_each(struct pk_profiles *profiles, struct pk_arguments paths,
                                       const char *executable);

// Appends one profile, in which each path is a run, or as many as it holds.
struct pk_error *pk_profiles_read_runs(struct pk_profiles *profiles, struct pk_arguments paths,
                                       const char *executable);

// Appends an empty profile. The second adds inputs to it, with options that may have further
// settings than those of the profiles.
struct pk_error *pk_profiles_append(struct pk_profiles *profiles, struct pk_arguments titles);
struct pk_error *pk_profiles_extend(struct pk_profiles *profiles, struct pk_arguments paths,
                                    const struct pk_import_options *options);

// For two profiles with one file name: puts before each the folders in which their paths differ, or
// if there are none, `old` and `new`.
void pk_profiles_tell_titles_apart(struct pk_profiles *profiles);

enum pk_function_identity { PK_WITHIN_BUILD, PK_ACROSS_BUILDS };

// Labels the functions, and applies the filters. Further profiles may be appended afterwards, and
// finished in turn.
struct pk_error *pk_profiles_finish(struct pk_profiles *profiles,
                                    enum pk_function_identity identity);

// What a consumer of a timeline does once the input is known to have one. `start` gives the sink,
// and gets lines of text on where the timeline comes from.
struct pk_timeline_consumer {
  struct pk_error *(*start)(void *context, const struct pk_timeline *timeline,
                            struct pk_str description, struct pk_sink **sink);
  struct pk_error *(*finish)(void *context);
  void *context;
  const char *alternatives; // ends the error for an input without a timeline
};

// Emits the events that pass the filters.
struct pk_error *pk_import_timeline(struct pk_arguments paths,
                                    const struct pk_import_options *options,
                                    const struct pk_timeline_consumer *consumer);

#endif
