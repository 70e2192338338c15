#include "rocprofv3.h"

#include "../input/values.h"

#define CALL                                                                                       \
  (PK_ROLE_BIT(PK_ROLE_START) | PK_ROLE_BIT(PK_ROLE_END) | PK_ROLE_BIT(PK_ROLE_DOMAIN) |           \
   PK_ROLE_BIT(PK_ROLE_OPERATION) | PK_ROLE_BIT(PK_ROLE_CORRELATION) |                             \
   PK_ROLE_BIT(PK_ROLE_THREAD))
#define MEMORY                                                                                     \
  (CALL | PK_ROLE_BIT(PK_ROLE_DEVICE) | PK_ROLE_BITS(PK_ROLE_QUEUE, PK_ROLE_ADDRESS) |             \
   PK_ROLE_BIT(PK_ROLE_SOURCE_DEVICE))
#define DISPATCH                                                                                   \
  (PK_ROLE_BITS(PK_ROLE_NAME, PK_ROLE_END) | PK_ROLE_BIT(PK_ROCPROFV3_EXTERNAL_ID) |               \
   PK_ROLE_BIT(PK_ROLE_DEVICE) | PK_ROLE_BITS(PK_ROLE_CORRELATION, PK_ROLE_STREAM) |               \
   PK_ROLE_BITS(PK_ROLE_GRID_X, PK_ROLE_WORKGROUP_Z) | PK_ROLE_BIT(PK_ROLE_LDS_BYTES) |            \
   PK_ROLE_BIT(PK_ROLE_SCRATCH_BYTES))
#define COUNTER                                                                                    \
  (DISPATCH | PK_ROLE_BIT(PK_ROLE_COUNTER) | PK_ROLE_BIT(PK_ROLE_VALUE) |                          \
   PK_ROLE_BIT(PK_ROLE_INSTANCES))
#define LAYOUT(content, kind, stored)                                                              \
  {PK_HOLDS_##content, PK_ROC_ONLY(PK_ROC_##kind), stored, pk_rocprofv3_read_rows}

static const struct array {
  const char *key;
  struct pk_roc_json_layout layout;
} arrays[] = {
    {"kernel_dispatch", LAYOUT(KERNELS, KERNEL, DISPATCH)},
    {"hip_api", LAYOUT(CALLS, HIP, CALL)},
    {"hsa_api", LAYOUT(CALLS, HSA, CALL)},
    {"marker_api", LAYOUT(CALLS, MARKER, CALL)},
    {"rccl_api", LAYOUT(CALLS, RCCL, CALL)},
    {"rocdecode_api", LAYOUT(CALLS, ROCDECODE, CALL)},
    {"rocjpeg_api", LAYOUT(CALLS, ROCJPEG, CALL)},
    {"memory_copy", LAYOUT(COPIES, COPY, MEMORY)},
    {"memory_allocation", LAYOUT(ALLOCATIONS, ALLOCATION, MEMORY)},
    {"scratch_memory", LAYOUT(SCRATCH, SCRATCH, MEMORY)},
    {"counter_collection", LAYOUT(COUNTERS, COUNTER, COUNTER)},
};

static void read_axes(struct pk_json_cursor *cursor, uint64_t *sizes) {
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    uint64_t size = pk_roc_json_number(cursor);
    if (key.size == 1 && key.data[0] >= 'x' && key.data[0] <= 'z')
      sizes[key.data[0] - 'x'] = size;
  }
}

static void read_correlation(struct pk_json_cursor *cursor, uint64_t *row) {
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    uint64_t id = pk_roc_json_number(cursor);
    if (PK_JSON_IS(key, "internal"))
      row[PK_ROLE_CORRELATION] = id;
    else if (PK_JSON_IS(key, "external"))
      row[PK_ROCPROFV3_EXTERNAL_ID] = id;
  }
}

// PK_ROLES for a key that is of no use, or holds more than a number or a handle.
static enum pk_roc_role role_of(struct pk_str key) {
#define FIELD(literal, role)                                                                       \
  if (PK_JSON_IS(key, literal))                                                                    \
  return PK_ROLE_##role
  FIELD("kind", DOMAIN);
  FIELD("operation", OPERATION);
  FIELD("thread_id", THREAD);
  FIELD("start_timestamp", START);
  FIELD("end_timestamp", END);
  FIELD("agent_id", DEVICE);
  FIELD("dst_agent_id", DEVICE);
  FIELD("src_agent_id", SOURCE_DEVICE);
  FIELD("queue_id", QUEUE);
  FIELD("stream_id", STREAM);
  FIELD("kernel_id", NAME);
  FIELD("dispatch_id", DISPATCH);
  FIELD("group_segment_size", LDS_BYTES);
  FIELD("private_segment_size", SCRATCH_BYTES);
  FIELD("bytes", BYTES);
  FIELD("allocation_size", BYTES);
#undef FIELD
  return PK_ROLES;
}

static uint64_t read_address(struct pk_json_cursor *cursor) {
  if (pk_json_peek(cursor) != '"')
    return pk_rocprofv3_handle(cursor);
  uint64_t address;
  return pk_parse_hex(pk_json_value(cursor), &address) ? address : PK_ROC_NONE;
}

// A counter has a record for each instance of its hardware. They are added up, as in the CSV.
static void read_counters(struct pk_roc_json_batch *batch, struct pk_json_cursor *cursor) {
  PK_JSON_FOR_EACH_ITEM (cursor) {
    uint64_t counter = PK_ROC_NONE, value = pk_roc_real_to_slot(0);
    PK_JSON_FOR_EACH_MEMBER (key, cursor)
      if (PK_JSON_IS(key, "counter_id"))
        counter = pk_rocprofv3_handle(cursor);
      else if (!PK_JSON_IS(key, "value"))
        pk_json_value(cursor);
      else if (!pk_roc_parse_value(pk_json_value(cursor), PK_TYPE_REAL, ',', &value))
        pk_json_fail(cursor, "a counter's value");
    uint32_t id = pk_idmap_intern(&batch->counters, counter);
    if (id == batch->sums.size)
      PK_PUSH(batch->sums, (struct pk_roc_counter_sum){0});
    pk_roc_add_instances(&batch->sums.data[id],
                         (struct pk_roc_counter_sum){pk_roc_slot_to_real(value), 1});
  }
}

// A counter's record holds `dispatch_data`, and that or a kernel's record holds `dispatch_info`.
static void read_fields(struct pk_roc_json_batch *batch, struct pk_json_cursor *cursor,
                        uint64_t *row, unsigned levels) {
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    enum pk_roc_role role = role_of(key);
    if (role != PK_ROLES)
      row[role] = pk_rocprofv3_handle(cursor);
    else if (PK_JSON_IS(key, "correlation_id"))
      read_correlation(cursor, row);
    else if (levels && (PK_JSON_IS(key, "dispatch_info") || PK_JSON_IS(key, "dispatch_data")))
      read_fields(batch, cursor, row, levels - 1);
    else if (PK_JSON_IS(key, "grid_size"))
      read_axes(cursor, &row[PK_ROLE_GRID_X]);
    else if (PK_JSON_IS(key, "workgroup_size"))
      read_axes(cursor, &row[PK_ROLE_WORKGROUP_X]);
    else if (PK_JSON_IS(key, "address"))
      row[PK_ROLE_ADDRESS] = read_address(cursor);
    else if (PK_JSON_IS(key, "records"))
      read_counters(batch, cursor);
    else
      pk_json_value(cursor);
  }
}

// Early releases give counters no times, or zeros.
static void add_counters(struct pk_roc_json_batch *batch, const struct pk_roc_json_layout *layout,
                         uint64_t *row) {
  if (!row[PK_ROLE_END])
    row[PK_ROLE_START] = row[PK_ROLE_END] = PK_ROC_NONE;
  for (size_t i = 0; i < batch->sums.size; i++) {
    row[PK_ROLE_COUNTER] = batch->counters.keys.data[i];
    pk_roc_put_counter_sum(row, batch->sums.data[i]);
    pk_roc_json_add_row(batch, 0, layout, row);
  }
}

static struct pk_error *read_record(void *context, struct pk_json_cursor *cursor) {
  struct pk_roc_json_batch *batch = context;
  const struct array *array = batch->context;
  uint64_t row[PK_ROLES];
  memset(row, 0xff, sizeof row);
  if (batch->sums.size) {
    batch->sums.size = 0;
    pk_roc_json_forget_keys(&batch->counters);
  }
  read_fields(batch, cursor, row, 2);
  if (cursor->fault)
    return NULL;
  bool is_counter = array->layout.content == PK_HOLDS_COUNTERS;
  uint64_t start = row[PK_ROLE_START], end = row[PK_ROLE_END];
  if (PK_MAX(start, end) >= PK_ROC_JSON_TIME_LIMIT &&
      !(is_counter && PK_MIN(start, end) == PK_ROC_NONE))
    return pk_error_new("a record of %s needs nanoseconds in start_timestamp and end_timestamp",
                        array->key);
  if (end < start)
    batch->tally.backward++;
  else if (is_counter)
    add_counters(batch, &array->layout, row);
  else
    pk_roc_json_add_row(batch, 0, &array->layout, row);
  return NULL;
}

static void read_records(struct pk_roc_json_file *file, struct pk_str key,
                         struct pk_json_walk *walk) {
  for (size_t i = 0; i < PK_COUNT(arrays); i++)
    if (pk_str_equal(key, pk_str_of(arrays[i].key))) {
      pk_roc_json_read_array(file, walk, read_record, &arrays[i]);
      return;
    }
  uint32_t kind = pk_strpool_intern(file->names, key);
  PK_JSON_WALK_ITEMS (walk) {
    if (!file->tally.unknown++)
      file->tally.unknown_kind = kind;
    pk_json_walk_skip(walk);
  }
}

void pk_rocprofv3_read(struct pk_roc_json_file *file, struct pk_json_walk *walk) {
  PK_JSON_WALK_ITEMS (walk) {
    struct pk_roc_json_process *process = pk_roc_json_process_of(file, 0);
    process->lookups = pk_rocprofv3_lookups_new();
    PK_JSON_WALK_MEMBERS (key, walk) {
      if (PK_JSON_IS(key, "buffer_records") || PK_JSON_IS(key, "callback_records")) {
        PK_JSON_WALK_MEMBERS (kind, walk)
          read_records(file, kind, walk);
      } else {
        pk_rocprofv3_read_lookups(file, process, key, walk);
      }
    }
    pk_roc_json_close_processes(file);
  }
}
