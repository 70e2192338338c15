#include "sources.h"

#define KERNELS PK_ROC_ONLY(PK_ROC_KERNEL)
#define COUNTERS PK_ROC_ONLY(PK_ROC_COUNTER)

static struct pk_error *note_counters(void *names, const uint64_t *row) {
  pk_idmap_intern(names, row[PK_ROLE_COUNTER]);
  for (const uint64_t *pair = row + PK_ROLES; *pair != PK_ROC_NONE; pair += 2)
    pk_idmap_intern(names, *pair);
  return NULL;
}

// 0 for a source without rows.
static struct pk_error *find_pass(const struct pk_roc_sources *sources,
                                  const struct pk_roc_source *source, uint64_t *pass) {
  PK_AUTO(pk_idmap) names = {0};
  uint64_t roles = PK_ROLE_BIT(PK_ROLE_COUNTER) | PK_ROLE_BIT(PK_ROLE_VALUE);
  PK_TRY(pk_roc_source_read(
      sources, source,
      &(struct pk_roc_row_consumer){sources->names, roles, note_counters, &names}));
  source->file->has_warned = true;
  PK_FOR_EACH (name, names.keys)
    *pass += pk_roc_counter_mark(*name);
  return NULL;
}

struct pk_error *pk_roc_sources_choose_pass(struct pk_roc_sources *sources) {
  size_t counter_sources = 0;
  bool has_trace = false;
  PK_FOR_EACH (source, sources->all) {
    counter_sources += (source->kinds & COUNTERS) != 0;
    has_trace |= (source->kinds & (KERNELS | COUNTERS)) == KERNELS;
  }
  PK_AUTO(pk_idmap) later_runs = {0};
  uint64_t first_pass = 0;
  PK_FOR_EACH (source, sources->all) {
    if (!(source->kinds & COUNTERS))
      continue;
    uint64_t pass = 0;
    if (counter_sources > 1)
      PK_TRY(find_pass(sources, source, &pass));
    first_pass = first_pass ? first_pass : pass;
    if (pass && pass != first_pass)
      pk_idmap_intern(&later_runs, pk_pair(source->file->folder, source->file->run));
    // Counter files give the kernels' times only if no trace does.
    if (has_trace || pass != first_pass)
      source->kinds = COUNTERS;
  }
  // The only kernel trace stays, whichever pass it came with.
  unsigned elsewhere = 0;
  PK_FOR_EACH (source, sources->all)
    if (pk_idmap_find(&later_runs, pk_pair(source->file->folder, source->file->run)) == PK_NO_ID)
      elsewhere |= source->kinds & PK_ROC_TIMED_KINDS;
  PK_FOR_EACH (source, sources->all)
    if (pk_idmap_find(&later_runs, pk_pair(source->file->folder, source->file->run)) != PK_NO_ID) {
      source->repeated_kinds = elsewhere & KERNELS ? source->kinds & PK_ROC_TIMED_KINDS : 0;
      source->kinds &= ~source->repeated_kinds;
    }
  return NULL;
}
