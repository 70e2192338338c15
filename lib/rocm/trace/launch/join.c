// Kernels, and the calls that any of them names, are sorted together by correlation id.
#include "join.h"

#include "../counted_kernels.h"

struct join {
  struct pk_roc_trace *trace;
  struct pk_roc_join request;
  struct pk_sorter *sorter;
  struct pk_id_set wanted;
  PK_VECTOR(struct pk_roc_launch_endpoint) calls; // that have the current key
};

static void join_cleanup(struct join *join) {
  pk_sorter_free(join->sorter);
  pk_id_set_cleanup(&join->wanted);
  free(join->calls.data);
}

static uint32_t scope_of(const struct join *join, uint32_t process) {
  return join->trace->topology.processes.data[process].scope;
}

// The key's lowest bit puts calls before their kernels.
static struct pk_error *add_event(void *context, const struct pk_roc_event *event) {
  struct join *join = context;
  bool is_kernel = event->kind == PK_ROC_KERNEL;
  bool has_id = event->correlation != PK_ROC_NONE;
  uint64_t id = pk_roc_scoped_id(scope_of(join, event->process), event->correlation);
  if (!is_kernel && join->request.origins)
    pk_roc_origins_add_call(join->request.origins, event);
  if (!is_kernel && !(has_id && pk_id_set_has(&join->wanted, id)))
    return NULL;
  struct pk_roc_launch_endpoint endpoint = {.start = event->start,
                                            .end = event->end,
                                            .correlation = event->correlation,
                                            .thread = event->thread,
                                            .name = event->name,
                                            .process = event->process,
                                            .kind = event->kind,
                                            .device = event->device};
  if (is_kernel && join->request.identify)
    endpoint.name = join->request.identify(join->request.context, event);
  if (!has_id)
    return join->request.handle(join->request.context, &endpoint, NULL);
  if (is_kernel)
    pk_id_set_add(&join->wanted, id);
  return PK_SORTER_ADD(join->sorter, id << 1 | is_kernel, endpoint);
}

// An id has several calls where files of several processes were joined, and in the older
// profilers, which count HIP and HSA calls apart. The kernel's thread decides, and then HIP.
// PyTorch can list a call twice, once under a false name and a little shorter.
static const struct pk_roc_launch_endpoint *
choose_call(const struct join *join, const struct pk_roc_launch_endpoint *kernel) {
  const struct pk_roc_launch_endpoint *best = NULL;
  int best_score = -1;
  PK_FOR_EACH (call, join->calls) {
    int score = 2 * (call->thread == kernel->thread) + (call->kind == PK_ROC_HIP);
    bool encloses_best = best && call->start == best->start && call->end > best->end;
    if (score + encloses_best > best_score && call->correlation == kernel->correlation &&
        scope_of(join, call->process) == scope_of(join, kernel->process)) {
      best = call;
      best_score = score;
    }
  }
  return best;
}

static struct pk_error *pair_up(struct join *join) {
  enum { CALL_LIMIT = 4096 };
  for (uint64_t id = 0;;) {
    uint64_t key;
    struct pk_roc_launch_endpoint endpoint;
    bool has_endpoint;
    PK_TRY(pk_sorter_next_struct(join->sorter, &key, &endpoint, &has_endpoint));
    if (!has_endpoint)
      return NULL;
    if (key >> 1 != id)
      join->calls.size = 0;
    id = key >> 1;
    if (key & 1)
      PK_TRY(join->request.handle(join->request.context, &endpoint, choose_call(join, &endpoint)));
    else
      PK_PUSH(join->calls, endpoint);
    if (join->calls.size > CALL_LIMIT)
      return pk_error_new("more than %d API calls have the same Correlation_Id", CALL_LIMIT);
  }
}

struct pk_error *pk_roc_join_launches(struct pk_roc_trace *trace,
                                      const struct pk_roc_join *request) {
  PK_AUTO(join) join = {trace, *request, pk_sorter_new()};
  struct pk_roc_query query = {PK_ROC_ONLY(PK_ROC_KERNEL),
                               request->identify ? PK_ROC_EVERYTHING : PK_ROC_LINKS,
                               request->ignored_filters, add_event, &join};
  if (request->counter) {
    PK_TRY(pk_roc_scan_counted_kernels(trace, request->counter, &query));
  } else {
    PK_TRY(pk_roc_scan(trace, &query));
    PK_TRY(pk_roc_require(trace, query.kinds));
  }
  query.kinds = PK_ROC_API_CALLS;
  query.detail = PK_ROC_LINKS;
  query.ignored_filters = PK_ROC_ALL_FILTERS;
  PK_TRY(pk_roc_scan(trace, &query));
  return pair_up(&join);
}
