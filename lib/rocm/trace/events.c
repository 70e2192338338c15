// Turns the rows of a source into events.
#include "state.h"

#include "../input/counter_titles.h"
#include "../input/row_kind.h"
#include "profkit/rocm/trace/kernel_name.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>
#include <stdio.h>

struct open_range {
  uint64_t start;
  uint32_t name;
};

struct conversion {
  struct pk_roc_trace *trace;
  struct pk_roc_survey *survey;
  struct pk_roc_source *source;
  const struct pk_roc_query *query;
  struct pk_roc_event event;
  uint32_t empty_text, process_range, thread_range, domains[PK_ROC_KINDS];

  // What was derived from the previous row, with the values that it came from.
  struct pk_roc_part *part;
  size_t owner_slot;
  uint64_t owner, pid, kind_text;
  unsigned kinds; // wanted of the part
  enum pk_roc_content content;
  bool needs_check;
  bool is_plain_call; // and so is the next row, if it has the same part and domain
  uint64_t domain;

  struct pk_remap domain_kinds;
  uint64_t unknown_rows;
  uint32_t unknown_kind;
  struct pk_id_set dispatches; // whose kernel has been given
  struct pk_idmap range_ids;
  PK_VECTOR(PK_VECTOR(struct open_range)) open_ranges;
};

static void conversion_cleanup(struct conversion *conversion) {
  pk_id_set_cleanup(&conversion->dispatches);
  pk_idmap_cleanup(&conversion->range_ids);
  pk_remap_cleanup(&conversion->domain_kinds);
  PK_FOR_EACH (stack, conversion->open_ranges)
    free(stack->data);
  free(conversion->open_ranges.data);
}

static void change_part(struct conversion *conversion, const uint64_t *row) {
  struct pk_roc_trace *trace = conversion->trace;
  struct pk_roc_part *part = pk_roc_place_row(&trace->recordings, conversion->survey, row);
  conversion->part = part;
  conversion->owner = row[conversion->owner_slot];
  conversion->pid = row[PK_ROLE_PID];
  conversion->kind_text = row[PK_ROLE_KIND];
  conversion->kinds = conversion->query->kinds & part->kinds;
  conversion->content = conversion->source->content;
  if (conversion->kind_text != PK_ROC_NONE)
    conversion->content = pk_roc_content_of_kind(
        pk_roc_text(trace, (uint32_t)conversion->kind_text).data, conversion->content);
  conversion->needs_check = !conversion->kinds || part->repeated_rows.bits.size;
  if (conversion->kinds && conversion->query->detail >= PK_ROC_PLACES)
    conversion->event.process =
        pk_roc_find_process(&trace->topology, part->recording, conversion->pid);
}

static bool counts(struct conversion *conversion) {
  struct pk_roc_part *part = conversion->part;
  return conversion->kinds && !pk_id_set_has(&part->repeated_rows, part->rows_read++);
}

static inline enum pk_roc_kind kind_of_call(struct conversion *conversion, uint64_t domain) {
  if (PK_UNLIKELY(domain == PK_ROC_NONE))
    return PK_ROC_OTHER;
  uint32_t text = (uint32_t)domain, kind = pk_remap_get(&conversion->domain_kinds, text);
  if (PK_UNLIKELY(kind == PK_NO_ID))
    kind = pk_remap_set(&conversion->domain_kinds, text,
                        pk_roc_kind_of_domain(pk_roc_text(conversion->trace, text).data));
  return (enum pk_roc_kind)kind;
}

static inline uint32_t kernel_name(struct pk_roc_trace *trace, uint32_t name) {
  uint32_t known = pk_remap_get(&trace->kernel_names, name);
  if (known != PK_NO_ID)
    return known;
  PK_AUTO(pk_buffer) room = {0};
  struct pk_str text = pk_roc_demangle_kernel(pk_roc_text(trace, name), &room);
  if (trace->truncates_kernels)
    text = pk_roc_truncate_kernel(text);
  return pk_remap_set(&trace->kernel_names, name, pk_strpool_intern(trace->names, text));
}

static uint32_t text_if_any(const struct conversion *conversion, uint64_t slot) {
  return slot == conversion->empty_text ? PK_NO_ID : (uint32_t)slot;
}

static void fill_details(struct conversion *conversion, const uint64_t *row) {
  struct pk_roc_event *event = &conversion->event;
  event->dispatch = row[PK_ROLE_DISPATCH];
  event->queue = row[PK_ROLE_QUEUE];
  event->stream = row[PK_ROLE_STREAM];
  event->bytes = row[PK_ROLE_BYTES];
  event->address = row[PK_ROLE_ADDRESS];
  memcpy(event->grid, &row[PK_ROLE_GRID_X], sizeof event->grid);
  memcpy(event->workgroup, &row[PK_ROLE_WORKGROUP_X], sizeof event->workgroup);
  event->vgprs = row[PK_ROLE_VGPRS];
  event->accum_vgprs = row[PK_ROLE_ACCUM_VGPRS];
  event->sgprs = row[PK_ROLE_SGPRS];
  event->lds_bytes = row[PK_ROLE_LDS_BYTES];
  event->scratch_bytes = row[PK_ROLE_SCRATCH_BYTES];
  event->shapes = text_if_any(conversion, row[PK_ROLE_SHAPES]);
  event->group = text_if_any(conversion, row[PK_ROLE_GROUP]);
  event->counter = PK_NO_ID;
  event->source_line = text_if_any(conversion, row[PK_ROLE_SOURCE_LINE]);
  event->stall_reason = text_if_any(conversion, row[PK_ROLE_STALL_REASON]);
  event->is_stalled = row[PK_ROLE_ISSUED] == 0;
}

static struct pk_error *fill_devices(struct conversion *conversion, const uint64_t *row) {
  struct pk_roc_event *event = &conversion->event;
  struct pk_roc_topology *topology = &conversion->trace->topology;
  const unsigned on_device =
      PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY) | PK_ROC_ONLY(PK_ROC_COUNTER);
  uint32_t to = text_if_any(conversion, row[PK_ROLE_DEVICE]);
  uint32_t from = text_if_any(conversion, row[PK_ROLE_SOURCE_DEVICE]);
  event->device = to != PK_NO_ID || PK_ROC_ONLY(event->kind) & on_device
                      ? pk_roc_find_device(topology, conversion->part->recording, to)
                      : PK_NO_ID;
  event->source_device =
      from != PK_NO_ID ? pk_roc_find_device(topology, conversion->part->recording, from) : PK_NO_ID;
  if (PK_UNLIKELY(topology->has_too_many_devices))
    return pk_error_new("%s: a host has more than %d devices", conversion->source->file->path,
                        PK_ROC_DEVICE_LIMIT);
  return NULL;
}

// A range from roctxRangeStart carries the thread that started it, so only its operation tells.
// `rocpd convert` writes the operation in place of the message.
static void check_range(struct conversion *conversion, const uint64_t *row) {
  uint64_t name = row[PK_ROLE_NAME];
  if (row[PK_ROLE_OPERATION] == conversion->process_range || name == conversion->process_range)
    conversion->event.thread = PK_ROC_NONE;
  if ((name == conversion->process_range || name == conversion->thread_range) &&
      !conversion->source->stored.table && !conversion->source->json &&
      !conversion->trace->has_warned_of_messages) {
    pk_warn("%s: ranges are named %s, because `rocpd convert` drops their messages; give the "
            "database, which has them",
            conversion->source->file->path, pk_roc_text(conversion->trace, (uint32_t)name).data);
    conversion->trace->has_warned_of_messages = true;
  }
}

static inline void fill_links(struct pk_roc_event *event, const uint64_t *row) {
  event->correlation = row[PK_ROLE_CORRELATION] ? row[PK_ROLE_CORRELATION] : PK_ROC_NONE;
  event->thread = row[PK_ROLE_THREAD] ? row[PK_ROLE_THREAD] : PK_ROC_NONE;
}

// The event has its name, its times and what belongs to its kind alone.
static inline struct pk_error *give(struct conversion *conversion, enum pk_roc_kind kind,
                                    const uint64_t *row) {
  const struct pk_roc_query *query = conversion->query;
  struct pk_roc_trace *trace = conversion->trace;
  struct pk_roc_event *event = &conversion->event;
  if (!(conversion->kinds & PK_ROC_ONLY(kind)))
    return NULL;
  trace->kinds_found |= PK_ROC_ONLY(kind);
  event->kind = kind;
  uint64_t domain = row[PK_ROLE_DOMAIN];
  bool has_own_domain = kind == PK_ROC_OTHER
                            ? domain != PK_ROC_NONE
                            : conversion->part->recording->pytorch && kind == PK_ROC_MARKER;
  event->domain = has_own_domain ? (uint32_t)domain : conversion->domains[kind];
  if (query->detail >= PK_ROC_PLACES)
    PK_TRY(fill_devices(conversion, row));
  fill_links(event, row);
  if (kind == PK_ROC_MARKER)
    check_range(conversion, row);
  if (trace->selection.filters && !pk_roc_selects(trace, event, query->ignored_filters))
    return NULL;
  return query->take(query->context, event);
}

static struct pk_error *give_counter(struct conversion *conversion, const uint64_t *row,
                                     uint64_t counter, uint64_t value) {
  if (value == PK_ROC_NONE || counter == PK_ROC_NONE)
    return NULL;
  conversion->event.counter = (uint32_t)counter;
  const char *accumulator = conversion->source->accumulator;
  if (accumulator && pk_roc_same_title(pk_roc_text(conversion->trace, (uint32_t)counter),
                                       PK_STR(PK_ROC_ACCUMULATOR)))
    conversion->event.counter = pk_strpool_intern(conversion->trace->names, pk_str_of(accumulator));
  conversion->event.instances =
      row[PK_ROLE_INSTANCES] == PK_ROC_NONE ? 1 : (uint32_t)row[PK_ROLE_INSTANCES];
  conversion->event.value = pk_roc_slot_to_real(value);
  return give(conversion, PK_ROC_COUNTER, row);
}

static struct pk_error *give_dispatch(struct conversion *conversion, const uint64_t *row) {
  conversion->event.name = kernel_name(conversion->trace, conversion->event.name);
  bool is_first = true;
  if (conversion->source->repeats_dispatches && row[PK_ROLE_DISPATCH] != PK_ROC_NONE) {
    uint64_t id = pk_roc_scoped_id(conversion->event.process, row[PK_ROLE_DISPATCH]);
    is_first = !pk_id_set_has(&conversion->dispatches, id);
    pk_id_set_add(&conversion->dispatches, id);
  }
  if (is_first)
    PK_TRY(give(conversion, PK_ROC_KERNEL, row));
  PK_TRY(give_counter(conversion, row, row[PK_ROLE_COUNTER], row[PK_ROLE_VALUE]));
  for (const uint64_t *pair = row + PK_ROLES; *pair != PK_ROC_NONE; pair += 2)
    PK_TRY(give_counter(conversion, row, pair[0], pair[1]));
  return NULL;
}

static struct pk_error *give_operation(struct conversion *conversion, const uint64_t *row) {
  uint32_t operation = (uint32_t)row[PK_ROLE_OPERATION];
  if (conversion->event.name != conversion->empty_text && conversion->event.name != operation)
    return give_dispatch(conversion, row);
  conversion->event.name = operation;
  uint32_t domain = (uint32_t)row[PK_ROLE_DOMAIN];
  bool is_copy = strcasestr(pk_roc_text(conversion->trace, operation).data, "copy") ||
                 strcasestr(pk_roc_text(conversion->trace, domain).data, "HSA");
  return give(conversion, is_copy ? PK_ROC_COPY : PK_ROC_OTHER, row);
}

// A row without a message ends the latest range that has its id.
static struct pk_error *pair_message(struct conversion *conversion, const uint64_t *row) {
  struct pk_roc_event *event = &conversion->event;
  uint32_t id = pk_idmap_intern(&conversion->range_ids, row[PK_ROLE_RANGE_ID]);
  PK_GROW_TO(conversion->open_ranges, id);
  __typeof__(conversion->open_ranges.data) stack = &conversion->open_ranges.data[id];
  if (event->name != conversion->empty_text)
    PK_PUSH(*stack, (struct open_range){event->start, event->name});
  if (event->name != conversion->empty_text || !stack->size)
    return NULL;
  struct open_range range = stack->data[--stack->size];
  if (range.start > event->start)
    return pk_error_new("%s: a range ends at %" PRIu64 ", before it starts at %" PRIu64,
                        conversion->source->file->path, event->start, range.start);
  event->end = event->start;
  event->start = range.start;
  event->name = range.name;
  return give(conversion, PK_ROC_MARKER, row);
}

static struct pk_error *give_unpaired_messages(struct conversion *conversion) {
  uint64_t row[PK_ROLES + 1];
  memset(row, 0xff, sizeof row);
  size_t count = 0;
  PK_FOR_EACH (stack, conversion->open_ranges)
    PK_FOR_EACH (range, *stack) {
      conversion->event.start = conversion->event.end = range->start;
      conversion->event.name = range->name;
      PK_TRY(give(conversion, PK_ROC_MARKER, row));
      count++;
    }
  if (count && !conversion->source->has_warned)
    pk_warn("%s: took %zu roctx message%s without an end for instants",
            conversion->source->file->path, count, pk_plural(count));
  return NULL;
}

static struct pk_error *give_sample(struct conversion *conversion, const uint64_t *row) {
  struct pk_roc_event *event = &conversion->event;
  event->end = event->start;
  if (row[PK_ROLE_NAME] == PK_ROC_NONE) {
    char address[PK_NUMBER_ROOM];
    snprintf(address, sizeof address, "0x%" PRIx64, row[PK_ROLE_ADDRESS]);
    event->name = pk_strpool_intern(conversion->trace->names, pk_str_of(address));
  }
  return give(conversion, PK_ROC_SAMPLE, row);
}

// `rocpd convert` calls scratch memory an allocation, except in its operation.
static struct pk_error *give_allocation(struct conversion *conversion, const uint64_t *row) {
  const char *operation = pk_roc_text(conversion->trace, conversion->event.name).data;
  bool is_scratch = pk_roc_content_of_kind(operation, PK_HOLDS_SCRATCH) == PK_HOLDS_SCRATCH;
  return give(conversion, is_scratch ? PK_ROC_SCRATCH : PK_ROC_ALLOCATION, row);
}

static inline bool is_of_same_part(const struct conversion *conversion, const uint64_t *row) {
  return row[conversion->owner_slot] == conversion->owner && row[PK_ROLE_PID] == conversion->pid &&
         row[PK_ROLE_KIND] == conversion->kind_text;
}

static inline void fill_name_and_times(struct conversion *conversion, const uint64_t *row) {
  struct pk_roc_event *event = &conversion->event;
  event->name =
      row[PK_ROLE_NAME] == PK_ROC_NONE ? conversion->empty_text : (uint32_t)row[PK_ROLE_NAME];
  event->start = row[PK_ROLE_START];
  event->end = row[PK_ROLE_END];
}

static struct pk_error *give_call(struct conversion *conversion, const uint64_t *row) {
  const uint64_t devices = PK_ROLE_BIT(PK_ROLE_DEVICE) | PK_ROLE_BIT(PK_ROLE_SOURCE_DEVICE);
  enum pk_roc_kind kind = kind_of_call(conversion, row[PK_ROLE_DOMAIN]);
  conversion->domain = row[PK_ROLE_DOMAIN];
  conversion->is_plain_call = conversion->kinds & PK_ROC_API_CALLS & PK_ROC_ONLY(kind) &&
                              !conversion->needs_check && !conversion->trace->selection.filters &&
                              conversion->query->detail != PK_ROC_EVERYTHING &&
                              !(conversion->source->roles & devices);
  return give(conversion, kind, row);
}

__attribute__((noinline)) static struct pk_error *convert_any_row(struct conversion *conversion,
                                                                  const uint64_t *row) {
  conversion->is_plain_call = false;
  if (PK_UNLIKELY(!conversion->part || !is_of_same_part(conversion, row)))
    change_part(conversion, row);
  if (PK_UNLIKELY(conversion->needs_check) && !counts(conversion))
    return NULL;
  fill_name_and_times(conversion, row);
  if (conversion->query->detail == PK_ROC_EVERYTHING)
    fill_details(conversion, row);
  switch (conversion->content) {
  case PK_HOLDS_CALLS:
    return give_call(conversion, row);
  case PK_HOLDS_MESSAGES:
    return pair_message(conversion, row);
  case PK_HOLDS_OPERATIONS:
    return give_operation(conversion, row);
  case PK_HOLDS_COPIES:
    return give(conversion, PK_ROC_COPY, row);
  case PK_HOLDS_ALLOCATIONS:
    return give_allocation(conversion, row);
  case PK_HOLDS_SCRATCH:
    return give(conversion, PK_ROC_SCRATCH, row);
  case PK_HOLDS_SAMPLES:
    return give_sample(conversion, row);
  case PK_HOLDS_UNKNOWN:
    conversion->unknown_rows++;
    conversion->unknown_kind = (uint32_t)conversion->kind_text;
    return NULL;
  default:
    return give_dispatch(conversion, row);
  }
}

// Most rows of a trace are API calls, and most of their event is that of the call before.
static struct pk_error *convert_row(void *context, const uint64_t *row) {
  struct conversion *conversion = context;
  if (!conversion->is_plain_call || row[PK_ROLE_DOMAIN] != conversion->domain ||
      !is_of_same_part(conversion, row))
    return convert_any_row(conversion, row);
  fill_name_and_times(conversion, row);
  fill_links(&conversion->event, row);
  return conversion->query->take(conversion->query->context, &conversion->event);
}

struct pk_error *pk_roc_read_events(struct pk_roc_trace *trace, struct pk_roc_survey *survey,
                                    const struct pk_roc_query *wanted) {
  static const enum pk_roc_role limits[] = {PK_ROLE_PID, PK_ROLE_CORRELATION, PK_ROLE_DISPATCH,
                                            PK_ROLES};
  struct pk_roc_source *source = survey->source;
  struct pk_roc_query query = *wanted;
  if (source->repeats_dispatches ||
      source->kinds & (PK_ROC_ONLY(PK_ROC_COUNTER) | PK_ROC_ONLY(PK_ROC_SAMPLE)))
    query.detail = PK_ROC_EVERYTHING;
  PK_FOR_EACH (part, survey->parts)
    (*part)->rows_read = 0;
  PK_AUTO(conversion) conversion = {
      .trace = trace,
      .survey = survey,
      .source = source,
      .query = &query,
      .empty_text = pk_strpool_intern(trace->names, PK_STR("")),
      .process_range = pk_strpool_intern(trace->names, PK_STR("roctxProcessRangeA")),
      .thread_range = pk_strpool_intern(trace->names, PK_STR("roctxThreadRangeA")),
      .owner_slot = survey->owner == PK_ROLES ? PK_ROLE_GUID : survey->owner,
  };
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++)
    conversion.domains[kind] =
        pk_strpool_intern(trace->names, pk_str_of(pk_roc_kinds[kind].domain));
  uint64_t roles = (PK_ROLE_BIT(limits[query.detail]) - 1) | PK_ROLE_BIT(conversion.owner_slot);
  if (query.skips_call_names && source->content == PK_HOLDS_CALLS &&
      !(query.kinds & ~PK_ROC_API_CALLS))
    roles &= ~PK_ROLE_BIT(PK_ROLE_NAME);
  PK_TRY(pk_roc_source_read(
      &trace->sources, source,
      &(struct pk_roc_row_consumer){trace->names, roles, convert_row, &conversion}));
  PK_TRY(give_unpaired_messages(&conversion));
  if (conversion.unknown_rows && !source->has_warned)
    pk_warn("%s: left out %" PRIu64 " row%s of another kind than its columns are for, such as "
            "'%.100s'",
            source->file->path, conversion.unknown_rows, pk_plural(conversion.unknown_rows),
            pk_roc_text(trace, conversion.unknown_kind).data);
  source->has_warned = true;
  return NULL;
}
