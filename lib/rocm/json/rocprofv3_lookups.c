#include "rocprofv3.h"

#include "profkit/rocm/trace/kernel_name.h"

#include <inttypes.h>

// A number to a text.
struct texts {
  struct pk_idmap keys;
  struct pk_id_vector ids;
};

struct registers {
  uint64_t vgprs, accum_vgprs, sgprs;
};

struct agent {
  uint64_t node, logical_node, type, compute_units, dies, waves_per_unit;
  uint32_t name, product;
};

struct pk_rocprofv3_lookups {
  struct texts kernels, kinds, operations, messages, regions, counters, devices;
  PK_VECTOR(struct registers) registers; // by id in `kernels`
  PK_VECTOR(struct agent) agents;
};

struct pk_rocprofv3_lookups *pk_rocprofv3_lookups_new(void) {
  return PK_NEW(struct pk_rocprofv3_lookups, 1);
}

void pk_rocprofv3_lookups_free(struct pk_rocprofv3_lookups *lookups) {
  if (!lookups)
    return;
  struct texts *all[] = {&lookups->kernels,  &lookups->kinds,   &lookups->operations,
                         &lookups->messages, &lookups->regions, &lookups->counters,
                         &lookups->devices};
  for (size_t i = 0; i < PK_COUNT(all); i++) {
    pk_idmap_cleanup(&all[i]->keys);
    pk_id_vector_cleanup(&all[i]->ids);
  }
  free(lookups->registers.data);
  free(lookups->agents.data);
  free(lookups);
}

static uint32_t set_text(struct texts *texts, uint64_t key, uint32_t text) {
  uint32_t id = pk_idmap_intern(&texts->keys, key);
  PK_GROW_TO(texts->ids, id);
  texts->ids.data[id] = text;
  return id;
}

static uint64_t find_text(const struct texts *texts, uint64_t key) {
  uint32_t id = pk_idmap_find(&texts->keys, key);
  return id == PK_NO_ID ? PK_ROC_NONE : texts->ids.data[id];
}

// Reading an entry again, with more of its text, only sets the same things again.
struct reading {
  struct pk_strpool *names;
  struct pk_roc_json_process *process;
  struct pk_rocprofv3_lookups *lookups;
  struct pk_buffer room;
  struct texts *texts; // that a list is for
  uint64_t key;        // of the entry, where its place gives that
};

static void reading_cleanup(struct reading *reading) { pk_buffer_cleanup(&reading->room); }

static uint32_t intern(struct reading *reading, struct pk_str text) {
  return pk_roc_json_intern(reading->names, text, &reading->room);
}

static struct pk_error *read_metadata(void *context, struct pk_json_cursor *cursor) {
  struct reading *reading = context;
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    if (PK_JSON_IS(key, "pid")) {
      reading->process->pid = pk_roc_json_number(cursor);
    } else if (PK_JSON_IS(key, "node")) {
      PK_JSON_FOR_EACH_MEMBER (fact, cursor) {
        struct pk_str value = pk_json_value(cursor);
        if (PK_JSON_IS(fact, "hostname") && value.size)
          reading->process->host = intern(reading, value);
      }
    } else {
      pk_json_value(cursor);
    }
  }
  return NULL;
}

static struct pk_error *read_agent(void *context, struct pk_json_cursor *cursor) {
  struct reading *reading = context;
  struct agent agent;
  memset(&agent, 0xff, sizeof agent); // nothing is known
  uint64_t handle = PK_ROC_NONE;
  PK_JSON_FOR_EACH_MEMBER (key, cursor)
    if (PK_JSON_IS(key, "id"))
      handle = pk_rocprofv3_handle(cursor);
    else if (PK_JSON_IS(key, "type"))
      agent.type = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "node_id"))
      agent.node = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "logical_node_id"))
      agent.logical_node = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "cu_count"))
      agent.compute_units = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "num_xcc"))
      agent.dies = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "max_waves_per_cu"))
      agent.waves_per_unit = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "name"))
      agent.name = intern(reading, pk_json_value(cursor));
    else if (PK_JSON_IS(key, "product_name"))
      agent.product = intern(reading, pk_json_value(cursor));
    else
      pk_json_value(cursor);
  if (agent.logical_node == PK_ROC_NONE)
    agent.logical_node = agent.node;
  if (cursor->fault || agent.logical_node == PK_ROC_NONE)
    return NULL;
  reading->room.size = 0;
  pk_put_format(&reading->room, "Agent %" PRIu64, agent.logical_node);
  set_text(&reading->lookups->devices, handle,
           pk_strpool_intern(reading->names, pk_buffer_str(&reading->room)));
  PK_PUSH(reading->lookups->agents, agent);
  return NULL;
}

static struct pk_error *read_symbol(void *context, struct pk_json_cursor *cursor) {
  struct reading *reading = context;
  struct registers registers = {PK_ROC_NONE, PK_ROC_NONE, PK_ROC_NONE};
  struct pk_str formatted = PK_STR(""), symbol = PK_STR("");
  uint64_t kernel = PK_ROC_NONE;
  PK_JSON_FOR_EACH_MEMBER (key, cursor)
    if (PK_JSON_IS(key, "kernel_id"))
      kernel = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "formatted_kernel_name"))
      formatted = pk_json_value(cursor);
    else if (PK_JSON_IS(key, "kernel_name"))
      symbol = pk_json_value(cursor);
    else if (PK_JSON_IS(key, "arch_vgpr_count"))
      registers.vgprs = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "accum_vgpr_count"))
      registers.accum_vgprs = pk_roc_json_number(cursor);
    else if (PK_JSON_IS(key, "sgpr_count"))
      registers.sgprs = pk_roc_json_number(cursor);
    else
      pk_json_value(cursor);
  struct pk_str name = formatted.size ? formatted : pk_roc_without_kd(symbol);
  if (cursor->fault || !name.size)
    return NULL;
  uint32_t id = set_text(&reading->lookups->kernels, kernel, intern(reading, name));
  PK_GROW_TO(reading->lookups->registers, id);
  reading->lookups->registers.data[id] = registers;
  return NULL;
}

// A kind and an operation are numbered by their places in the lists.
static struct pk_error *read_kind(void *context, struct pk_json_cursor *cursor) {
  struct reading *reading = context;
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    uint32_t operation = 0;
    if (PK_JSON_IS(key, "kind"))
      set_text(&reading->lookups->kinds, reading->key, intern(reading, pk_json_value(cursor)));
    else if (PK_JSON_IS(key, "operations"))
      PK_JSON_FOR_EACH_ITEM (cursor)
        set_text(&reading->lookups->operations, pk_pair((uint32_t)reading->key, operation++),
                 intern(reading, pk_json_value(cursor)));
    else
      pk_json_value(cursor);
  }
  return NULL;
}

// {"key": N, "value": TEXT} in a map, or {"id": N, "name": TEXT} for a counter.
static struct pk_error *read_pair(void *context, struct pk_json_cursor *cursor) {
  struct reading *reading = context;
  uint64_t number = PK_ROC_NONE;
  struct pk_str text = PK_STR("");
  PK_JSON_FOR_EACH_MEMBER (key, cursor)
    if (PK_JSON_IS(key, "key") || PK_JSON_IS(key, "id"))
      number = pk_rocprofv3_handle(cursor);
    else if (PK_JSON_IS(key, "value") || PK_JSON_IS(key, "name"))
      text = pk_json_value(cursor);
    else
      pk_json_value(cursor);
  if (!cursor->fault)
    set_text(reading->texts, number, intern(reading, text));
  return NULL;
}

static struct pk_error *read_text(void *context, struct pk_json_cursor *cursor) {
  struct reading *reading = context;
  set_text(reading->texts, reading->key, intern(reading, pk_json_value(cursor)));
  return NULL;
}

static void read_list(struct reading *reading, struct pk_json_walk *walk,
                      pk_json_value_reader *read) {
  reading->key = 0;
  PK_JSON_WALK_ITEMS (walk) {
    pk_json_walk_read(walk, read, reading);
    reading->key++;
  }
}

// A map is a list of pairs, or an object whose keys are numbers.
static void read_map(struct reading *reading, struct pk_json_walk *walk, struct texts *texts) {
  reading->texts = texts;
  if (pk_json_walk_peek(walk) == '[') {
    read_list(reading, walk, read_pair);
    return;
  }
  PK_JSON_WALK_MEMBERS (key, walk)
    if (pk_parse_u64(key, &reading->key))
      pk_json_walk_read(walk, read_text, reading);
    else
      pk_json_walk_skip(walk);
}

static void read_strings(struct reading *reading, struct pk_json_walk *walk) {
  PK_JSON_WALK_MEMBERS (key, walk) {
    if (PK_JSON_IS(key, "buffer_records")) {
      read_list(reading, walk, read_kind);
    } else if (PK_JSON_IS(key, "marker_api")) {
      read_map(reading, walk, &reading->lookups->messages);
    } else if (PK_JSON_IS(key, "correlation_id")) {
      PK_JSON_WALK_MEMBERS (sort, walk)
        if (PK_JSON_IS(sort, "external"))
          read_map(reading, walk, &reading->lookups->regions);
        else
          pk_json_walk_skip(walk);
    } else {
      pk_json_walk_skip(walk);
    }
  }
}

static struct pk_error *give_agents(const struct pk_roc_json_scan *scan) {
  const struct pk_roc_row_consumer *consumer = scan->consumer;
  uint64_t row[PK_ROLES + 1];
  memset(row, 0xff, sizeof row);
  PK_FOR_EACH (agent, scan->table->process->lookups->agents) {
    row[PK_ROLE_NAME] = agent->name;
    row[PK_ROLE_PRODUCT] = agent->product;
    row[PK_ROLE_COMPUTE_UNITS] = agent->compute_units;
    row[PK_ROLE_DIES] = agent->dies;
    row[PK_ROLE_WAVES_PER_UNIT] = agent->waves_per_unit;
    row[PK_ROLE_NODE] = agent->node;
    row[PK_ROLE_LOGICAL_NODE] = agent->logical_node;
    row[PK_ROLE_DEVICE_TYPE] =
        pk_strpool_intern(consumer->names, agent->type == 1 ? PK_STR("CPU") : PK_STR("GPU"));
    PK_TRY(consumer->take(consumer->context, row));
  }
  return NULL;
}

static const struct pk_roc_json_layout agents = {.content = PK_HOLDS_DEVICES, .read = give_agents};

void pk_rocprofv3_read_lookups(struct pk_roc_json_file *file, struct pk_roc_json_process *process,
                               struct pk_str key, struct pk_json_walk *walk) {
  PK_AUTO(reading) reading = {
      .names = file->names, .process = process, .lookups = process->lookups};
  if (PK_JSON_IS(key, "metadata")) {
    pk_json_walk_read(walk, read_metadata, &reading);
  } else if (PK_JSON_IS(key, "agents")) {
    read_list(&reading, walk, read_agent);
    pk_roc_json_table_of(process, &agents);
  } else if (PK_JSON_IS(key, "kernel_symbols")) {
    read_list(&reading, walk, read_symbol);
  } else if (PK_JSON_IS(key, "counters")) {
    read_map(&reading, walk, &process->lookups->counters);
  } else if (PK_JSON_IS(key, "strings")) {
    read_strings(&reading, walk);
  } else {
    pk_json_walk_skip(walk);
  }
}

// An id that the file does not explain, as when it is cut short, stands for itself.
static uint64_t text_or_id(const struct pk_roc_json_scan *scan, const struct texts *texts,
                           uint64_t key, const char *word, uint64_t id) {
  uint64_t text = find_text(texts, key);
  if (text != PK_ROC_NONE || id == PK_ROC_NONE)
    return text;
  PK_AUTO(pk_buffer) name = {0};
  pk_put_format(&name, "%s %" PRIu64, word, id);
  return pk_strpool_intern(scan->consumer->names, pk_buffer_str(&name));
}

// --kernel-rename names a kernel for the range that its external correlation id stands for.
static void name_dispatch(const struct pk_roc_json_scan *scan, uint64_t *row) {
  const struct pk_rocprofv3_lookups *lookups = scan->table->process->lookups;
  uint64_t kernel = row[PK_ROLE_NAME], external = row[PK_ROCPROFV3_EXTERNAL_ID];
  uint32_t id = pk_idmap_find(&lookups->kernels.keys, kernel);
  if (id != PK_NO_ID) {
    row[PK_ROLE_VGPRS] = lookups->registers.data[id].vgprs;
    row[PK_ROLE_ACCUM_VGPRS] = lookups->registers.data[id].accum_vgprs;
    row[PK_ROLE_SGPRS] = lookups->registers.data[id].sgprs;
  }
  row[PK_ROLE_NAME] = external ? find_text(&lookups->regions, external) : PK_ROC_NONE;
  if (row[PK_ROLE_NAME] == PK_ROC_NONE)
    row[PK_ROLE_NAME] = text_or_id(scan, &lookups->kernels, kernel, "kernel", kernel);
  row[PK_ROCPROFV3_EXTERNAL_ID] = PK_ROC_NONE;
  row[PK_ROLE_COUNTER] =
      text_or_id(scan, &lookups->counters, row[PK_ROLE_COUNTER], "counter", row[PK_ROLE_COUNTER]);
}

static void name_operation(const struct pk_roc_json_scan *scan, uint64_t *row) {
  const struct pk_rocprofv3_lookups *lookups = scan->table->process->lookups;
  const struct pk_roc_json_layout *layout = scan->table->layout;
  uint64_t kind = row[PK_ROLE_DOMAIN], operation = row[PK_ROLE_OPERATION];
  row[PK_ROLE_NAME] = row[PK_ROLE_OPERATION] =
      text_or_id(scan, &lookups->operations, pk_pair((uint32_t)kind, (uint32_t)operation),
                 "operation", operation);
  row[PK_ROLE_DOMAIN] = find_text(&lookups->kinds, kind);
  if (row[PK_ROLE_DOMAIN] == PK_ROC_NONE)
    row[PK_ROLE_DOMAIN] = pk_strpool_intern(
        scan->consumer->names, pk_str_of(pk_roc_kinds[__builtin_ctz(layout->kinds)].domain));
  uint64_t message = layout->kinds == PK_ROC_ONLY(PK_ROC_MARKER)
                         ? find_text(&lookups->messages, row[PK_ROLE_CORRELATION])
                         : PK_ROC_NONE;
  if (message != PK_ROC_NONE)
    row[PK_ROLE_NAME] = message;
}

static struct pk_error *give_row(void *context, const uint64_t *stored) {
  const struct pk_roc_json_scan *scan = context;
  const struct texts *devices = &scan->table->process->lookups->devices;
  uint64_t row[PK_ROLES + 1];
  memcpy(row, stored, sizeof row);
  // The handle of a free is 0.
  for (size_t role = PK_ROLE_DEVICE; role <= PK_ROLE_SOURCE_DEVICE; role++)
    row[role] = text_or_id(scan, devices, row[role], "handle", row[role] ? row[role] : PK_ROC_NONE);
  (scan->table->layout->stored & PK_ROLE_BIT(PK_ROLE_NAME) ? name_dispatch : name_operation)(scan,
                                                                                             row);
  return scan->consumer->take(scan->consumer->context, row);
}

struct pk_error *pk_rocprofv3_read_rows(const struct pk_roc_json_scan *scan) {
  struct pk_roc_json_scan asked = *scan, stored = *scan;
  stored.consumer = &(struct pk_roc_row_consumer){.take = give_row, .context = &asked};
  return pk_roc_json_read_rows(&stored);
}
