// A packed row has a varint for each stored role, in their order. That is the slot plus one, so
// that PK_ROC_NONE takes a byte; but a start is given by its distance from the one before in the
// block, in zigzag form, and an end by its distance from the start.
#include "tables.h"

#include "../input/hash.h"
#include "profkit/support/codec/uleb.h"

enum { PROCESS_LIMIT = 20000 };

struct pk_roc_json_rows {
  const struct pk_roc_json_layout *layout;
  uint32_t owner;
  uint64_t pid, roles, last_start;
  struct pk_roc_extent times, correlations, pids;
  struct pk_buffer bytes;
};

struct pk_roc_json_process *pk_roc_json_process_of(struct pk_roc_json_file *file, uint64_t owner) {
  size_t index = file->first_owned + pk_idmap_intern(&file->owners, owner);
  if (index == file->processes.size) {
    PK_PUSH(file->processes, PK_NEW(struct pk_roc_json_process, 1));
    *PK_LAST(file->processes) = (struct pk_roc_json_process){.pid = PK_ROC_NONE,
                                                             .rank = PK_ROC_NONE,
                                                             .world_size = PK_ROC_NONE,
                                                             .host = PK_NO_ID,
                                                             .product = PK_NO_ID,
                                                             .times = PK_ROC_NO_EXTENT,
                                                             .correlations = PK_ROC_NO_EXTENT};
  }
  return file->processes.data[index];
}

void pk_roc_json_close_processes(struct pk_roc_json_file *file) {
  pk_roc_json_forget_keys(&file->owners);
  file->first_owned = file->processes.size;
}

static struct pk_roc_json_rows *find_rows(struct pk_roc_json_batch *batch, uint32_t owner,
                                          const struct pk_roc_json_layout *layout) {
  size_t known = batch->keys.keys.size;
  uint32_t id = pk_idmap_intern(&batch->keys, pk_roc_hash(owner) ^ (uintptr_t)layout);
  if (PK_UNLIKELY(id == known)) {
    PK_GROW_TO(batch->rows, id);
    struct pk_buffer bytes = batch->rows.data[id].bytes;
    bytes.size = 0;
    batch->rows.data[id] = (struct pk_roc_json_rows){.layout = layout,
                                                     .owner = owner,
                                                     .pid = PK_ROC_NONE,
                                                     .times = PK_ROC_NO_EXTENT,
                                                     .correlations = PK_ROC_NO_EXTENT,
                                                     .pids = PK_ROC_NO_EXTENT,
                                                     .bytes = bytes};
  }
  return &batch->rows.data[id];
}

static void note_in(struct pk_roc_extent *extent, uint64_t value) {
  if (value != PK_ROC_NONE)
    pk_roc_extend(extent, (struct pk_roc_extent){value, value});
}

void pk_roc_json_add_row(struct pk_roc_json_batch *batch, uint32_t owner,
                         const struct pk_roc_json_layout *layout, const uint64_t *row) {
  struct pk_roc_json_rows *rows = find_rows(batch, owner, layout);
  char *out = pk_buffer_reserve(&rows->bytes, (size_t)PK_ROLES * PK_ULEB_ROOM);
  uint64_t present = 0;
  for (uint64_t roles = layout->stored; roles; roles &= roles - 1) {
    int role = __builtin_ctzll(roles);
    uint64_t number = row[role] + 1;
    present |= (uint64_t)(number != 0) << role;
    if (role == PK_ROLE_START) {
      uint64_t step = row[role] - rows->last_start;
      number = step << 1 ^ (0 - (step >> 63));
      rows->last_start = row[role];
      note_in(&rows->times, row[role]);
    } else if (role == PK_ROLE_END) {
      number = row[role] - rows->last_start;
      note_in(&rows->times, row[role]);
    } else if (role == PK_ROLE_CORRELATION) {
      note_in(&rows->correlations, row[role]);
    }
    out = pk_format_uleb(out, number);
  }
  pk_buffer_commit(&rows->bytes, out);
  rows->roles |= present;
  note_in(&rows->pids, row[PK_ROLE_PID] ? row[PK_ROLE_PID] : PK_ROC_NONE);
  if (rows->pid == PK_ROC_NONE)
    rows->pid = row[PK_ROLE_PID];
}

struct array {
  struct pk_roc_json_file *file;
  const void *context;
};

static void begin_batch(void *context, void *memory) {
  const struct array *array = context;
  struct pk_roc_json_batch *batch = memory;
  batch->names = array->file->names;
  batch->context = array->context;
  batch->tally = (struct pk_roc_json_tally){0};
  pk_roc_json_forget_keys(&batch->keys);
}

static void release_batch(void *memory) {
  struct pk_roc_json_batch *batch = memory;
  PK_FOR_EACH (rows, batch->rows)
    pk_buffer_cleanup(&rows->bytes);
  free(batch->rows.data);
  free(batch->sums.data);
  pk_idmap_cleanup(&batch->counters);
  pk_idmap_cleanup(&batch->keys);
  pk_buffer_cleanup(&batch->room);
}

struct pk_roc_json_table *pk_roc_json_table_of(struct pk_roc_json_process *process,
                                               const struct pk_roc_json_layout *layout) {
  PK_FOR_EACH (table, process->tables)
    if ((*table)->layout == layout)
      return *table;
  struct pk_roc_json_table *table = PK_NEW(struct pk_roc_json_table, 1);
  *table =
      (struct pk_roc_json_table){.layout = layout, .process = process, .pids = PK_ROC_NO_EXTENT};
  return PK_PUSH(process->tables, table);
}

static struct pk_error *commit_batch(void *context, void *memory) {
  struct pk_roc_json_file *file = ((struct array *)context)->file;
  const struct pk_roc_json_batch *batch = memory;
  for (size_t i = 0; i < batch->keys.keys.size; i++) {
    const struct pk_roc_json_rows *rows = &batch->rows.data[i];
    struct pk_roc_json_process *process = pk_roc_json_process_of(file, rows->owner);
    struct pk_roc_json_table *table = pk_roc_json_table_of(process, rows->layout);
    PK_PUSH(table->blocks, (struct pk_roc_json_block){pk_spool_size(file->spool), rows->bytes.size,
                                                      rows->correlations});
    table->roles |= rows->roles;
    pk_roc_extend(&table->pids, rows->pids);
    pk_roc_extend(&process->times, rows->times);
    pk_roc_extend(&process->correlations, rows->correlations);
    if (process->pid == PK_ROC_NONE)
      process->pid = rows->pid;
    PK_TRY(pk_spool_append(file->spool, pk_buffer_str(&rows->bytes)));
  }
  if (!file->tally.unknown)
    file->tally.unknown_kind = batch->tally.unknown_kind;
  file->tally.unknown += batch->tally.unknown;
  file->tally.backward += batch->tally.backward;
  file->tally.has_unswapped_sizes |= batch->tally.has_unswapped_sizes;
  if (file->processes.size > PROCESS_LIMIT)
    return pk_error_new("%s: the file has more than %d processes", file->path, PROCESS_LIMIT);
  return NULL;
}

void pk_roc_json_read_array(struct pk_roc_json_file *file, struct pk_json_walk *walk,
                            pk_json_value_reader *read, const void *context) {
  pk_json_walk_batches(walk,
                       &(struct pk_json_batches){.context = &(struct array){file, context},
                                                 .batch_size = sizeof(struct pk_roc_json_batch),
                                                 .begin = begin_batch,
                                                 .read = read,
                                                 .commit = commit_batch,
                                                 .release = release_batch,
                                                 .threads = file->threads});
}

// The bytes are our own, so they need no check.
static inline uint64_t take_number(const unsigned char **at) {
  uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    unsigned byte = *(*at)++;
    number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return number;
  }
}

static struct pk_error *read_block(const struct pk_roc_json_scan *scan, struct pk_str bytes,
                                   uint64_t *row) {
  const struct pk_roc_row_consumer *consumer = scan->consumer;
  uint64_t stored = scan->table->layout->stored, start = scan->table->process->time_base;
  const unsigned char *at = (const unsigned char *)bytes.data, *end = at + bytes.size;
  while (at < end) {
    for (uint64_t roles = stored; roles; roles &= roles - 1) {
      int role = __builtin_ctzll(roles);
      uint64_t number = take_number(&at);
      if (role == PK_ROLE_START)
        row[role] = start += number >> 1 ^ (0 - (number & 1));
      else
        row[role] = role == PK_ROLE_END ? start + number : number - 1;
    }
    PK_TRY(consumer->take(consumer->context, row));
  }
  return NULL;
}

struct pk_error *pk_roc_json_read_rows(const struct pk_roc_json_scan *scan) {
  PK_AUTO(pk_buffer) bytes = {0};
  uint64_t row[PK_ROLES + 1];
  memset(row, 0xff, sizeof row);
  row[PK_ROLE_PID] = scan->table->process->pid;
  for (size_t i = scan->first_block; i < scan->end_block; i++) {
    const struct pk_roc_json_block *block = &scan->table->blocks.data[i];
    char *data = pk_buffer_reserve(&bytes, block->size);
    PK_TRY(pk_spool_read(scan->spool, block->offset, data, block->size));
    PK_TRY(read_block(scan, (struct pk_str){data, block->size}, row));
  }
  return NULL;
}
