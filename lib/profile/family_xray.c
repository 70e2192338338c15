#include "reading.h"

#include "profkit/xray/scene.h"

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
    PK_TRY(pk_xray_log_take(&reading->first, *path, options->common->recover,
                            options->common->threads, &PK_LAST(logs)));
    PK_TRY(pk_xray_first_time(PK_LAST(logs), &first));
    origin = PK_MIN(origin, first);
  }
  PK_FOR_EACH (log, logs)
    PK_TRY(pk_xray_play(*log, &names, order, origin, &reading->threads, scene));
  return pk_xray_names_check(&names);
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

const struct pk_family pk_xray_family = {"an XRay log", pk_xray_recognize, read_xray, play_xray,
                                         PK_TAKES_EXE | PK_TAKES_DSO_MAP};
