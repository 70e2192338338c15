// How each family enters the shared models.
#include "reading.h"

#include "profkit/gmon/advice.h"
#include "profkit/gmon/costs.h"
#include "profkit/rocm/models.h"
#include "profkit/sprof/read.h"
#include "profkit/xray/scene.h"

#include <sys/stat.h>

struct logs {
  struct pk_xray_log **data;
  size_t size, capacity;
};

static void logs_cleanup(struct logs *logs) {
  PK_FOR_EACH (log, *logs)
    pk_xray_log_close(*log);
  free((void *)logs->data);
}

static struct pk_error *play_logs(struct pk_reading *reading, enum pk_xray_order order,
                                  struct pk_scene *scene) {
  const struct pk_profile_options *options = reading->options;
  PK_AUTO(pk_xray_names) names = {options->executable, .keep_mangled = options->keeps_mangled};
  PK_APPEND(names.dso_maps, options->dso_maps.data, options->dso_maps.size);
  PK_TRY(pk_xray_names_load(&names));
  PK_AUTO(logs) logs = {0};
  uint64_t origin = UINT64_MAX, first;
  PK_FOR_EACH (path, reading->paths) {
    PK_PUSH(logs, NULL);
    PK_TRY(pk_xray_log_open(*path, options->common->recover, options->common->threads,
                            &PK_LAST(logs)));
    PK_TRY(pk_xray_first_time(PK_LAST(logs), &first));
    origin = PK_MIN(origin, first);
  }
  PK_FOR_EACH (log, logs)
    PK_TRY(pk_xray_play(*log, &names, order, origin, &reading->threads, scene));
  return NULL;
}

static struct pk_error *play_xray(struct pk_reading *reading, struct pk_scene *scene) {
  return play_logs(reading, PK_XRAY_BY_TIME, scene);
}

static struct pk_error *read_xray(struct pk_reading *reading, struct pk_costs *costs) {
  PK_AUTO(pk_scene) scene = {costs->names};
  PK_AUTO(pk_cutter) *cutter = NULL;
  PK_TRY(pk_add_up_scene(reading, &scene, costs, &cutter));
  return play_logs(reading, PK_XRAY_AS_RECORDED, &scene);
}

static struct pk_error *read_gmon(struct pk_reading *reading, struct pk_costs *costs) {
  const struct pk_profile_options *options = reading->options;
  if (!options->executable)
    return pk_error_new("%s: gprof data needs its program; name it with --exe",
                        reading->paths.data[0]);
  PK_AUTO(pk_input) *executable = NULL;
  PK_AUTO(pk_object) *object = NULL;
  PK_AUTO(pk_gmon) profile = {0};
  PK_AUTO(pk_gmon_analysis) analysis = {0};
  PK_TRY(pk_input_open(options->executable, false, &executable));
  PK_TRY(pk_object_open(executable, &object));
  PK_TRY(pk_gmon_read(&(struct pk_gmon_files){reading->paths.data, reading->paths.size,
                                              object->word, .load_offset = options->load_offset,
                                              .threads = options->common->threads,
                                              .recover = options->common->recover},
                      &profile));
  PK_TRY(pk_gmon_analyze(&profile, object, &(struct pk_gmon_analysis_options){0}, &analysis));
  if (!options->forces)
    PK_TRY(pk_gmon_check_fit(&analysis));
  pk_gmon_explain_gaps(&analysis);
  pk_gmon_costs(&analysis, costs);
  return NULL;
}

// A trace finds its period by a scan of its own, which a scene does not need: the cutter cuts that.
static struct pk_error *open_rocm(const struct pk_reading *reading, bool needs_period,
                                  struct pk_roc_trace **trace) {
  const struct pk_common_options *common = reading->options->common;
  struct pk_roc_options options = {.from = needs_period ? reading->options->from : NULL,
                                   .to = needs_period ? reading->options->to : NULL,
                                   .threads = common->threads,
                                   .recover = common->recover};
  struct pk_error *error = pk_roc_open(reading->paths.data, reading->paths.size, &options, trace);
  if (error && strstr(error->message.data, "found no trace"))
    error->hint = "a folder is read as ROCm output; name other profiles as files, such as FOLDER/*";
  return error;
}

static struct pk_error *play_rocm(struct pk_reading *reading, struct pk_scene *scene) {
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

// In the order in which they are tried: the surest marks first.
enum { GMON, ROCM, SPROF, XRAY, FAMILIES };

static const struct pk_family families[FAMILIES] = {
    [GMON] = {"gprof data", pk_gmon_recognize, read_gmon},
    [SPROF] = {"a sample profile", pk_sprof_recognize, pk_read_sample_costs},
    [XRAY] = {"an XRay log", pk_xray_recognize, read_xray, play_xray},
    [ROCM] = {"ROCm output", is_rocm, read_rocm, play_rocm},
};

struct pk_error *pk_find_family(const struct pk_reading *reading, const struct pk_family **family) {
  const char *path = reading->paths.data[0];
  struct stat status;
  *family = &families[reading->options->reads_only_xray ? XRAY : ROCM];
  if (reading->options->reads_only_xray || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
    return NULL;
  const struct pk_input *input;
  PK_TRY(pk_input_preview(path, reading->options->common->recover, &input));
  *family = &families[GMON];
  if (reading->options->executable &&
      pk_gmon_fits_old_bsd(pk_buffer_str(&input->head), input->size))
    return NULL;
  for (*family = families; *family < families + FAMILIES; ++*family)
    if ((*family)->recognize(pk_buffer_str(&input->head)))
      return NULL;
  return pk_input_unrecognized(input,
                               "not an XRay log, a sample profile, gprof data or ROCm output");
}
