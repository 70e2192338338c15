#include "importer.h"

#include "profkit/xray/convert/models.h"

struct settings {
  const char *executable;
  struct pk_arguments dso_maps;
  bool forces, has_forks;
};

static void list_options(void *memory, struct pk_option_vector *options) {
  struct settings *settings = memory;
  const struct pk_option own[] = {
      PK_EXE_OPTION(.text = &settings->executable),
      {"dso-map", 0, "ID=FILE", "the same for XRay's shared library with that number; repeatable",
       .list = &settings->dso_maps},
      {"forked", 0, NULL, "count repeated XRay records once, even if the log shows no fork",
       .on = &settings->has_forks},
      PK_FORCE_OPTION(settings->forces),
  };
  PK_APPEND(*options, own, PK_COUNT(own));
}

static enum pk_confidence probe(const struct pk_probe *probe) {
  return pk_xray_recognize(probe->head) ? PK_LIKELY : PK_NOT_MINE;
}

struct opened {
  struct pk_xray_names names;
  PK_VECTOR(struct pk_xray_log *) logs;
  struct pk_xray_recording recording;
};

static void opened_cleanup(struct opened *opened) {
  PK_FOR_EACH (log, opened->logs)
    pk_xray_log_close(*log);
  free((void *)opened->logs.data);
  pk_xray_names_cleanup(&opened->names);
}

static struct pk_error *open_logs(struct pk_import *import, struct opened *opened) {
  const struct settings *settings = import->settings;
  unsigned threads = import->options->common->threads;
  opened->names.map_path = settings->executable;
  PK_APPEND(opened->names.dso_maps, settings->dso_maps.data, settings->dso_maps.size);
  PK_TRY(pk_xray_names_load(&opened->names));
  for (size_t i = 0; i < import->paths.size; i++) {
    PK_AUTO(pk_input) *input = NULL;
    PK_TRY(pk_import_open(import, i, &input));
    PK_PUSH(opened->logs, NULL);
    PK_TRY(pk_xray_log_take(&input, threads, &PK_LAST(opened->logs)));
    if (settings->has_forks)
      pk_xray_log_expect_forks(PK_LAST(opened->logs));
  }
  opened->recording = (struct pk_xray_recording){.logs = opened->logs.data,
                                                 .log_count = opened->logs.size,
                                                 .names = &opened->names,
                                                 .thread_filter = &import->threads,
                                                 .threads = threads,
                                                 .forces = settings->forces};
  return NULL;
}

static struct pk_error *read_logs(struct pk_import *import, struct pk_profile *profile) {
  PK_AUTO(opened) opened = {0};
  PK_TRY(open_logs(import, &opened));
  PK_TRY(pk_xray_add_to_profile(&opened.recording, import->period, profile));
  return pk_xray_names_check(&opened.names);
}

static struct pk_error *emit_logs(struct pk_import *import, struct pk_timeline *timeline) {
  PK_AUTO(opened) opened = {0};
  PK_TRY(open_logs(import, &opened));
  PK_TRY(pk_xray_emit_timeline(&opened.recording, timeline));
  return pk_xray_names_check(&opened.names);
}

const struct pk_importer pk_xray_importer = {
    .name = "xray",
    .description = "an XRay log",
    .advice = "this is an XRay log; xray-convert reads it, as do xray-account and xray-stack",
    .probe = probe,
    .gives = PK_GIVES_THREADS | PK_GIVES_TIMES,
    .settings_size = sizeof(struct settings),
    .list_options = list_options,
    .read = read_logs,
    .emit = emit_logs,
};
