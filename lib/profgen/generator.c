#include "profkit/profgen/generator.h"

#include "context/generate.h"
#include "finish.h"
#include "input/readers.h"
#include "lines.h"
#include "profkit/sprof/format/read.h"
#include "profkit/support/base/diagnostics.h"
#include "unsymbolized.h"

#include <inttypes.h>

// Explains why there is nothing to write.
static struct pk_error *refuse_empty_result(const struct pk_collector *collector) {
  const struct pk_profgen_options *options = collector->options;
  const struct pk_sample_statistics *seen = &collector->statistics;
  struct pk_error *error = pk_error_new("the profile would be empty: ");
  struct pk_buffer *message = &error->message;
  if (seen->samples && seen->branchless == seen->samples) {
    pk_put_format(message, "no sample has any branches, although they were to be recorded");
    error->hint = "the processor or virtual machine may not record branches; a recording without "
                  "-b gives estimates";
    return error;
  }
  if (seen->used)
    pk_put_format(message, "%" PRIu64 " sample%s in %s, but no code with debug information ran",
                  seen->used, seen->used == 1 ? " is" : "s are", options->binary);
  else if (seen->samples)
    pk_put_format(message, "none of the %" PRIu64 " samples is in %s", seen->samples,
                  options->binary);
  else if (options->pid >= 0 && options->recordings.size)
    pk_put_format(message, "process %d has no samples", options->pid);
  else
    pk_put_format(message, "no counts lie in the functions of %s", options->binary);
  if (collector->evidence.size)
    pk_put_format(message, "; %s", collector->evidence.data);
  else if (!seen->used && seen->external_leaves < seen->samples &&
           collector->kind == PK_STACK_SAMPLES)
    error->hint = "samples with no stack, or in a prologue or epilogue, count only with "
                  "--ignore-stack-samples";
  return error;
}

static struct pk_error *collect(struct pk_collector *collector,
                                struct pk_profgen_outcome *outcome) {
  const struct pk_profgen_options *options = collector->options;
  PK_FOR_EACH (path, options->recordings)
    PK_TRY(pk_collect_recording(collector, *path, NULL));
  PK_FOR_EACH (path, options->scripts)
    PK_TRY(pk_collect_script(collector, *path));
  PK_FOR_EACH (path, options->unsymbolized)
    PK_TRY(pk_collect_unsymbolized(collector, *path));
  pk_collector_finish(collector);
  outcome->is_estimated = collector->kind == PK_TIMER_SAMPLES;
  return collector->counters->tally.counts.size ? NULL : refuse_empty_result(collector);
}

static void describe_source(const struct pk_collector *collector, struct pk_buffer *out) {
  const struct pk_sample_statistics *seen = &collector->statistics;
  bool is_timed = collector->kind == PK_TIMER_SAMPLES;
  if (seen->samples)
    pk_put_format(out, " from %" PRIu64 " of %" PRIu64 " %s samples", seen->used, seen->samples,
                  is_timed ? "timer" : "branch");
}

struct pk_error *pk_profgen_write_unsymbolized(const struct pk_profgen_options *options,
                                               struct pk_output *output,
                                               struct pk_profgen_outcome *outcome) {
  PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
  PK_AUTO(pk_code) *code = NULL;
  struct pk_error *error = pk_code_open(options, &names, &code);
  PK_TRY(pk_code_check(code, error));
  PK_AUTO(pk_context_counters) counters =
      pk_context_counters_start(code, &names, &options->contexts);
  PK_AUTO(pk_collector) collector = {options, &counters, &outcome->report};
  PK_TRY(pk_code_check(code, collect(&collector, outcome)));
  bool has_contexts = collector.kind == PK_STACK_SAMPLES;
  pk_put_format(&outcome->summary, "an unsymbolized%s profile",
                has_contexts ? ", context-sensitive" : "");
  describe_source(&collector, &outcome->summary);
  uint64_t base = pk_unsymbolized_base(code, options);
  if (collector.kind == PK_TIMER_SAMPLES)
    return pk_write_sampled_addresses(&collector.hits, base, output);
  return pk_write_unsymbolized(&counters, has_contexts, base, output);
}

static bool has_counts(const struct pk_sprof *profile) {
  PK_FOR_EACH (frame, profile->by_key)
    if (*frame && ((*frame)->count || PK_SPROF_DETAILS(*frame).head))
      return true;
  return false;
}

static void describe_kind(const struct pk_sprof_traits *traits, bool has_contexts,
                          struct pk_buffer *out) {
  pk_put_format(out, "a %s%s%s profile", has_contexts ? "context-sensitive, " : "",
                traits->is_flow_sensitive ? "flow-sensitive, " : "",
                traits->is_probe_based ? "probe-based" : "line-based");
}

static struct pk_error *generate(struct pk_code *code, const struct pk_profgen_options *options,
                                 struct pk_sprof *profile, struct pk_profgen_outcome *outcome) {
  if (!pk_code_facts(code)->function_count)
    return pk_error_new("%s has no debug information; build it with -g, or name its debug file "
                        "with --debug-binary",
                        options->binary);
  PK_AUTO(pk_context_counters)
  counters = pk_context_counters_start(code, profile->names, &options->contexts);
  PK_AUTO(pk_collector) collector = {options, &counters, &outcome->report};
  PK_TRY(collect(&collector, outcome));
  profile->traits.is_flow_sensitive = pk_code_facts(code)->is_flow_sensitive;
  bool has_contexts = collector.kind == PK_STACK_SAMPLES;
  if (has_contexts)
    PK_TRY(pk_generate_with_contexts(&counters, profile));
  else if (pk_code_uses_probes(code))
    PK_TRY(pk_generate_from_probes(&counters, profile));
  else
    pk_generate_from_lines(&counters, profile);
  if (!has_counts(profile) && !(has_contexts && options->contexts.trims_cold))
    return refuse_empty_result(&collector);
  describe_kind(&profile->traits, has_contexts, &outcome->summary);
  describe_source(&collector, &outcome->summary);
  if (outcome->is_estimated)
    pk_put_format(&outcome->summary, "; without branch records, the counts are estimates");
  if (!has_contexts && options->contexts.trims_cold)
    PK_TRY(pk_trim_cold_functions(profile, options->contexts.summary));
  return NULL;
}

static struct pk_error *refinish(struct pk_code *code, const struct pk_profgen_options *options,
                                 struct pk_sprof *profile, struct pk_profgen_outcome *outcome) {
  struct pk_sprof_read_options reading = {.discriminator_pass = PK_SPROF_LAST_PASS,
                                          .recover = options->recover};
  PK_TRY(pk_sprof_load(&options->sample_profile, 1, &reading, options->threads, profile));
  profile->stored_summary = (struct pk_summary){0};
  profile->traits.is_flow_sensitive |= pk_code_facts(code)->is_flow_sensitive;
  describe_kind(&profile->traits, profile->traits.is_context_sensitive, &outcome->summary);
  if (profile->traits.is_context_sensitive)
    return pk_refinish_contexts(code, &options->contexts, profile);
  return options->contexts.trims_cold ? pk_trim_cold_functions(profile, options->contexts.summary)
                                      : NULL;
}

static unsigned choose_gcc_format(unsigned gcc_version) {
  if (gcc_version >= 16)
    return 3;
  return gcc_version >= 12 ? 2 : gcc_version > 0;
}

struct pk_error *pk_profgen_make_profile(const struct pk_profgen_options *options,
                                         struct pk_sprof *profile,
                                         struct pk_profgen_outcome *outcome) {
  PK_AUTO(pk_code) *code = NULL;
  struct pk_error *error = pk_code_open(options, profile->names, &code);
  PK_TRY(pk_code_check(code, error));
  error = (options->sample_profile ? refinish : generate)(code, options, profile, outcome);
  PK_TRY(pk_code_check(code, error));
  pk_drop_ambiguous_frames(profile);
  if (!has_counts(profile))
    return pk_error_new("the profile would be empty: %s", options->contexts.trims_cold
                                                              ? "--trim-cold-profile leaves nothing"
                                                              : "no function has counts");
  pk_check_density(profile, options, &outcome->report);
  const struct pk_code_facts *facts = pk_code_facts(code);
  for (uint32_t function = 0; options->lists_symbols && function < facts->function_count;
       function++)
    pk_sprof_add_symbol(profile,
                        pk_sprof_name(profile->names, pk_code_function_name(code, function)));
  outcome->gcc_version = choose_gcc_format(facts->gcc_version);
  return NULL;
}
