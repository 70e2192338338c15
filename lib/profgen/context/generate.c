#include "generate.h"

#include "fill.h"
#include "preinliner.h"
#include "profkit/sprof/transform/transform.h"

// The functions that a profile is about, and their probes, if the program uses any.
struct sampled_code {
  struct pk_code *code;
  struct pk_id_set functions;
  struct pk_pseudo_probes probes;
};

static void sampled_code_cleanup(struct sampled_code *sampled) {
  pk_id_set_cleanup(&sampled->functions);
  pk_pseudo_probes_cleanup(&sampled->probes);
}

static struct pk_error *read_probes(struct sampled_code *sampled,
                                    const struct pk_sprof_names *names) {
  return pk_pseudo_probes_read(sampled->code, &sampled->functions, names, &sampled->probes);
}

// A function's contexts count as one frame.
static struct pk_summary summarize(const struct pk_context_tree *tree,
                                   const struct pk_sprof_summary_options *options) {
  PK_AUTO(pk_context_tree) sums = pk_context_tree_start(tree->names);
  PK_FOR_EACH (node, tree->nodes)
    if (node->frame)
      pk_context_add_frame(&sums, pk_context_child(&sums, PK_ROOT_CONTEXT, 0, node->name),
                           node->frame);
  PK_AUTO(pk_sprof_frames) frames = {0};
  PK_FOR_EACH_CHILD_CONTEXT (function, &sums, PK_ROOT_CONTEXT)
    PK_PUSH(frames, sums.nodes.data[function].frame);
  return pk_sprof_summarize(&(struct pk_sprof){.names = tree->names}, &frames, options);
}

static void measure_code(const struct sampled_code *sampled, struct pk_code_sizes *sizes) {
  const struct pk_id_set *functions = &sampled->functions;
  for (uint32_t block = 0; block < functions->bits.size; block++) {
    uint32_t first = (uint32_t)functions->blocks.keys.data[block] * 64;
    for (uint32_t function = first; function < first + 64; function++)
      if (pk_id_set_has(functions, function))
        pk_code_sizes_add_function(sizes, sampled->code, function);
  }
  pk_code_sizes_add_probes(sizes, &sampled->probes);
}

static struct pk_error *preinline(struct pk_context_tree *tree, const struct sampled_code *sampled,
                                  const struct pk_summary *summary,
                                  const struct pk_context_options *options) {
  // The least count among the hottest tenth varies less between recordings than the largest does.
  const struct pk_threshold hottest = {PK_CUTOFF_SCALE / 10, UINT64_MAX};
  struct pk_hotness_scale scale;
  PK_TRY(pk_find_threshold(summary, options->summary->cold, &scale.cold));
  PK_TRY(pk_find_threshold(summary, hottest, &scale.hottest));
  PK_AUTO(pk_code_sizes) sizes = {.chains = pk_context_tree_start(tree->names)};
  if (options->preinliner.measures_code)
    measure_code(sampled, &sizes);
  pk_preinline(tree, options->preinliner.measures_code ? &sizes : NULL, scale,
               &options->preinliner);
  return NULL;
}

static void trim_top_level(struct pk_context_tree *tree, uint64_t threshold) {
  PK_FOR_EACH_CHILD_CONTEXT (node, tree, PK_ROOT_CONTEXT)
    if (tree->nodes.data[node].frame && tree->nodes.data[node].frame->count < threshold)
      pk_context_drop_frame(tree, node);
}

static struct pk_error *finish(struct pk_context_tree *tree, const struct sampled_code *sampled,
                               const struct pk_context_options *options, struct pk_sprof *profile) {
  bool preinlines = options->preinliner.is_enabled;
  struct pk_summary summary = summarize(tree, options->summary);
  // Here, a context is cold unless it is hot.
  struct pk_sprof_summary_options thresholds = *options->summary;
  PK_TRY(pk_find_threshold(&summary, thresholds.hot, &thresholds.cold.count));
  struct pk_sprof_transforms transforms = {
      .merge_cold_contexts =
          options->merges_cold ? strcmp(options->merges_cold, "true") == 0 : !preinlines,
      .trim_cold_contexts = options->trims_cold,
      .cold_context_depth = options->cold_depth,
      .summary = &thresholds,
      .layout = options->nests ? PK_SPROF_NEST : PK_SPROF_KEEP_LAYOUT,
  };
  if (preinlines)
    PK_TRY(preinline(tree, sampled, &summary, options));
  // What the pre-inliner chose stays, however cold it is.
  if (preinlines && transforms.trim_cold_contexts && !transforms.merge_cold_contexts) {
    trim_top_level(tree, thresholds.cold.count);
    transforms.trim_cold_contexts = false;
  }
  profile->traits.is_context_sensitive = true;
  profile->traits.is_preinlined |= preinlines;
  pk_context_tree_give(tree, profile);
  return pk_sprof_transform(profile, &transforms);
}

struct pk_error *pk_generate_with_contexts(struct pk_context_counters *counters,
                                           struct pk_sprof *profile) {
  PK_AUTO(sampled_code) sampled = {counters->code, pk_find_sampled_functions(counters)};
  PK_TRY(read_probes(&sampled, profile->names));
  profile->traits.is_probe_based = pk_code_uses_probes(counters->code);
  if (profile->traits.is_probe_based)
    pk_fill_probe_contexts(counters, &sampled.probes);
  else
    pk_fill_line_contexts(counters);
  pk_tally_cleanup(&counters->tally);
  return finish(&counters->tree, &sampled, counters->options, profile);
}

struct pk_error *pk_generate_from_probes(struct pk_context_counters *counters,
                                         struct pk_sprof *profile) {
  PK_AUTO(sampled_code) sampled = {counters->code, pk_find_sampled_functions(counters)};
  PK_TRY(read_probes(&sampled, profile->names));
  profile->traits.is_probe_based = true;
  pk_fill_probe_profile(counters, &sampled.probes, profile);
  return NULL;
}

struct pk_error *pk_refinish_contexts(struct pk_code *code,
                                      const struct pk_context_options *options,
                                      struct pk_sprof *profile) {
  PK_AUTO(pk_context_tree) tree = pk_context_tree_start(profile->names);
  pk_context_tree_take(&tree, profile);
  PK_AUTO(sampled_code) sampled = {.code = code};
  for (size_t node = 1; node < tree.nodes.size; node++) {
    uint32_t function = pk_code_function_named(code, tree.nodes.data[node].name);
    if (function != PK_NO_ID)
      pk_id_set_add(&sampled.functions, function);
  }
  PK_TRY(read_probes(&sampled, profile->names));
  return finish(&tree, &sampled, options, profile);
}
