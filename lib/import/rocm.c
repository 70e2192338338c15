#include "importer.h"

#include "clock.h"
#include "gpu_json.h"
#include "profkit/model/call_adder.h"
#include "profkit/rocm/report/attached_tables.h"
#include "profkit/rocm/trace/models.h"
#include "profkit/support/io/folder.h"

struct settings {
  int clock;
  bool keeps_to_own_thread;
  const char *step_pattern, *skipped_steps;
  struct pk_arguments categories;
};

static void list_options(void *memory, struct pk_option_vector *options) {
  struct settings *settings = memory;
  const struct pk_option own[] = {
      pk_clock_option(&settings->clock),
      {"own-thread", 0, NULL, "in ROCm stacks, give a range no kernels of helper threads",
       .on = &settings->keeps_to_own_thread},
      {"step", 0, "REGEX", "the ranges that are a GPU trace's steps (default: ProfilerStep#N)",
       .text = &settings->step_pattern},
      {"skip-steps", 0, "N", "drop a GPU trace's warm-up: all that is launched until step N ends",
       .text = &settings->skipped_steps},
      {"category", 0, "NAME=REGEX", "on an HTML page, put GPU kernels that match in this category",
       .list = &settings->categories},
  };
  PK_APPEND(*options, own, PK_COUNT(own));
}

static enum pk_confidence probe(const struct pk_probe *probe) {
  if (pk_is_gpu_json(probe))
    return PK_SURE;
  return pk_roc_is_database(probe->head) || pk_roc_recognize(probe->head) ? PK_LIKELY : PK_NOT_MINE;
}

static struct pk_error *note_extension(void *has_trace, const char *path, enum pk_found found) {
  const char *name = basename(path);
  if (found == PK_FOUND_INSIDE && !*(bool *)has_trace)
    *(bool *)has_trace = strcasestr(name, ".csv") || strcasestr(name, ".db") ||
                         strcasestr(name, ".rpd") ||
                         (pk_roc_names_json(path) && pk_roc_holds_json_trace(path));
  return NULL;
}

// The profilers write other forms of a trace beside their tables, and those must not decide.
static enum pk_confidence probe_folder(const char *path) {
  bool has_trace = false;
  pk_error_free(pk_folder_walk(path, NULL, note_extension, &has_trace));
  return has_trace ? PK_LIKELY : PK_NOT_MINE;
}

// A trace finds its period by a scan of its own, which a timeline does not need: a sink cuts that.
static struct pk_error *open_trace(struct pk_import *import, bool needs_period,
                                   struct pk_roc_trace **trace) {
  const struct pk_common_options *common = import->options->common;
  const struct settings *settings = import->settings;
  struct pk_roc_options options = {.from = needs_period ? import->options->from : NULL,
                                   .to = needs_period ? import->options->to : NULL,
                                   .step_pattern = settings->step_pattern,
                                   .skipped_steps = settings->skipped_steps,
                                   .categories = settings->categories,
                                   .keeps_to_own_thread = settings->keeps_to_own_thread,
                                   .threads = common->threads,
                                   .recover = common->recover,
                                   .output = common->output,
                                   .first = &import->first};
  return pk_roc_open(import->paths.data, import->paths.size, &options, trace);
}

static struct pk_error *refuse_own_thread(const struct settings *settings, const char *result) {
  if (!settings->keeps_to_own_thread)
    return NULL;
  return pk_error_new("--own-thread is for stacks of GPU time, not for %s; leave it out", result);
}

static struct pk_error *refuse_page_options(const struct settings *settings) {
  if (settings->categories.size)
    return pk_error_new("--category is for an HTML page; leave it out");
  if (!settings->step_pattern || settings->skipped_steps)
    return NULL;
  return pk_error_new(
      "--step is for --skip-steps, and for the steps on an HTML page; leave it out");
}

static struct pk_error *emit_trace(struct pk_import *import, struct pk_timeline *timeline) {
  const struct settings *settings = import->settings;
  PK_TRY(pk_check_timeline_clock(settings->clock));
  PK_TRY(refuse_own_thread(settings, "a timeline"));
  PK_TRY(refuse_page_options(settings));
  PK_AUTO(pk_roc_trace) *trace = NULL;
  PK_TRY(open_trace(import, false, &trace));
  return pk_roc_emit_timeline(trace, PK_ROC_TIMED_KINDS, &import->threads, timeline);
}

static struct pk_error *add_host_time(struct pk_import *import, struct pk_roc_trace *trace,
                                      struct pk_profile *profile) {
  const struct settings *settings = import->settings;
  PK_TRY(refuse_own_thread(settings, "those of CPU time"));
  bool is_host = pk_roc_kinds_offered(trace) & PK_ROC_HOST_KINDS || settings->clock == PK_CPU_CLOCK;
  PK_AUTO(pk_timeline) timeline = {profile->functions};
  PK_AUTO(pk_adding_sink) sink = {0};
  PK_TRY(pk_adding_sink_start(&sink, &timeline, profile, import->period));
  PK_TRY(pk_roc_emit_timeline(trace, is_host ? PK_ROC_HOST_KINDS : PK_ROC_TIMED_KINDS,
                              &import->threads, &timeline));
  return pk_adding_sink_finish(&sink);
}

static struct pk_error *read_trace(struct pk_import *import, struct pk_profile *profile) {
  const struct settings *settings = import->settings;
  bool needs_utilization = profile->details & PK_KEEP_UTILIZATION;
  if (!needs_utilization)
    PK_TRY(refuse_page_options(settings));
  PK_AUTO(pk_roc_trace) *trace = NULL;
  PK_TRY(open_trace(import, settings->clock != PK_CPU_CLOCK || needs_utilization, &trace));
  bool has_kernels = pk_roc_kinds_offered(trace) & PK_ROC_ONLY(PK_ROC_KERNEL);
  if (has_kernels && needs_utilization) {
    PK_TRY(pk_roc_add_utilization(trace, profile));
    PK_TRY(pk_roc_attach_tables(trace, profile));
  }
  if (settings->step_pattern)
    pk_provenance_add_filter(&profile->provenance, "step", settings->step_pattern);
  if (settings->skipped_steps)
    pk_provenance_add_filter(&profile->provenance, "skip-steps", settings->skipped_steps);
  if (settings->keeps_to_own_thread)
    pk_provenance_add_filter(&profile->provenance, "own-thread", NULL);
  if (profile->details & PK_KEEP_RUNS)
    PK_TRY(pk_roc_add_runs(trace, settings->clock != PK_CPU_CLOCK, profile));
  if (pk_uses_gpu_clock(settings->clock,
                        has_kernels || pk_roc_is_counter_event(trace, profile->event)))
    return pk_roc_add_kernel_costs(trace, &import->threads, profile);
  return add_host_time(import, trace, profile);
}

const struct pk_importer pk_rocm_importer = {
    .name = "rocm",
    .description = "ROCm output",
    .advice = "this is ROCm profiler output; roc-csv reads it",
    .probe = probe,
    .probe_folder = probe_folder,
    .gives = PK_GIVES_THREADS | PK_GIVES_TIMES,
    .settings_size = sizeof(struct settings),
    .list_options = list_options,
    .read = read_trace,
    .emit = emit_trace,
};
