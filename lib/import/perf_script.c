#include "perf.h"

static enum pk_confidence probe(const struct pk_probe *probe) {
  return pk_perf_recognize_script(probe->head) ? PK_LIKELY : PK_NOT_MINE;
}

static struct pk_error *read_texts(struct pk_import *import, struct pk_profile *profile) {
  const struct pk_perf_settings *settings = import->settings;
  PK_AUTO(pk_perf_filter) filter = {0};
  PK_TRY(pk_start_perf_filter(import, &filter, &profile->provenance));
  struct pk_perf_profile_options options = {.filter = &filter,
                                            .shows_inlined = !settings->hides_inlined};
  for (size_t i = 0; i < import->paths.size; i++) {
    PK_AUTO(pk_input) *input = NULL;
    PK_TRY(pk_import_open(import, i, &input));
    PK_TRY(pk_perf_add_script_to_profile(input, &options, profile));
    PK_TRY(pk_profile_finish_input(profile, input->name));
    pk_input_report_loss(input);
  }
  return pk_perf_filter_finish(&filter);
}

const struct pk_importer pk_perf_script_importer = {
    .name = "perf-script",
    .description = "the text of `perf script`",
    .advice = "this is the text of `perf script`; prof-report and prof-convert read it",
    .probe = probe,
    .gives = PK_GIVES_THREADS | PK_GIVES_TIMES,
    .settings_size = sizeof(struct pk_perf_settings),
    .list_options = pk_list_perf_filter_options,
    .read = read_texts,
};
