#include "state.h"

#include "profkit/support/io/reader.h"

#define DEVICE_KINDS (PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY))

// That of an event on the host ends before the devices.
struct record {
  uint64_t start, end, correlation, thread;
  uint32_t name, process;
  uint32_t device, source_device;
};

struct filling {
  struct pk_roc_trace *trace;
  const struct pk_roc_query *query;
  struct pk_spool *spools[PK_ROC_KINDS]; // null for a kind that is not kept
};

static void filling_cleanup(struct filling *filling) {
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++)
    pk_spool_free(filling->spools[kind]);
}

void pk_roc_event_cache_cleanup(struct pk_roc_event_cache *cache) {
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++)
    pk_input_close(cache->records[kind]);
  *cache = (struct pk_roc_event_cache){0};
}

static size_t record_size(enum pk_roc_kind kind) {
  return PK_ROC_ONLY(kind) & DEVICE_KINDS ? sizeof(struct record) : offsetof(struct record, device);
}

static struct pk_error *give(struct pk_roc_trace *trace, const struct pk_roc_query *query,
                             const struct pk_roc_event *event) {
  if (trace->selection.filters && !pk_roc_selects(trace, event, query->ignored_filters))
    return NULL;
  return query->take(query->context, event);
}

static struct pk_error *keep_event(void *context, const struct pk_roc_event *event) {
  struct filling *filling = context;
  struct pk_spool *spool = filling->spools[event->kind];
  if (spool && (event->kind != PK_ROC_MARKER || event->correlation != PK_ROC_NONE ||
                pk_roc_is_step(filling->trace, event))) {
    struct record record = {.start = event->start,
                            .end = event->end,
                            .correlation = event->correlation,
                            .thread = event->thread,
                            .name = event->name,
                            .process = event->process,
                            .device = event->device,
                            .source_device = event->source_device};
    PK_TRY(pk_spool_append(spool, (struct pk_str){(char *)&record, record_size(event->kind)}));
  }
  return filling->query->take ? give(filling->trace, filling->query, event) : NULL;
}

struct pk_error *pk_roc_scan_into_cache(struct pk_roc_trace *trace,
                                        const struct pk_roc_query *query) {
  PK_AUTO(filling) filling = {trace, query};
  unsigned kinds = query->kinds & (DEVICE_KINDS | PK_ROC_HOST_KINDS);
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++)
    if (kinds & PK_ROC_ONLY(kind))
      filling.spools[kind] = pk_spool_new();
  PK_TRY(
      pk_roc_scan(trace, &(struct pk_roc_query){query->kinds, PK_MAX(query->detail, PK_ROC_LINKS),
                                                PK_ROC_ALL_FILTERS, keep_event, &filling}));
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++) {
    if (filling.spools[kind])
      trace->cache.records[kind] = pk_input_from_spool("cached events", filling.spools[kind]);
    filling.spools[kind] = NULL;
  }
  trace->cache.kinds = kinds;
  return NULL;
}

static struct pk_error *scan_kind(struct pk_roc_trace *trace, const struct pk_roc_query *query,
                                  enum pk_roc_kind kind) {
  const struct pk_input *records = trace->cache.records[kind];
  const size_t size = record_size(kind);
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, records, 0, records->size, 1 << 17);
  struct pk_roc_event event = {.kind = kind, .domain = PK_NO_ID};
  bool has_devices = size == sizeof(struct record);
  for (uint64_t left = records->size / size; left; left--, reader.at += size) {
    PK_TRY(pk_reader_need(&reader, size));
    struct record record;
    memcpy(&record, reader.at, sizeof record); // the reader's slack allows this for a short one
    event.start = record.start;
    event.end = record.end;
    event.correlation = record.correlation;
    event.thread = record.thread;
    event.name = record.name;
    event.process = record.process;
    event.device = has_devices ? record.device : PK_NO_ID;
    event.source_device = has_devices ? record.source_device : PK_NO_ID;
    PK_TRY(give(trace, query, &event));
  }
  return NULL;
}

struct pk_error *pk_roc_scan_cache(struct pk_roc_trace *trace, const struct pk_roc_query *query) {
  const unsigned turns[] = {PK_ROC_HOST_KINDS, DEVICE_KINDS};
  for (size_t turn = 0; turn < PK_COUNT(turns); turn++)
    for (enum pk_roc_kind kind = 0; kind < PK_ROC_KINDS; kind++)
      if (query->kinds & turns[turn] & PK_ROC_ONLY(kind))
        PK_TRY(scan_kind(trace, query, kind));
  return NULL;
}
