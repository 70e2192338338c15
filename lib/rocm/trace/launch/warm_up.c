#include "../state.h"

#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

void pk_roc_warm_up_cleanup(struct pk_roc_warm_up *warm_up) {
  pk_u64_vector_cleanup(&warm_up->ends);
  pk_roc_launch_marks_cleanup(&warm_up->early_calls);
  pk_roc_origins_cleanup(&warm_up->origins);
}

// Work whose launch is not known is judged by its own start.
static bool was_launched_before(struct pk_roc_trace *trace, const struct pk_roc_event *work,
                                uint64_t time) {
  struct pk_roc_warm_up *warm_up = &trace->selection.warm_up;
  bool is_early;
  if (pk_roc_find_mark(&warm_up->early_calls, trace, work, &is_early))
    return is_early;
  struct pk_roc_origin origin = {work->start, work->end, work->thread, work->process};
  if (pk_roc_infer_origin(&warm_up->origins, trace, work->correlation, &origin) &&
      origin.end <= time)
    return true;
  return work->start < time;
}

bool pk_roc_is_warm_up(struct pk_roc_trace *trace, const struct pk_roc_event *event) {
  struct pk_roc_warm_up *warm_up = &trace->selection.warm_up;
  uint64_t end = pk_roc_warm_up_end(warm_up, event->process);
  if (!end && event->kind == PK_ROC_KERNEL && !warm_up->has_warned) {
    pk_warn("process %s has no steps, so --skip-steps keeps all of it",
            pk_roc_process_label(trace, event->process).data);
    warm_up->has_warned = true;
  }
  if (event->kind == PK_ROC_MARKER)
    return event->start < end && event->end <= end;
  if (PK_ROC_ONLY(event->kind) & (PK_ROC_API_CALLS | PK_ROC_ONLY(PK_ROC_SCRATCH)))
    return event->start < end;
  bool is_early = was_launched_before(trace, event, end);
  warm_up->has_dropped_kernel |= event->kind == PK_ROC_KERNEL && is_early;
  warm_up->has_kept_kernel |= event->kind == PK_ROC_KERNEL && !is_early;
  return is_early;
}

static struct pk_error *note_call(void *context, const struct pk_roc_event *call) {
  struct pk_roc_trace *trace = context;
  struct pk_roc_warm_up *warm_up = &trace->selection.warm_up;
  pk_roc_origins_add_call(&warm_up->origins, call);
  pk_roc_mark_call(&warm_up->early_calls, trace, call, pk_roc_is_warm_up(trace, call));
  return NULL;
}

static struct pk_error *find_ends(struct pk_roc_warm_up *warm_up, const struct pk_roc_steps *steps,
                                  uint64_t step_count) {
  size_t most = 0;
  PK_FOR_EACH (starts, steps->by_process) {
    size_t skipped = PK_MIN(starts->size, step_count);
    uint64_t end = skipped ? steps->all.data[starts->data[skipped - 1].value].end : 0;
    PK_PUSH(warm_up->ends, skipped < starts->size ? PK_MIN(end, starts->data[skipped].key) : end);
    most = PK_MAX(most, starts->size);
  }
  if (step_count < most)
    return NULL;
  return pk_error_new("that leaves nothing of the input's %zu step%s; skip fewer", most,
                      pk_plural(most));
}

struct pk_error *pk_roc_warm_up_start(struct pk_roc_trace *trace, uint64_t step_count) {
  struct pk_roc_warm_up *warm_up = &trace->selection.warm_up;
  PK_AUTO(pk_roc_steps) steps = {0};
  PK_TRY(pk_roc_steps_read(trace, &steps));
  PK_TRY(pk_error_within(pk_roc_require_steps(&steps), "--skip-steps"));
  PK_TRY(
      pk_error_within(find_ends(warm_up, &steps, step_count), "--skip-steps=%" PRIu64, step_count));
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_API_CALLS, PK_ROC_LINKS,
                                                   PK_ROC_ALL_FILTERS, note_call, trace}));
  // Only work that was recorded without HIP calls carries the ids of ranges.
  bool lacks_calls = false;
  for (uint32_t process = 0; process < warm_up->ends.size; process++)
    lacks_calls |= !pk_roc_has_hip_calls(&warm_up->origins, process);
  return lacks_calls ? pk_roc_origins_read_markers(&warm_up->origins, trace) : NULL;
}
