// Completes kernels and copies from their calls, which have the thread, often the sizes, and by
// their name the unit of the grid. Work is taken some blocks at a time, and only those blocks of
// calls are read whose correlation ids meet its own. Memory: a launch for each of LAUNCH_LIMIT ids.
#include "pytorch.h"

enum { LAUNCH_LIMIT = 1 << 17 };

struct launch {
  uint64_t thread, bytes, lds_bytes, sizes[6];
  bool counts_work_items;
};

struct join {
  const struct pk_roc_json_scan *scan;
  struct pk_idmap correlations;
  PK_VECTOR(struct launch) launches; // by id in `correlations`
};

static void join_cleanup(struct join *join) {
  pk_idmap_cleanup(&join->correlations);
  free(join->launches.data);
}

static const struct launch no_launch = {
    .thread = PK_ROC_NONE,
    .bytes = PK_ROC_NONE,
    .lds_bytes = PK_ROC_NONE,
    .sizes = {PK_ROC_NONE, PK_ROC_NONE, PK_ROC_NONE, PK_ROC_NONE, PK_ROC_NONE, PK_ROC_NONE}};

static uint64_t either(uint64_t first, uint64_t second) {
  return first == PK_ROC_NONE ? second : first;
}

static struct pk_error *note_work(void *context, const uint64_t *row) {
  struct join *join = context;
  if (pk_idmap_intern(&join->correlations, row[PK_ROLE_CORRELATION]) == join->launches.size)
    PK_PUSH(join->launches, no_launch);
  return NULL;
}

// Two calls can have one id, and each a part of the facts.
static struct pk_error *note_launch(void *context, const uint64_t *row) {
  struct join *join = context;
  uint32_t id = pk_idmap_find(&join->correlations, row[PK_ROLE_CORRELATION]);
  if (id == PK_NO_ID)
    return NULL;
  struct launch *launch = &join->launches.data[id];
  launch->thread = either(launch->thread, row[PK_ROLE_THREAD]);
  launch->bytes = either(launch->bytes, row[PK_ROLE_BYTES]);
  launch->lds_bytes = either(launch->lds_bytes, row[PK_ROLE_LDS_BYTES]);
  launch->counts_work_items |= row[PK_PYTORCH_COUNTS_WORK_ITEMS] != 0;
  if (launch->sizes[0] == PK_ROC_NONE)
    memcpy(launch->sizes, &row[PK_ROLE_GRID_X], sizeof launch->sizes);
  return NULL;
}

static void complete_kernel(uint64_t *row, const struct launch *launch, bool is_swapped) {
  uint64_t *grid = &row[PK_ROLE_GRID_X], *workgroup = &row[PK_ROLE_WORKGROUP_X];
  if (grid[0] == PK_ROC_NONE)
    memcpy(grid, launch->sizes, sizeof launch->sizes);
  row[PK_ROLE_LDS_BYTES] = either(row[PK_ROLE_LDS_BYTES], launch->lds_bytes);
  for (size_t axis = 0; axis < 3; axis++) {
    uint64_t written = grid[axis];
    bool overflow;
    if (is_swapped) {
      grid[axis] = workgroup[axis];
      workgroup[axis] = written;
    } else if (!launch->counts_work_items) {
      // An unknown size, being the largest number, gives an unknown product.
      grid[axis] = pk_multiply_saturating(written, workgroup[axis], &overflow);
    }
  }
}

static struct pk_error *give_work(void *context, const uint64_t *stored) {
  const struct join *join = context;
  const struct pk_roc_json_table *table = join->scan->table;
  const struct launch *launch =
      &join->launches.data[pk_idmap_find(&join->correlations, stored[PK_ROLE_CORRELATION])];
  uint64_t row[PK_ROLES + 1];
  memcpy(row, stored, sizeof row);
  row[PK_ROLE_THREAD] = launch->thread;
  if (table->layout->content == PK_HOLDS_COPIES)
    row[PK_ROLE_BYTES] = either(row[PK_ROLE_BYTES], launch->bytes);
  else
    complete_kernel(row, launch, table->process->has_swapped_sizes);
  return join->scan->consumer->take(join->scan->consumer->context, row);
}

static struct pk_error *read_blocks(struct join *join, const struct pk_roc_json_table *table,
                                    size_t first, size_t end,
                                    struct pk_error *(*take)(void *, const uint64_t *)) {
  struct pk_roc_row_consumer consumer = {.take = take, .context = join};
  return pk_roc_json_read_rows(
      &(struct pk_roc_json_scan){table, join->scan->spool, first, end, &consumer});
}

static struct pk_error *find_launches(struct join *join, struct pk_roc_extent wanted) {
  PK_FOR_EACH (table, join->scan->table->process->tables)
    for (size_t i = 0; (*table)->layout == &pk_pytorch_launches && i < (*table)->blocks.size; i++)
      if (!pk_roc_distance((*table)->blocks.data[i].correlations, wanted))
        PK_TRY(read_blocks(join, *table, i, i + 1, note_launch));
  return NULL;
}

struct pk_error *pk_pytorch_read_work(const struct pk_roc_json_scan *scan) {
  // Whoever does not ask for these finds a kernel's thread through its call.
  if (!(scan->consumer->roles & (PK_ROLE_BIT(PK_ROLE_GRID_X) | PK_ROLE_BIT(PK_ROLE_BYTES))))
    return pk_roc_json_read_rows(scan);
  const struct pk_roc_json_table *table = scan->table;
  for (size_t first = scan->first_block, end = first; first < scan->end_block; first = end) {
    PK_AUTO(join) join = {.scan = scan};
    struct pk_roc_extent wanted = PK_ROC_NO_EXTENT;
    for (; end < scan->end_block && join.launches.size < LAUNCH_LIMIT; end++) {
      PK_TRY(read_blocks(&join, table, end, end + 1, note_work));
      pk_roc_extend(&wanted, table->blocks.data[end].correlations);
    }
    PK_TRY(find_launches(&join, wanted));
    PK_TRY(read_blocks(&join, table, first, end, give_work));
  }
  return NULL;
}
