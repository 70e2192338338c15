// Peak and unfreed allocations per device. A free has neither size nor device, so it is matched to
// its allocation by address.
#include "report.h"

#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

static const struct pk_column columns[] = {
    {"device", "Device", PK_COLUMN_NAME},
    {"allocations", "Allocations", PK_COLUMN_COUNT},
    {"allocated_bytes", "Allocated", PK_COLUMN_BYTES},
    {"peak_bytes", "Peak", PK_COLUMN_BYTES},
    {"unfreed", "Unfreed", PK_COLUMN_COUNT},
    {"unfreed_bytes", "Unfreed size", PK_COLUMN_BYTES},
    {"model", "Model", PK_COLUMN_NAME},
};

struct change {
  uint64_t address, bytes;
  uint32_t process, device; // no device for an allocation that the filters leave out
  uint32_t is_free, is_live;
};

struct usage {
  uint64_t allocations, live;
  pk_u128 allocated_bytes, live_bytes, peak_bytes;
};

struct memory {
  struct pk_roc_trace *trace;
  struct pk_sorter *sorter;
  struct pk_roc_lanes addresses;
  PK_VECTOR(struct change) latest; // by process and address
  PK_VECTOR(struct usage) by_device;
  size_t live_addresses;
  uint64_t stray_frees;
};

static void memory_cleanup(struct memory *memory) {
  pk_sorter_free(memory->sorter);
  pk_roc_lanes_cleanup(&memory->addresses);
  free(memory->latest.data);
  free(memory->by_device.data);
}

// Another thread may be given an address once a free has begun, so a free counts from its start
// and an allocation from its end.
static struct pk_error *add_change(void *context, const struct pk_roc_event *event) {
  struct memory *memory = context;
  struct pk_roc_trace *trace = memory->trace;
  bool is_free = strcasestr(pk_roc_text(trace, event->name).data, "FREE");
  if (!is_free && event->bytes == PK_ROC_NONE)
    return pk_error_new("an allocation has no Allocation_Size");
  if (is_free && event->address == PK_ROC_NONE)
    return pk_error_new("a free has no Address");
  struct change change = {event->address, event->bytes, event->process,
                          event->device,  is_free,      !is_free};
  if (!is_free && change.device == PK_NO_ID)
    change.device =
        pk_roc_find_unnamed_device(&trace->topology, pk_roc_process(trace, event->process)->host);
  if (!pk_roc_selects(trace, event, 0))
    change.device = PK_NO_ID;
  return PK_SORTER_ADD(memory->sorter, is_free ? event->start : event->end, change);
}

// Returns the one before it at that address, or all zeros.
static struct change replace_latest(struct memory *memory, struct change change) {
  uint32_t id = pk_roc_lane(&memory->addresses, change.process, change.address);
  PK_GROW_TO(memory->latest, id);
  struct change old = memory->latest.data[id];
  memory->latest.data[id] = change;
  return old;
}

// The table of addresses cannot delete, so it is built anew once most of them have been freed.
static void forget_freed(struct memory *memory) {
  size_t count = memory->latest.size;
  if (count < 2 * memory->live_addresses + 4096)
    return;
  pk_roc_lanes_cleanup(&memory->addresses);
  memory->addresses = (struct pk_roc_lanes){0};
  memory->latest.size = 0;
  for (size_t i = 0; i < count; i++)
    if (memory->latest.data[i].is_live)
      replace_latest(memory, memory->latest.data[i]);
}

static void apply(struct memory *memory, const struct change *change) {
  forget_freed(memory);
  struct change old = replace_latest(memory, *change);
  memory->live_addresses = memory->live_addresses + change->is_live - old.is_live;
  if (change->is_free) {
    memory->stray_frees += !old.is_live && change->address;
    if (old.is_live && old.device != PK_NO_ID) {
      memory->by_device.data[old.device].live--;
      memory->by_device.data[old.device].live_bytes -= old.bytes;
    }
  } else if (change->device != PK_NO_ID) {
    struct usage *usage = &memory->by_device.data[change->device];
    usage->allocations++;
    usage->live++;
    usage->allocated_bytes += change->bytes;
    usage->live_bytes += change->bytes;
    usage->peak_bytes = PK_MAX(usage->peak_bytes, usage->live_bytes);
  }
}

static struct pk_error *replay(struct memory *memory) {
  PK_GROW_TO(memory->by_device, memory->trace->topology.devices.size);
  for (;;) {
    uint64_t time;
    struct change change;
    bool has_change;
    PK_TRY(pk_sorter_next_struct(memory->sorter, &time, &change, &has_change));
    if (!has_change)
      return NULL;
    apply(memory, &change);
  }
}

struct pk_error *pk_roc_report_memory(struct pk_roc_trace *trace,
                                      const struct pk_roc_report_options *options,
                                      struct pk_output *output) {
  PK_AUTO(memory) memory = {trace, pk_sorter_new()};
  PK_TRY(
      pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_ALLOCATION), PK_ROC_EVERYTHING,
                                                PK_ROC_ALL_FILTERS, add_change, &memory}));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_ALLOCATION)));
  PK_TRY(replay(&memory));
  if (memory.stray_frees)
    pk_warn("left out %" PRIu64 " free%s of memory whose allocation is not in the trace",
            memory.stray_frees, pk_plural(memory.stray_frees));
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_AUTO_FREE uint32_t *order = pk_roc_devices_in_order(trace);
  for (size_t i = 0; i < trace->topology.devices.size; i++) {
    const struct usage *usage = &memory.by_device.data[order[i]];
    if (usage->allocations)
      PK_ADD_ROW(&rows, pk_name_cell(pk_roc_device_label(trace, order[i])),
                 pk_number_cell(usage->allocations), pk_number_cell(usage->allocated_bytes),
                 pk_number_cell(usage->peak_bytes), pk_number_cell(usage->live),
                 pk_number_cell(usage->live_bytes),
                 pk_roc_text_cell(trace, pk_roc_device(trace, order[i])->model));
  }
  return pk_table_write_top(&rows, options->top, options->format, output);
}
