#include "finish.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"

static void drop_frame(const struct pk_sprof *profile, struct pk_sprof_entry **frame) {
  pk_sprof_free_frame(profile, *frame);
  *frame = NULL;
}

struct pk_error *pk_trim_cold_functions(struct pk_sprof *profile,
                                        const struct pk_sprof_summary_options *options) {
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  struct pk_summary summary = pk_sprof_summarize(profile, &frames, options);
  uint64_t threshold;
  PK_TRY(pk_find_threshold(&summary, options->cold, &threshold));
  PK_FOR_EACH (frame, profile->by_key)
    if (*frame && (*frame)->count < threshold)
      drop_frame(profile, frame);
  return NULL;
}

static bool is_ambiguous(const struct pk_sprof_names *names, const struct pk_sprof_entry *frame) {
  struct pk_str name = pk_sprof_name(names, frame->name);
  return pk_str_starts_with(name, PK_STR("__cxx_global_var_init")) ||
         pk_str_starts_with(name, PK_STR("__tls_init"));
}

// The frame shrinks where it is, and its total stays.
static void drop_ambiguous_inlinees(const struct pk_sprof_names *names,
                                    struct pk_sprof_entry *frame) {
  uint32_t kept = PK_SPROF_FRAME_SIZE;
  for (uint32_t at = kept; at < frame->span;) {
    struct pk_sprof_entry *child = &frame[at];
    at += child->span;
    if (pk_sprof_kind(child) == PK_SPROF_INLINEE) {
      if (is_ambiguous(names, child))
        continue;
      drop_ambiguous_inlinees(names, child);
    }
    uint32_t span = child->span;
    memmove(&frame[kept], child, span * sizeof *child);
    kept += span;
  }
  frame->span = kept;
}

void pk_drop_ambiguous_frames(struct pk_sprof *profile) {
  PK_FOR_EACH (frame, profile->by_key) {
    if (*frame && is_ambiguous(profile->names, *frame))
      drop_frame(profile, frame);
    else if (*frame)
      drop_ambiguous_inlinees(profile->names, *frame);
  }
}

struct function_density {
  double density;
  uint64_t sum;
};

static int compare_densities(uint32_t a, uint32_t b, const void *context) {
  const struct function_density *all = context;
  return all[a].density != all[b].density ? PK_COMPARE(all[b].density, all[a].density)
                                          : PK_COMPARE(all[a].sum, all[b].sum);
}

// That of the least dense among the densest functions that make up the cutoff.
static double measure_density(const struct pk_sprof *profile, unsigned cutoff) {
  PK_AUTO_VECTOR(struct function_density) functions = {0};
  uint64_t total = 0;
  PK_FOR_EACH (frame, profile->by_key) {
    if (!*frame)
      continue;
    uint64_t lines = 0, sum = pk_sprof_measure_blocks(*frame).sum;
    PK_SPROF_FOR_ALL (entry, *frame)
      lines += pk_sprof_kind(entry) == PK_SPROF_BODY;
    if (lines)
      PK_PUSH(functions, (struct function_density){(double)sum / (double)lines, sum});
    total = pk_add_capped(total, sum);
  }
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(functions.size, compare_densities, functions.data);
  double density = 0, taken = 0, wanted = (double)total * cutoff / (double)PK_CUTOFF_SCALE;
  for (size_t i = 0; i < functions.size && taken < wanted; i++) {
    taken += (double)functions.data[order[i]].sum;
    density = functions.data[order[i]].density;
  }
  return density;
}

void pk_check_density(const struct pk_sprof *profile, const struct pk_profgen_options *options,
                      struct pk_buffer *report) {
  double density = measure_density(profile, options->density_cutoff);
  if (density == 0)
    pk_warn("The output profile is empty or the --profile-density-cutoff-hot option is set too "
            "low. Please check your command.");
  else if (density < options->density_threshold)
    pk_warn("Sample PGO is estimated to optimize better with %.1fx more samples. Please consider "
            "increasing sampling rate or profiling for longer duration to get more samples.",
            options->density_threshold / density);
  if (options->shows_density)
    pk_put_format(report,
                  "Functions with density >= %.1f account for %.2f%% total sample counts.\n",
                  density, options->density_cutoff / 1e4);
}
