// Kernels, and the calls that any of them names, are sorted together by correlation id.
#include "join.h"

#include "../counted_kernels.h"

enum { DEVICE_BITS = 12 };
_Static_assert(PK_ROC_KINDS <= 1 << (16 - DEVICE_BITS), "a kind fits beside a device");

// Nearly every endpoint fits into half its size. Its key gives the correlation id.
struct short_endpoint {
  uint64_t start;
  uint32_t duration, thread_plus_one, name;
  uint16_t process, kind_and_device; // the device plus one
};

struct join {
  struct pk_roc_trace *trace;
  struct pk_roc_join request;
  struct pk_sorter *sorter;
  struct pk_id_set wanted;
  uint64_t id;
  PK_VECTOR(struct pk_roc_launch_endpoint) calls; // that have that id
};

static void join_cleanup(struct join *join) {
  pk_sorter_free(join->sorter);
  pk_id_set_cleanup(&join->wanted);
  free(join->calls.data);
}

static uint32_t scope_of(const struct join *join, uint32_t process) {
  return join->trace->topology.processes.data[process].scope;
}

static uint64_t id_of(const struct join *join, const struct pk_roc_event *event) {
  return pk_roc_scoped_id(scope_of(join, event->process), event->correlation);
}

static struct pk_roc_launch_endpoint endpoint_of(const struct pk_roc_event *event, uint32_t name) {
  return (struct pk_roc_launch_endpoint){.start = event->start,
                                         .end = event->end,
                                         .correlation = event->correlation,
                                         .thread = event->thread,
                                         .name = name,
                                         .process = event->process,
                                         .kind = event->kind,
                                         .device = event->device};
}

// The key's lowest bit puts calls before their kernels.
static struct pk_error *store(struct join *join, uint64_t id, const struct pk_roc_event *event,
                              uint32_t name) {
  uint64_t key = id << 1 | (event->kind == PK_ROC_KERNEL), duration = event->end - event->start;
  uint64_t thread = event->thread + 1;
  uint32_t device = event->device + 1;
  if ((duration | thread) > UINT32_MAX || event->process > UINT16_MAX || device >> DEVICE_BITS ||
      id >> 63) {
    struct pk_roc_launch_endpoint endpoint = endpoint_of(event, name);
    return PK_SORTER_ADD(join->sorter, key, endpoint);
  }
  struct short_endpoint item = {
      event->start, (uint32_t)duration,       (uint32_t)thread,
      name,         (uint16_t)event->process, (uint16_t)(event->kind << DEVICE_BITS | device)};
  return PK_SORTER_ADD(join->sorter, key, item);
}

static void load(const struct join *join, uint64_t key, struct pk_str bytes,
                 struct pk_roc_launch_endpoint *endpoint) {
  if (bytes.size == sizeof *endpoint) {
    memcpy(endpoint, bytes.data, sizeof *endpoint);
    return;
  }
  struct short_endpoint item;
  memcpy(&item, bytes.data, sizeof item);
  *endpoint = (struct pk_roc_launch_endpoint){
      .start = item.start,
      .end = item.start + item.duration,
      .correlation = (key >> 1) - pk_roc_scoped_id(scope_of(join, item.process), 0),
      .thread = (uint64_t)item.thread_plus_one - 1,
      .name = item.name,
      .process = item.process,
      .kind = item.kind_and_device >> DEVICE_BITS,
      .device = item.kind_and_device % (1U << DEVICE_BITS) - 1};
}

static struct pk_error *add_kernel(void *context, const struct pk_roc_event *event) {
  struct join *join = context;
  const struct pk_roc_join *request = &join->request;
  uint32_t name = request->identify ? request->identify(request->context, event) : event->name;
  if (event->correlation == PK_ROC_NONE) {
    struct pk_roc_launch_endpoint kernel = endpoint_of(event, name);
    return request->handle(request->context, &kernel, NULL);
  }
  uint64_t id = id_of(join, event);
  pk_id_set_add(&join->wanted, id);
  return store(join, id, event, name);
}

static struct pk_error *add_call(void *context, const struct pk_roc_event *event) {
  struct join *join = context;
  if (join->request.origins)
    pk_roc_origins_add_call(join->request.origins, event);
  uint64_t id = id_of(join, event);
  if (event->correlation == PK_ROC_NONE || !pk_id_set_has_nearby(&join->wanted, id))
    return NULL;
  return store(join, id, event, event->name);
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

static struct pk_error *pair_up(void *context, uint64_t key, struct pk_str item) {
  enum { CALL_LIMIT = 4096 };
  struct join *join = context;
  if (key >> 1 != join->id)
    join->calls.size = 0;
  join->id = key >> 1;
  PK_RESERVE(join->calls, 1);
  struct pk_roc_launch_endpoint *endpoint = &join->calls.data[join->calls.size];
  load(join, key, item, endpoint);
  if (key & 1)
    return join->request.handle(join->request.context, endpoint, choose_call(join, endpoint));
  if (++join->calls.size > CALL_LIMIT)
    return pk_error_new("more than %d API calls have the same Correlation_Id", CALL_LIMIT);
  return NULL;
}

struct pk_error *pk_roc_join_launches(struct pk_roc_trace *trace,
                                      const struct pk_roc_join *request) {
  PK_AUTO(join) join = {trace, *request, pk_sorter_new()};
  struct pk_roc_query query = {PK_ROC_ONLY(PK_ROC_KERNEL),
                               request->identify ? PK_ROC_EVERYTHING : PK_ROC_LINKS,
                               request->ignored_filters, add_kernel, &join};
  if (request->counter) {
    PK_TRY(pk_roc_scan_counted_kernels(trace, request->counter, &query));
  } else {
    PK_TRY(pk_roc_scan(trace, &query));
    PK_TRY(pk_roc_require(trace, query.kinds));
  }
  query.kinds = PK_ROC_API_CALLS;
  query.take = add_call;
  query.skips_call_names = !request->needs_call_names;
  query.detail = PK_ROC_LINKS;
  query.ignored_filters = PK_ROC_ALL_FILTERS;
  PK_TRY(pk_roc_scan(trace, &query));
  return pk_sorter_drain(join.sorter, trace->sources.threads, pair_up, &join);
}
