#include "importer.h"

#include "profkit/iprof/read.h"
#include "profkit/iprof/report.h"
#include "profkit/iprof/sum.h"

static enum pk_confidence probe(const struct pk_probe *probe) {
  if (pk_iprof_has_magic(probe->head))
    return PK_SURE;
  // What a killed process leaves must not pass for a file of another kind.
  if (!probe->size && probe->input && pk_str_ends_with(pk_str_of(probe->input->name), ".profraw"))
    return PK_LIKELY;
  return pk_iprof_is_text(probe->head) ? PK_LIKELY : PK_NOT_MINE;
}

// The files are added up first, so that each function is named once.
static struct pk_error *read_counts(struct pk_import *import, struct pk_profile *profile) {
  PK_AUTO(pk_iprof_cache) *cache = import->paths.size > 1 ? pk_iprof_cache_new() : NULL;
  PK_AUTO(pk_iprof_sum) sum = {0};
  PK_AUTO(pk_iprof) counts = {0};
  for (size_t i = 0; i < import->paths.size; i++) {
    PK_AUTO(pk_input) *input = NULL;
    PK_TRY(pk_import_open(import, i, &input));
    // A process that is killed leaves an empty file.
    if (!input->size && import->paths.size > 1) {
      pk_provenance_note(&profile->provenance, "Empty files are left out.");
      profile->provenance.shortfalls |= PK_MISSED_WORK;
      continue;
    }
    PK_TRY(pk_iprof_read(input, cache, &counts));
    PK_TRY(pk_iprof_sum_add(&sum, &counts, 1, input->name));
    pk_input_report_loss(input);
  }
  if (sum.problems) {
    pk_provenance_note(
        &profile->provenance,
        "Some counts are left out or capped, since they did not fit those of an earlier input.");
    profile->provenance.shortfalls |= PK_MISSED_WORK;
  }
  // Each kind of instrumentation has counters of its own, so the gate must not compare two.
  uint64_t flags = sum.profile.flags;
  struct pk_buffer *recorder = &profile->provenance.recorder;
  if (flags & (PK_IPROF_IR | PK_IPROF_SINGLE_BYTE) && !memchr(recorder->data, '(', recorder->size))
    pk_put_format(recorder, " (%s)", flags & PK_IPROF_SINGLE_BYTE ? "bytes" : "IR");
  return pk_iprof_add_to_profile(&sum.profile, profile);
}

const struct pk_importer pk_iprof_importer = {
    .name = "iprof",
    .description = "an instrumentation profile",
    .advice = "this is an instrumentation profile; iprof-merge reads it",
    .probe = probe,
    .read = read_counts,
};
