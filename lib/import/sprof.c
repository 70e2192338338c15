#include "importer.h"

#include "profkit/sprof/format/read.h"
#include "profkit/sprof/report/costs.h"

static bool ends_within_first_context(const struct pk_probe *probe) {
  return probe->head.size < probe->size && pk_str_starts_with(probe->head, PK_STR("[")) &&
         pk_str_contains(probe->head, PK_STR(" @ ")) && !pk_str_contains(probe->head, PK_STR("\n"));
}

static enum pk_confidence probe(const struct pk_probe *probe) {
  if (pk_sprof_recognize(probe->head))
    return PK_LIKELY;
  return ends_within_first_context(probe) ? PK_MAYBE : PK_NOT_MINE;
}

static struct pk_error *read_samples(struct pk_import *import, struct pk_profile *profile) {
  const struct pk_common_options *common = import->options->common;
  for (size_t i = 0; i < import->paths.size; i++) {
    PK_AUTO(pk_input) *input = NULL;
    PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
    PK_AUTO(pk_sprof) samples = {&names};
    struct pk_sprof_read_options options = {
        .discriminator_pass = PK_SPROF_LAST_PASS, .recover = common->recover, .first = &input};
    PK_TRY(pk_import_open(import, i, &input));
    PK_TRY(pk_sprof_load(&import->paths.data[i], 1, &options, common->threads, &samples));
    PK_TRY(pk_sprof_add_to_profile(&samples, profile));
  }
  return NULL;
}

const struct pk_importer pk_sprof_importer = {
    .name = "sprof",
    .description = "a sample profile",
    .advice = "this is a sample profile; sprof-merge reads it",
    .probe = probe,
    .read = read_samples,
};
