// Any profile, recognised by its content, in the shared models. Several inputs are added up.
#ifndef PROFKIT_PROFILE_PROFILE_H
#define PROFKIT_PROFILE_PROFILE_H

#include "profkit/export/timelines.h"
#include "profkit/support/options.h"

enum pk_clock { PK_ANY_CLOCK, PK_GPU_CLOCK, PK_CPU_CLOCK };
extern const char *const pk_clock_names[];

// Texts may be null.
struct pk_profile_options {
  const char *executable;
  struct pk_arguments dso_maps, threads;
  const char *patterns[PK_FOCUS_PATTERNS];
  const char *from, *to;
  int clock;
  bool keeps_mangled, wants_utilization, wants_latencies;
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
  {"clock", 0, "CLOCK", "for ROCm stacks, whose time (default: the GPU's, if there are kernels)",  \
   .choice = &(options).clock, .choices = pk_clock_names}
// clang-format on

// `costs` has its names and nothing else. It comes back finished, and borrows from the paths.
struct pk_error *pk_profile_read_costs(struct pk_arguments paths,
                                       const struct pk_profile_options *options,
                                       struct pk_costs *costs);

// Of the cut's options, the times and the focus are taken from the profile's.
struct pk_error *pk_profile_play(struct pk_arguments paths,
                                 const struct pk_profile_options *options,
                                 struct pk_cut_options cut);

// For output that shows the stacks.
void pk_warn_of_estimates(const struct pk_costs *costs, bool shows_stacks);

#endif
