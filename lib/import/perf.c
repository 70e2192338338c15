#include "perf.h"

void pk_list_perf_filter_options(void *memory, struct pk_option_vector *options) {
  struct pk_perf_settings *settings = memory;
  const struct pk_option own[] = {
      {"no-inline", 0, NULL,
       "for perf and pprof, count inlined code toward the function that holds it",
       .on = &settings->hides_inlined},
      {"pid", 0, "IDS", "for perf and pprof, keep only these processes", .list = &settings->pids},
      {"comm", 0, "NAMES", "for perf and pprof, keep only threads with these names",
       .list = &settings->commands},
  };
  PK_APPEND(*options, own, PK_COUNT(own));
}

static void list_options(void *memory, struct pk_option_vector *options) {
  struct pk_perf_settings *settings = memory;
  const struct pk_option own[] = {
      PK_EXE_OPTION(.list = &settings->search.executables),
      {"symfs", 0, "DIR", "for perf, look for the recorded files below this folder",
       .text = &settings->search.symfs},
      {"kallsyms", 0, "FILE", "for perf, a copy of the recording machine's /proc/kallsyms",
       .text = &settings->search.kallsyms},
  };
  PK_APPEND(*options, own, PK_COUNT(own));
  pk_list_perf_filter_options(memory, options);
}

struct pk_error *pk_start_perf_filter(struct pk_import *import, struct pk_perf_filter *filter,
                                      struct pk_provenance *provenance) {
  const struct pk_perf_settings *settings = import->settings;
  *filter = (struct pk_perf_filter){import->period, &import->threads};
  PK_FOR_EACH (list, settings->pids)
    pk_provenance_add_filter(provenance, "pid", *list);
  PK_FOR_EACH (list, settings->commands)
    pk_provenance_add_filter(provenance, "comm", *list);
  if (settings->hides_inlined)
    pk_provenance_add_filter(provenance, "no-inline", NULL);
  return pk_perf_filter_parse(filter, settings->pids, settings->commands);
}

static enum pk_confidence probe(const struct pk_probe *probe) {
  return pk_perf_recognize(probe->head) ? PK_SURE : PK_NOT_MINE;
}

static void note_used_files(const struct pk_perf_recording *recording,
                            const struct pk_perf_search *search, bool *is_used,
                            bool *has_namesake) {
  for (size_t i = 0; i < search->given.size; i++)
    PK_FOR_EACH (module, recording->modules) {
      const struct pk_perf_given_file *file = &search->given.data[i];
      is_used[i] |= pk_perf_is_file_of(module, file);
      has_namesake[i] |= strcmp(basename(module->path), basename(file->input->name)) == 0;
    }
}

static struct pk_error *read_recordings(struct pk_import *import, struct pk_profile *profile) {
  const struct pk_perf_settings *settings = import->settings;
  const struct pk_common_options *common = import->options->common;
  PK_AUTO(pk_perf_search) search = settings->search;
  PK_AUTO(pk_perf_filter) filter = {0};
  PK_TRY(pk_start_perf_filter(import, &filter, &profile->provenance));
  PK_TRY(pk_perf_search_start(&search));
  PK_AUTO_FREE bool *is_used = PK_NEW(bool, search.given.size);
  PK_AUTO_FREE bool *has_namesake = PK_NEW(bool, search.given.size);
  struct pk_perf_profile_options options = {&search, &filter, !settings->hides_inlined,
                                            common->threads};
  for (size_t i = 0; i < import->paths.size; i++) {
    const char *path = import->paths.data[i];
    PK_AUTO(pk_input) *input = NULL;
    PK_AUTO(pk_perf_recording) recording = {0};
    if (!pk_perf_is_directory(path))
      PK_TRY(pk_import_open(import, i, &input));
    PK_TRY(pk_perf_open(&recording, path, &input, common->recover));
    note_used_files(&recording, &search, is_used, has_namesake);
    PK_TRY(pk_perf_add_to_profile(&recording, &options, profile));
  }
  for (size_t i = 0; i < search.given.size; i++)
    if (!is_used[i])
      pk_warn("%s is not used: %s", search.executables.data[i],
              has_namesake[i]
                  ? "it was rebuilt, and its build id is not the recorded one"
                  : "the recording has no file with its build id, or without ids its name");
  return pk_perf_filter_finish(&filter);
}

const struct pk_importer pk_perf_importer = {
    .name = "perf",
    .description = "a perf recording",
    .advice = "this is a perf recording; prof-report and prof-convert read it",
    .probe = probe,
    .is_one_input = pk_perf_is_directory,
    .gives = PK_GIVES_THREADS | PK_GIVES_TIMES,
    .settings_size = sizeof(struct pk_perf_settings),
    .list_options = list_options,
    .read = read_recordings,
};
