// The reports that go with a profile, for the HTML page.
#include "listings.h"

#include "profkit/rocm/report/attached_tables.h"

static struct pk_str keep_text(struct pk_profile *profile, struct pk_str text) {
  return pk_text(profile->functions, pk_intern_text(profile->functions, text));
}

// Takes the listing's rows, if it has at least `least` of them.
static void attach(struct pk_profile *profile, const char *name, const char *title, size_t least,
                   struct pk_roc_listing *listing) {
  struct pk_table *rows = &listing->rows;
  if (pk_table_size(rows) < least)
    return;
  for (size_t i = 0; i < rows->cells.size; i++) {
    enum pk_column_type type = rows->columns[i % rows->column_count].type;
    if (type == PK_COLUMN_NAME || type == PK_COLUMN_WORDS)
      if (!rows->cells.data[i].is_missing)
        rows->cells.data[i].name = keep_text(profile, rows->cells.data[i].name);
  }
  PK_PUSH(profile->tables,
          (struct pk_attached_table){name, title, keep_text(profile, pk_buffer_str(&listing->note)),
                                     *rows});
  *rows = (struct pk_table){0};
}

struct pk_error *pk_roc_attach_tables(struct pk_roc_trace *trace, struct pk_profile *profile) {
  const unsigned kinds = PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY) | PK_ROC_HOST_KINDS;
  PK_TRY(pk_roc_scan_into_cache(trace, &(struct pk_roc_query){kinds}));
  PK_AUTO(pk_roc_steps) steps = {0};
  PK_AUTO(pk_roc_idle) idle = {0};
  PK_AUTO(pk_roc_activity) activity = {.idle = &idle, .steps = &steps};
  PK_AUTO(pk_roc_listing) by_step = {0};
  PK_AUTO(pk_roc_listing) by_category = {0};
  PK_AUTO(pk_roc_listing) by_cause = {0};
  PK_AUTO(pk_roc_listing) by_rank = {0};
  PK_TRY(pk_roc_steps_read(trace, &steps));
  if (trace->kinds_found & PK_ROC_ONLY(PK_ROC_KERNEL)) {
    PK_TRY(pk_roc_activity_read(trace, &activity));
    PK_TRY(pk_roc_read_categories(trace, &by_category));
    pk_roc_list_steps(trace, &steps, &by_step);
    if (trace->selection.filters & PK_ROC_BY_TIME)
      pk_put(&by_step.note,
             "A step that --from or --to cuts keeps its whole duration, but only the "
             "kernels of that period.\n");
    pk_roc_list_idle(trace, &activity, &by_cause);
    attach(profile, "steps", "Steps", 1, &by_step);
    attach(profile, "categories", "Kernel time by category", 1, &by_category);
    attach(profile, "idle", "Idle time by cause", 1, &by_cause);
    if (trace->topology.processes.size > 1) {
      PK_TRY(pk_roc_read_ranks(trace, PK_ROC_BY_PROCESS, false, &by_rank));
      attach(profile, "ranks", "Ranks", 2, &by_rank);
    }
  }
  // The stacks need the ranges that the cache lacks.
  pk_roc_event_cache_cleanup(&trace->cache);
  return pk_roc_categories_check(&trace->categories);
}
