// ROCm's statistics files, as a profile without stacks. They are read where there is no trace.
#include "importer.h"

#include "clock.h"
#include "profkit/rocm/input/statistics.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/folder.h"

#include <sys/stat.h>

struct settings {
  int clock;
};

static void list_options(void *memory, struct pk_option_vector *options) {
  struct settings *settings = memory;
  PK_PUSH(*options, pk_clock_option(&settings->clock));
}

static enum pk_confidence probe(const struct pk_probe *probe) {
  return pk_roc_recognize_statistics(probe->head) ? PK_SURE : PK_NOT_MINE;
}

// A look at a pipe would use it up.
static bool is_regular_file(const char *path) {
  struct stat status;
  return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static struct pk_error *note_holdings(void *context, const char *path, enum pk_found found) {
  unsigned *holdings = context;
  if (!(*holdings & PK_ROC_HAS_TRACE) && found <= PK_FOUND_INSIDE && is_regular_file(path))
    *holdings |= pk_roc_holdings_of_file(path);
  return NULL;
}

// The folder goes to the importer of traces first, and `settle` takes it from there.
static enum pk_confidence probe_folder(const char *path) {
  (void)path;
  return PK_NOT_MINE;
}

// The profilers write statistics beside their traces, and `FOLDER/*` may start with either.
static struct pk_error *settle(struct pk_import *import) {
  if (import->importer != &pk_rocm_importer && import->importer != &pk_rocm_stats_importer)
    return NULL;
  unsigned holdings = 0;
  if (import->first)
    PK_TRY(pk_roc_find_holdings(import->first, &holdings));
  for (size_t i = import->first != NULL; i < import->paths.size && !(holdings & PK_ROC_HAS_TRACE);
       i++)
    PK_TRY(pk_folder_walk(import->paths.data[i], import->options->common->output, note_holdings,
                          &holdings));
  import->importer =
      holdings == PK_ROC_HAS_STATISTICS ? &pk_rocm_stats_importer : &pk_rocm_importer;
  return NULL;
}

struct statistics_reader {
  struct pk_import *import;
  struct pk_roc_statistics statistics;
};

static void statistics_reader_cleanup(struct statistics_reader *reader) {
  pk_roc_statistics_cleanup(&reader->statistics);
}

static struct pk_error *read_file(void *context, const char *path, enum pk_found found) {
  struct statistics_reader *reader = context;
  const struct pk_common_options *common = reader->import->options->common;
  if (found != PK_FOUND_NAMED &&
      (found == PK_FOUND_BACKUP || !(pk_roc_holdings_of_file(path) & PK_ROC_HAS_STATISTICS)))
    return NULL;
  if (found == PK_FOUND_OUTPUT)
    return pk_output_check_spares(common->output, path);
  if (found == PK_FOUND_INSIDE && strcasestr(basename(path), "by_rank")) {
    pk_note("left out %s (`rocpd summary` also writes it for all ranks together)", path);
    return NULL;
  }
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_take(&reader->import->first, path, common->recover, &input));
  PK_TRY(pk_input_blame_change(input, pk_roc_statistics_read(&reader->statistics, input)));
  pk_input_report_loss(input);
  return NULL;
}

// As in a trace, the kernels go before the host's calls, and those before the rest.
static struct pk_error *choose_subject(const struct pk_import *import,
                                       const struct pk_roc_statistics *statistics,
                                       enum pk_roc_subject *subject) {
  const struct settings *settings = import->settings;
  bool is_given[PK_ROC_SUBJECTS] = {0};
  PK_FOR_EACH (row, statistics->rows)
    is_given[row->subject] = true;
  enum pk_roc_subject last = PK_ROC_OF_DOMAINS;
  if (settings->clock != PK_ANY_CLOCK)
    last = settings->clock == PK_GPU_CLOCK ? PK_ROC_OF_KERNELS : PK_ROC_OF_RANGES;
  *subject = settings->clock == PK_CPU_CLOCK ? PK_ROC_OF_CALLS : PK_ROC_OF_KERNELS;
  enum pk_roc_subject first = *subject;
  while (*subject <= last && !is_given[*subject])
    ++*subject;
  if (*subject > last)
    return pk_error_new("%s: found no statistics of %s", import->paths.data[0],
                        pk_roc_subject_name(first));
  PK_AUTO(pk_buffer) others = {0};
  for (enum pk_roc_subject other = 0; other < PK_ROC_OF_DOMAINS; other++)
    if (is_given[other] && other != *subject)
      pk_put_format(&others, "%s%s", others.size ? ", " : "", pk_roc_subject_name(other));
  if (others.size)
    pk_note("used the statistics of %s, and left out those of %s", pk_roc_subject_name(*subject),
            others.data);
  return NULL;
}

static struct pk_error *read_statistics(struct pk_import *import, struct pk_profile *profile) {
  PK_AUTO(statistics_reader) reader = {import, pk_roc_statistics_start()};
  PK_FOR_EACH (path, import->paths)
    PK_TRY(pk_folder_walk(*path, import->options->common->output, read_file, &reader));
  enum pk_roc_subject subject;
  PK_TRY(choose_subject(import, &reader.statistics, &subject));
  uint32_t calls = pk_profile_add_calls_column(profile), time;
  struct pk_column_key key = {PK_STR("time"), PK_UNIT_NANOSECONDS,
                              subject == PK_ROC_OF_KERNELS ? "GPU" : "wall", .is_default = true};
  PK_TRY(pk_profile_add_column(profile, key, &time));
  if (subject != PK_ROC_OF_KERNELS && subject != PK_ROC_OF_COPIES)
    pk_provenance_note(&profile->provenance,
                       "Statistics have no stacks, so the time of nested %s counts for each.",
                       pk_roc_subject_name(subject));
  PK_FOR_EACH (row, reader.statistics.rows) {
    if (row->subject != subject)
      continue;
    uint32_t function = pk_functions_add_name(profile->functions,
                                              pk_strpool_get(reader.statistics.names, row->name));
    uint32_t node = pk_profile_child(profile, PK_NO_ID, pk_profile_add_entry(profile, function));
    pk_profile_add(profile, node, time, row->total);
    pk_profile_add(profile, node, calls, row->calls);
  }
  return NULL;
}

const struct pk_importer pk_rocm_stats_importer = {
    .name = "rocm-stats",
    .description = "a file of ROCm statistics",
    .advice = "this is a file of ROCm statistics; prof-report reads it",
    .probe = probe,
    .probe_folder = probe_folder,
    .settle = settle,
    .settings_size = sizeof(struct settings),
    .list_options = list_options,
    .read = read_statistics,
};
