#include "profkit/rocm/plugin_host/replay.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/sorter.h"

#include <inttypes.h>

// A kernel or one of its counters. They come from different files, and meet in a sorter.
struct dispatch_part {
  struct pk_rp_profiler_record record;
  struct pk_rp_counter counter; // a handle of 0 stands for the kernel itself
  uint32_t process;
};

struct replay {
  const struct pk_roc_trace *trace;
  struct pk_host *host;
  PK_VECTOR(uint32_t) names; // the host's numbers, by text; 0 until used
  struct pk_sorter *parts;   // null without counters
  uint64_t range_count;
  uint32_t first_process;
  bool has_several_processes;
  uint64_t left_out[PK_ROC_KINDS];
};

static void replay_cleanup(struct replay *replay) {
  pk_host_close(replay->host);
  free(replay->names.data);
  pk_sorter_free(replay->parts);
}

static uint64_t or_zero(uint64_t number) { return number == PK_ROC_NONE ? 0 : number; }

static uint32_t name_of(struct replay *replay, uint32_t text) {
  PK_GROW_TO(replay->names, text);
  if (!replay->names.data[text])
    replay->names.data[text] = pk_host_add_name(replay->host, pk_roc_text(replay->trace, text));
  return replay->names.data[text];
}

static uint64_t agent_of(const struct replay *replay, uint32_t device) {
  return device == PK_NO_ID ? 0 : or_zero(pk_roc_device(replay->trace, device)->node);
}

static struct pk_rp_profiler_record dispatch_of(struct replay *replay,
                                                const struct pk_roc_event *event) {
  return (struct pk_rp_profiler_record){
      .header.id = or_zero(event->dispatch),
      .kernel = name_of(replay, event->name),
      .gpu = agent_of(replay, event->device),
      .queue = or_zero(event->queue),
      .launch = {.grid_size = or_zero(pk_roc_work_items(event->grid)),
                 .workgroup_size = or_zero(pk_roc_work_items(event->workgroup)),
                 .thread = (uint32_t)or_zero(event->thread),
                 .correlation = or_zero(event->correlation)},
  };
}

static struct pk_error *take_dispatch_part(struct replay *replay,
                                           const struct pk_roc_event *event) {
  struct dispatch_part part = {dispatch_of(replay, event), .process = event->process};
  if (event->kind == PK_ROC_COUNTER) {
    part.counter = (struct pk_rp_counter){name_of(replay, event->counter), event->value};
    replay->parts = replay->parts ? replay->parts : pk_sorter_new();
  } else {
    part.record.begin = event->start;
    part.record.end = event->end;
  }
  if (!replay->parts)
    return pk_host_send_dispatch(replay->host, part.record);
  return pk_sorter_add(replay->parts, ((uint64_t)event->process << 40) + part.record.header.id,
                       (struct pk_str){(const char *)&part, sizeof part});
}

static bool is_same_dispatch(const struct dispatch_part *a, const struct dispatch_part *b) {
  return a->process == b->process && a->record.header.id == b->record.header.id &&
         a->record.kernel == b->record.kernel;
}

// A dispatch's counters were added before its kernel, which therefore ends the group.
static struct pk_error *send_joined_dispatches(struct replay *replay) {
  PK_AUTO_VECTOR(struct pk_rp_counter) counters = {0};
  struct dispatch_part last = {0}, part = {0};
  for (bool has_group = false;; has_group = true, last = part) {
    uint64_t key;
    struct pk_str item;
    PK_TRY(pk_sorter_next(replay->parts, &key, &item));
    if (item.data)
      memcpy(&part, item.data, sizeof part);
    if (has_group && (!item.data || !last.counter.handle || !is_same_dispatch(&last, &part))) {
      last.record.counters = counters.data;
      last.record.counter_count = counters.size;
      PK_TRY(pk_host_send_dispatch(replay->host, last.record));
      counters.size = 0;
    }
    if (!item.data)
      return NULL;
    if (part.counter.handle)
      PK_PUSH(counters, part.counter);
  }
}

static struct pk_rp_tracer_record traced_of(const struct pk_roc_event *event, uint32_t domain) {
  return (struct pk_rp_tracer_record){.domain = domain,
                                      .correlation = or_zero(event->correlation),
                                      .begin = event->start,
                                      .end = event->end,
                                      .thread = (uint32_t)or_zero(event->thread)};
}

static struct pk_error *send_operation(struct replay *replay, const struct pk_roc_event *event,
                                       uint32_t domain) {
  struct pk_rp_tracer_record record = traced_of(event, domain);
  record.operation = name_of(replay, event->name);
  if (domain == PK_RP_HIP_OPS) {
    // The record has room for one agent: the GPU.
    bool is_to_host = event->source_device != PK_NO_ID &&
                      strstr(pk_host_name(replay->host, record.operation), "TO_HOST");
    record.agent = agent_of(replay, is_to_host ? event->source_device : event->device);
    record.queue = or_zero(event->queue);
  }
  return pk_host_send_traced(replay->host, record);
}

// A trace does not say whether a range was pushed or started, and only the latter may overlap.
static struct pk_error *send_marker(struct replay *replay, const struct pk_roc_event *event) {
  struct pk_rp_tracer_record record = traced_of(event, PK_RP_ROCTX);
  record.name = pk_host_name(replay->host, name_of(replay, event->name));
  record.external_id = ++replay->range_count;
  record.end = 0;
  record.operation = event->start == event->end ? PK_RP_MARK : PK_RP_START;
  PK_TRY(pk_host_send_traced(replay->host, record));
  if (record.operation == PK_RP_MARK)
    return NULL;
  record.name = NULL;
  record.begin = event->end;
  record.operation = PK_RP_STOP;
  return pk_host_send_traced(replay->host, record);
}

static struct pk_error *take_event(void *context, const struct pk_roc_event *event) {
  struct replay *replay = context;
  if (replay->first_process == PK_NO_ID)
    replay->first_process = event->process;
  replay->has_several_processes |= event->process != replay->first_process;
  if (event->kind == PK_ROC_KERNEL || event->kind == PK_ROC_COUNTER)
    return take_dispatch_part(replay, event);
  if (event->kind == PK_ROC_HIP || event->kind == PK_ROC_HSA)
    return send_operation(replay, event, event->kind == PK_ROC_HIP ? PK_RP_HIP_API : PK_RP_HSA_API);
  if (event->kind == PK_ROC_COPY)
    return send_operation(replay, event, PK_RP_HIP_OPS);
  if (event->kind == PK_ROC_MARKER)
    return send_marker(replay, event);
  if (event->kind == PK_ROC_SAMPLE && event->address != PK_ROC_NONE)
    return pk_host_send_sample(
        replay->host, (struct pk_rp_sample_record){.dispatch = or_zero(event->dispatch),
                                                   .timestamp = event->start,
                                                   .pc = event->address,
                                                   .gpu = agent_of(replay, event->device)});
  replay->left_out[event->kind]++;
  return NULL;
}

static void warn_of_losses(const struct replay *replay) {
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++)
    if (replay->left_out[kind])
      pk_warn("left out %" PRIu64 " %s event%s, for which the plugin interface has no record",
              replay->left_out[kind], pk_roc_kinds[kind].name, pk_plural(replay->left_out[kind]));
  if (replay->has_several_processes)
    pk_warn("several processes were replayed as one, so their correlation and dispatch ids mix");
}

struct pk_error *pk_replay_to_plugin(struct pk_roc_trace *trace,
                                     const struct pk_host_options *options) {
  PK_AUTO(replay) replay = {trace, .first_process = PK_NO_ID};
  PK_TRY(pk_host_open(options, &replay.host));
  struct pk_roc_query query = {.kinds = PK_ROC_ONLY(PK_ROC_COUNTER),
                               .detail = PK_ROC_EVERYTHING,
                               .take = take_event,
                               .context = &replay};
  PK_TRY(pk_roc_scan(trace, &query));
  query.kinds ^= PK_ROC_ALL_KINDS;
  PK_TRY(pk_roc_scan(trace, &query));
  if (replay.parts)
    PK_TRY(send_joined_dispatches(&replay));
  PK_TRY(pk_host_flush(replay.host));
  warn_of_losses(&replay);
  return NULL;
}
