#include "launch_marks.h"

#include "../scoped_id.h"

void pk_roc_launch_marks_cleanup(struct pk_roc_launch_marks *marks) {
  pk_id_set_cleanup(&marks->hip_calls.all);
  pk_id_set_cleanup(&marks->hip_calls.marked);
  pk_id_set_cleanup(&marks->other_calls.all);
  pk_id_set_cleanup(&marks->other_calls.marked);
}

static uint64_t id_of(const struct pk_roc_trace *trace, const struct pk_roc_event *event) {
  return pk_roc_scoped_id(pk_roc_process(trace, event->process)->scope, event->correlation);
}

void pk_roc_mark_call(struct pk_roc_launch_marks *marks, const struct pk_roc_trace *trace,
                      const struct pk_roc_event *call, bool is_marked) {
  if (call->correlation == PK_ROC_NONE)
    return;
  struct pk_roc_call_ids *calls =
      call->kind == PK_ROC_HIP ? &marks->hip_calls : &marks->other_calls;
  uint64_t id = id_of(trace, call);
  pk_id_set_add(&calls->all, id);
  if (is_marked)
    pk_id_set_add(&calls->marked, id);
}

bool pk_roc_find_mark(const struct pk_roc_launch_marks *marks, const struct pk_roc_trace *trace,
                      const struct pk_roc_event *work, bool *is_marked) {
  if (work->correlation == PK_ROC_NONE)
    return false;
  uint64_t id = id_of(trace, work);
  const struct pk_roc_call_ids *calls =
      pk_id_set_has(&marks->hip_calls.all, id) ? &marks->hip_calls : &marks->other_calls;
  *is_marked = pk_id_set_has(&calls->marked, id);
  return pk_id_set_has(&calls->all, id);
}
