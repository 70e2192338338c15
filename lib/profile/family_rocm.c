#include "reading.h"

#include "profkit/rocm/models.h"

// A trace finds its period by a scan of its own, which a scene does not need: the cutter cuts that.
static struct pk_error *open_rocm(struct pk_reading *reading, bool needs_period,
                                  struct pk_roc_trace **trace) {
  const struct pk_common_options *common = reading->options->common;
  struct pk_roc_options options = {.from = needs_period ? reading->options->from : NULL,
                                   .to = needs_period ? reading->options->to : NULL,
                                   .keeps_to_own_thread = reading->options->keeps_to_own_thread,
                                   .threads = common->threads,
                                   .recover = common->recover,
                                   .output = common->output,
                                   .first = &reading->first};
  struct pk_error *error = pk_roc_open(reading->paths.data, reading->paths.size, &options, trace);
  if (error && strstr(error->message.data, "found no trace"))
    error->hint = "a folder is read as ROCm output; name other profiles as files, such as FOLDER/*";
  return error;
}

static struct pk_error *refuse_own_thread(const struct pk_reading *reading, const char *result) {
  if (!reading->options->keeps_to_own_thread)
    return NULL;
  return pk_error_new("--own-thread is for stacks of GPU time, not for %s; leave it out", result);
}

static struct pk_error *play_rocm(struct pk_reading *reading, struct pk_scene *scene) {
  PK_TRY(refuse_own_thread(reading, "a timeline"));
  PK_AUTO(pk_roc_trace) *trace = NULL;
  PK_TRY(open_rocm(reading, false, &trace));
  return pk_roc_play(trace, PK_ROC_TIMED_KINDS, &reading->threads, scene);
}

static struct pk_error *read_rocm(struct pk_reading *reading, struct pk_costs *costs) {
  const struct pk_profile_options *options = reading->options;
  PK_AUTO(pk_roc_trace) *trace = NULL;
  PK_TRY(open_rocm(reading, options->clock != PK_CPU_CLOCK || options->wants_utilization, &trace));
  unsigned offered = pk_roc_kinds_offered(trace);
  bool has_kernels = offered & PK_ROC_ONLY(PK_ROC_KERNEL);
  if (has_kernels && options->wants_utilization)
    PK_TRY(pk_roc_add_utilization(trace, costs));
  if (options->clock == PK_GPU_CLOCK || (has_kernels && options->clock == PK_ANY_CLOCK)) {
    costs->measure = "GPU time";
    costs->is_time = costs->has_calls = true;
    return pk_roc_add_kernel_costs(trace, &reading->threads, costs);
  }
  PK_TRY(refuse_own_thread(reading, "those of CPU time"));
  PK_AUTO(pk_scene) scene = {costs->names};
  PK_AUTO(pk_cutter) *cutter = NULL;
  PK_TRY(pk_add_up_scene(reading, &scene, costs, &cutter));
  bool is_host = offered & PK_ROC_HOST_KINDS || options->clock == PK_CPU_CLOCK;
  return pk_roc_play(trace, is_host ? PK_ROC_HOST_KINDS : PK_ROC_TIMED_KINDS, &reading->threads,
                     &scene);
}

static bool is_rocm(struct pk_str head) {
  return pk_roc_is_database(head) || pk_roc_recognize(head);
}

const struct pk_family pk_rocm_family = {"ROCm output", is_rocm, read_rocm, play_rocm,
                                         PK_TAKES_CLOCK};
