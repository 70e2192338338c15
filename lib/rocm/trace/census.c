// What a gate must know of a trace: its runs, their ranks and steps, and whether kernels are
// missing.
#include "profkit/rocm/trace/models.h"

#include "runs.h"
#include "state.h"

#include <inttypes.h>

enum call_kind { OTHER_CALL, LAUNCH, GRAPH_LAUNCH, CAPTURE };

// Of the processes that share their correlation ids.
struct launches {
  uint64_t calls, kernels;
  bool captures;
};

struct census {
  struct pk_roc_trace *trace;
  struct pk_roc_runs runs;
  struct pk_remap call_kinds; // by name
  PK_VECTOR(struct launches) by_scope;
  struct pk_id_set graph_launches, device_work; // correlation ids
};

static void census_cleanup(struct census *census) {
  pk_roc_runs_cleanup(&census->runs);
  pk_remap_cleanup(&census->call_kinds);
  free(census->by_scope.data);
  pk_id_set_cleanup(&census->graph_launches);
  pk_id_set_cleanup(&census->device_work);
}

// Such as hipLaunchKernel, hipExtModuleLaunchKernel and hipLaunchCooperativeKernel. A host
// function is no kernel.
static enum call_kind classify(struct pk_str name) {
  if (pk_str_contains(name, PK_STR("BeginCapture")))
    return CAPTURE;
  if (pk_str_contains(name, PK_STR("GraphLaunch")))
    return GRAPH_LAUNCH;
  bool is_launch =
      pk_str_contains(name, PK_STR("Launch")) && pk_str_contains(name, PK_STR("Kernel"));
  return is_launch ? LAUNCH : OTHER_CALL;
}

static struct pk_error *count_event(void *context, const struct pk_roc_event *event) {
  struct census *census = context;
  uint32_t scope = pk_roc_process(census->trace, event->process)->scope;
  uint64_t id = pk_roc_scoped_id(scope, event->correlation);
  if (event->kind == PK_ROC_KERNEL || event->kind == PK_ROC_COPY)
    pk_id_set_add(&census->device_work, id);
  if (event->kind == PK_ROC_COPY)
    return NULL;
  pk_roc_runs_add(&census->runs, event);
  PK_GROW_TO(census->by_scope, scope);
  struct launches *launches = &census->by_scope.data[scope];
  launches->kernels += event->kind == PK_ROC_KERNEL;
  if (event->kind != PK_ROC_HIP)
    return NULL;
  uint32_t kind = pk_remap_get(&census->call_kinds, event->name);
  if (kind == PK_NO_ID)
    kind = pk_remap_set(&census->call_kinds, event->name,
                        classify(pk_roc_text(census->trace, event->name)));
  if (kind == GRAPH_LAUNCH && event->correlation != PK_ROC_NONE)
    pk_id_set_add(&census->graph_launches, id);
  launches->calls += kind == LAUNCH;
  launches->captures |= kind == CAPTURE;
  return NULL;
}

// A launch that is captured into a graph runs nothing. A recording that is stopped while the GPU is
// busy loses a few kernels at its end, which makes it a lower bound and no more.
static void count_lost_kernels(const struct census *census, struct pk_provenance *provenance) {
  enum { TOLERATED_PART = 100 };
  uint64_t all_lost = 0;
  PK_FOR_EACH (launches, census->by_scope) {
    if (launches->kernels >= launches->calls || (launches->captures && launches->kernels))
      continue;
    uint64_t lost = launches->calls - launches->kernels;
    provenance->shortfalls |= PK_MISSED_RECORDS;
    provenance->lost_kernels += lost > launches->calls / TOLERATED_PART ? lost : 0;
    all_lost += lost;
  }
  if (all_lost)
    pk_provenance_note(provenance,
                       "The trace lacks the kernels of %" PRIu64
                       " of its launches, so its times are lower bounds.",
                       all_lost);
}

// A graph may hold no work for the GPU, so this is never an error.
static void count_empty_graphs(const struct census *census, struct pk_provenance *provenance) {
  uint64_t empty = pk_id_set_count_missing(&census->graph_launches, &census->device_work);
  if (!empty)
    return;
  provenance->shortfalls |= PK_MISSED_RECORDS;
  pk_provenance_note(provenance,
                     "The trace has no kernel for %" PRIu64
                     " of its graph launches, so its times may be too low.",
                     empty);
}

static void count_ranks(const struct pk_roc_runs *runs, struct pk_provenance *provenance) {
  PK_AUTO_FREE uint64_t *ranks = PK_NEW(uint64_t, runs->count + 1);
  PK_FOR_EACH (span, runs->by_process)
    ranks[span->run] += span->kernels > 0;
  for (uint32_t run = 1; run <= runs->count; run++) {
    provenance->fewest_ranks =
        provenance->most_ranks ? PK_MIN(provenance->fewest_ranks, ranks[run]) : ranks[run];
    provenance->most_ranks = PK_MAX(provenance->most_ranks, ranks[run]);
  }
}

static struct pk_error *count_steps(struct pk_roc_trace *trace, struct pk_provenance *provenance) {
  PK_AUTO(pk_roc_steps) steps = {0};
  PK_TRY(pk_roc_steps_read(trace, &steps));
  PK_FOR_EACH (places, steps.by_process) {
    uint64_t count = 0;
    PK_FOR_EACH (place, *places)
      count += steps.all.data[place->value].is_selected;
    provenance->step_count = PK_MAX(provenance->step_count, count);
  }
  return NULL;
}

// A process that used the GPU's runtime before or after the others, and ran nothing, is no run.
static void forget_idle_processes(struct pk_roc_runs *runs) {
  bool has_kernels = false;
  PK_FOR_EACH (span, runs->by_process)
    has_kernels |= span->kernels > 0;
  PK_FOR_EACH (span, runs->by_process)
    if (has_kernels && !span->kernels)
      span->end = 0;
}

struct pk_error *pk_roc_add_runs(struct pk_roc_trace *trace, bool needs_kernels,
                                 struct pk_profile *profile) {
  PK_AUTO(census) census = {trace};
  PK_TRY(pk_roc_scan(trace,
                     &(struct pk_roc_query){.kinds = PK_ROC_ONLY(PK_ROC_KERNEL) |
                                                     PK_ROC_ONLY(PK_ROC_COPY) | PK_ROC_HOST_KINDS,
                                            .detail = PK_ROC_LINKS,
                                            .ignored_filters = PK_ROC_ALL_FILTERS,
                                            .take = count_event,
                                            .context = &census}));
  if (needs_kernels) {
    count_lost_kernels(&census, &profile->provenance);
    count_empty_graphs(&census, &profile->provenance);
    forget_idle_processes(&census.runs);
  }
  pk_roc_runs_settle(&census.runs, trace);
  count_ranks(&census.runs, &profile->provenance);
  for (uint32_t id = 0; census.runs.count > 1 && id < census.runs.by_process.size; id++)
    pk_remap_set(&profile->runs_by_process,
                 pk_intern_text(profile->functions, pk_roc_process_label(trace, id)),
                 census.runs.by_process.data[id].run);
  return count_steps(trace, &profile->provenance);
}
