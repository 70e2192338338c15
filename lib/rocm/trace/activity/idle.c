#include "idle.h"

// A call, or a period in which a device waited for the thread. Sorted by its start.
struct period {
  uint64_t end;
  uint32_t lane : 31, is_call : 1;
  uint32_t subject; // the call's name, or the device
};

struct stretch {
  uint64_t start, end;
  uint32_t subject;
};

PK_DEFINE_VECTOR(stretches, struct stretch)

// Of one thread: the waits, and the parts of calls outside any earlier call, that have not ended.
struct thread {
  struct stretches waits, calls;
  uint64_t calls_until;
};

struct sweep {
  struct pk_roc_idle *idle;
  PK_VECTOR(struct thread) threads; // by lane
};

static void sweep_cleanup(struct sweep *sweep) {
  PK_FOR_EACH (thread, sweep->threads) {
    stretches_cleanup(&thread->waits);
    stretches_cleanup(&thread->calls);
  }
  free(sweep->threads.data);
}

void pk_roc_idle_cleanup(struct pk_roc_idle *idle) {
  PK_FOR_EACH (device, idle->devices)
    pk_roc_spans_cleanup(&device->holes);
  free(idle->devices.data);
  pk_idmap_cleanup(&idle->call_ids);
  pk_u64_vector_cleanup(&idle->call_totals);
  pk_roc_lanes_cleanup(&idle->lanes);
  pk_id_set_cleanup(&idle->waited_lanes);
  pk_sorter_free(idle->sorter);
}

void pk_roc_idle_add_hole(struct pk_roc_idle *idle, uint32_t device, uint64_t start, uint64_t end) {
  PK_GROW_TO(idle->devices, device);
  PK_PUSH(idle->devices.data[device].holes, (struct pk_keyed){start, end});
}

static struct pk_error *add_wait(struct pk_roc_idle *idle, uint64_t start, struct period wait) {
  if (!idle->sorter)
    idle->sorter = pk_sorter_new();
  pk_id_set_add(&idle->waited_lanes, wait.lane);
  return PK_SORTER_ADD(idle->sorter, start, wait);
}

struct pk_error *pk_roc_idle_add_gap(struct pk_roc_idle *idle, uint32_t device, uint64_t duration,
                                     uint32_t lane, uint64_t call_end) {
  PK_GROW_TO(idle->devices, device);
  struct pk_roc_spans *holes = &idle->devices.data[device].holes;
  uint64_t *by_cause = idle->devices.data[device].by_cause;
  by_cause[PK_IDLE_COPY] += duration;
  for (size_t i = 0; duration && i < holes->size; i++) {
    uint64_t start = holes->data[i].key, end = holes->data[i].value;
    by_cause[PK_IDLE_COPY] -= end - start;
    if (lane == PK_NO_ID) {
      by_cause[PK_IDLE_UNKNOWN] += end - start;
      continue;
    }
    uint64_t launch = PK_MIN(PK_MAX(call_end, start), end);
    by_cause[PK_IDLE_HOST] += launch - start;
    by_cause[PK_IDLE_QUEUED] += end - launch;
    if (start < launch)
      PK_TRY(add_wait(idle, start, (struct period){launch, lane & INT32_MAX, false, device}));
  }
  holes->size = 0;
  return NULL;
}

static struct pk_error *add_call(void *context, const struct pk_roc_event *event) {
  struct pk_roc_idle *idle = context;
  uint32_t lane = pk_roc_lane(&idle->lanes, event->process, event->thread);
  struct period call = {event->end, lane & INT32_MAX, true, event->name};
  return pk_id_set_has(&idle->waited_lanes, lane) ? PK_SORTER_ADD(idle->sorter, event->start, call)
                                                  : NULL;
}

static void drop_ended(struct stretches *stretches, uint64_t now) {
  size_t kept = 0;
  for (size_t i = 0; i < stretches->size; i++)
    if (stretches->data[i].end > now)
      stretches->data[kept++] = stretches->data[i];
  stretches->size = kept;
}

static void add_overlap(struct pk_roc_idle *idle, struct stretch wait, struct stretch call) {
  uint64_t start = PK_MAX(wait.start, call.start), end = PK_MIN(wait.end, call.end);
  if (start >= end)
    return;
  uint32_t id = pk_idmap_intern(&idle->call_ids, pk_pair(wait.subject, call.subject));
  PK_GROW_TO(idle->call_totals, id);
  idle->call_totals.data[id] += end - start;
}

// Calls of one thread nest. If a great many overlap instead, the further ones go unnamed.
static void add_period(struct pk_roc_idle *idle, struct thread *thread, uint64_t start,
                       struct period period) {
  enum { OPEN_LIMIT = 1000 };
  drop_ended(&thread->waits, start);
  drop_ended(&thread->calls, start);
  struct stretch stretch = {start, period.end, period.subject};
  if (!period.is_call) {
    PK_FOR_EACH (call, thread->calls)
      add_overlap(idle, stretch, *call);
    PK_PUSH(thread->waits, stretch);
  } else if (period.end > thread->calls_until && thread->calls.size < OPEN_LIMIT) {
    stretch.start = PK_MAX(start, thread->calls_until);
    thread->calls_until = period.end;
    PK_FOR_EACH (wait, thread->waits)
      add_overlap(idle, *wait, stretch);
    PK_PUSH(thread->calls, stretch);
  }
}

static struct pk_error *visit_period(void *context, uint64_t start, struct pk_str item) {
  struct sweep *sweep = context;
  struct period period;
  memcpy(&period, item.data, sizeof period);
  uint32_t lane = period.lane;
  PK_GROW_TO(sweep->threads, lane);
  add_period(sweep->idle, &sweep->threads.data[lane], start, period);
  return NULL;
}

struct pk_error *pk_roc_idle_find_calls(struct pk_roc_idle *idle, struct pk_roc_trace *trace) {
  PK_GROW_TO(idle->devices, trace->topology.devices.size);
  if (!idle->sorter)
    return NULL;
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_API_CALLS, PK_ROC_LINKS,
                                                   PK_ROC_ALL_FILTERS, add_call, idle}));
  PK_AUTO(sweep) sweep = {idle};
  return pk_sorter_drain(idle->sorter, trace->sources.threads, visit_period, &sweep);
}
