// Any profile, recognised by its content, in the shared models. Several inputs are added up.
#ifndef PROFKIT_PROFILE_PROFILE_H
#define PROFKIT_PROFILE_PROFILE_H

#include "profkit/model/focus.h"
#include "profkit/support/idmap.h"
#include "profkit/support/pipe_copies.h"

enum pk_clock { PK_ANY_CLOCK, PK_GPU_CLOCK, PK_CPU_CLOCK };
extern const char *const pk_clock_names[];

// Texts may be null.
struct pk_profile_options {
  const char *executable;
  struct pk_arguments dso_maps, threads;
  const char *patterns[PK_FOCUS_PATTERNS];
  const char *from, *to;
  uint64_t load_offset;
  int clock;
  bool forces, keeps_mangled, wants_utilization, wants_latencies;
  bool keeps_to_own_thread;
  bool reads_only_xray; // for a tool that lacks the flags of the other families
  const struct pk_common_options *common;
};

void pk_profile_options_cleanup(struct pk_profile_options *options);

// clang-format off
#define PK_PROFILE_OPTIONS(options)                                                                \
  {"exe", 0, "FILE", "the program, for XRay and gprof data; or XRay's map in YAML",                \
   .text = &(options).executable},                                                                 \
  {"dso-map", 0, "ID=FILE", "the same for XRay's shared library with that number; repeatable",     \
   .list = &(options).dso_maps},                                                                   \
  {"focus", 0, "REGEX", "keep only stacks with a frame that matches",                              \
   .text = &(options).patterns[PK_FOCUS]},                                                         \
  {"ignore", 0, "REGEX", "drop stacks with a frame that matches",                                  \
   .text = &(options).patterns[PK_IGNORE]},                                                        \
  {"hide", 0, "REGEX", "take frames that match out of their stacks",                               \
   .text = &(options).patterns[PK_HIDE]},                                                          \
  {"thread", 0, "IDS", "keep only these threads, such as 12,15", .list = &(options).threads},      \
  {"from", 0, "TIME", "start this long after the first event, such as 1.5s",                       \
   .text = &(options).from},                                                                       \
  {"to", 0, "TIME", "end this long after it", .text = &(options).to},                              \
  {"clock", 0, "CLOCK", "time in ROCm stacks; auto is the GPU's if there are kernels",             \
   .choice = &(options).clock, .choices = pk_clock_names},                                         \
  {"own-thread", 0, NULL, "in ROCm stacks, give a range no kernels of helper threads",             \
   .on = &(options).keeps_to_own_thread},                                                          \
  {"load-offset", 0, "ADDRESS", "for gprof data, how far the program was moved when it was loaded",\
   .address = &(options).load_offset},                                                             \
  {"force", 0, NULL, "read gprof data even if it does not fit the program", .on = &(options).forces}
// clang-format on

// `costs` has its names and nothing else. It comes back finished.
struct pk_error *pk_profile_read_costs(struct pk_arguments paths,
                                       const struct pk_profile_options *options,
                                       struct pk_costs *costs);

// Inputs that are read one by one to be compared, so that a function needs one name in them all.
// Starts as all zeros but for the options, whose paths of pipes it replaces by those of copies.
struct pk_series {
  struct pk_profile_options *options;
  struct pk_arguments paths, sources; // as given, and to read from
  size_t next;
  struct pk_pipe_copies pipes;

  // The symbols of its sample profiles, numbered by their MD5.
  struct pk_idmap hashes;
  PK_VECTOR(const char *) symbols;
  struct pk_arena symbol_texts;
  bool has_looked_ahead;
};

// All inputs are added before the first is read.
void pk_series_add(struct pk_series *series, struct pk_arguments paths);
// Lets a path, which may be null, be read more than once.
struct pk_error *pk_series_keep_pipe(struct pk_series *series, const char **path);
// The next input, as pk_profile_read_costs. `executable` is null for that of the options.
struct pk_error *pk_series_read(struct pk_series *series, const char *executable,
                                struct pk_costs *costs);
void pk_series_cleanup(struct pk_series *series);

// For output that shows the stacks.
void pk_warn_of_estimates(const struct pk_costs *costs, bool shows_stacks);

#endif
