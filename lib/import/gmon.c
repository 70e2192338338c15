#include "importer.h"

#include "profkit/gmon/analysis/advice.h"
#include "profkit/gmon/analysis/costs.h"
#include "profkit/gmon/read/demangle.h"

struct settings {
  const char *executable;
  uint64_t load_offset;
  bool forces;
};

static void list_options(void *memory, struct pk_option_vector *options) {
  struct settings *settings = memory;
  const struct pk_option own[] = {
      PK_EXE_OPTION(.text = &settings->executable),
      PK_FORCE_OPTION(settings->forces),
      {"load-offset", 0, "ADDRESS",
       "for gprof data, how far the program was moved when it was loaded",
       .address = &settings->load_offset},
  };
  PK_APPEND(*options, own, PK_COUNT(own));
}

// The oldest layout has no magic number.
static enum pk_confidence probe(const struct pk_probe *probe) {
  if (pk_gmon_recognize(probe->head))
    return PK_SURE;
  return probe->has_executable && pk_gmon_fits_old_bsd(probe->head, probe->size) ? PK_LIKELY
                                                                                 : PK_NOT_MINE;
}

static struct pk_error *read_gmon(struct pk_import *import, struct pk_profile *profile) {
  const struct settings *settings = import->settings;
  const struct pk_common_options *common = import->options->common;
  if (!settings->executable)
    return pk_error_new("%s: gprof data needs its program; name it with --exe",
                        import->paths.data[0]);
  PK_AUTO(pk_input) *executable = NULL;
  PK_AUTO(pk_object) *object = NULL;
  PK_AUTO(pk_gmon) gmon = {0};
  PK_AUTO(pk_gmon_analysis) analysis = {0};
  PK_TRY(pk_input_open(settings->executable, false, &executable));
  PK_TRY(pk_object_open(executable, &object));
  PK_TRY(pk_gmon_read(&(struct pk_gmon_files){import->paths.data, import->paths.size, object,
                                              .load_offset = settings->load_offset,
                                              .threads = common->threads,
                                              .recover = common->recover, .first = &import->first},
                      &gmon));
  struct pk_gmon_analysis_options options = {.symbols.demangling = PK_DEMANGLE_AS_PROFILES};
  PK_TRY(pk_gmon_analyze(&gmon, object, &options, &analysis));
  if (!settings->forces)
    PK_TRY(pk_gmon_check_fit(&analysis));
  pk_gmon_explain_gaps(&analysis);
  if (analysis.full_bins) {
    pk_provenance_note(&profile->provenance,
                       "A bin of the histogram is full, so the hottest code has too little time.");
    profile->provenance.shortfalls |= PK_MISSED_WORK;
  }
  PK_TRY(pk_gmon_add_to_profile(&analysis, common->threads, profile));
  return pk_input_check(executable);
}

const struct pk_importer pk_gmon_importer = {
    .name = "gmon",
    .description = "gprof data",
    .advice = "this is gprof data; gprof-report reads it, after the program that wrote it",
    .probe = probe,
    .settings_size = sizeof(struct settings),
    .list_options = list_options,
    .read = read_gmon,
};
