#include "profkit/support/io/sorter.h"

#include "profkit/support/base/sort.h"
#include "profkit/support/io/pipeline.h"
#include "profkit/support/io/reader.h"

enum {
  RUN_BYTES = 12 << 20,
  MERGE_BYTES = 16 << 20, // shared by the windows of all runs
  MIN_WINDOW = 1 << 10,
  MAX_WINDOW = 1 << 16,
  BATCH_BYTES = 1 << 17,
  HEADER_SIZE = 12, // before each item: u64 key, u32 size
};

struct pk_sorter {
  struct pk_buffer items;
  PK_VECTOR(struct pk_keyed) order; // key, offset in `items`
  struct pk_spool *spool;
  PK_VECTOR(uint64_t) run_ends;

  struct pk_input *runs; // takes over the spool when merging begins
  struct pk_reader *readers;
  struct pk_keyed *heap; // next key, run
  size_t heap_size;
  bool top_was_taken;
};

struct pk_sorter *pk_sorter_new(void) {
  struct pk_sorter *sorter = PK_NEW(struct pk_sorter, 1);
  sorter->spool = pk_spool_new();
  return sorter;
}

static void release_unsorted(struct pk_sorter *sorter) {
  free(sorter->items.data);
  free(sorter->order.data);
  sorter->items.data = NULL;
  sorter->order.data = NULL;
}

void pk_sorter_free(struct pk_sorter *sorter) {
  if (!sorter)
    return;
  release_unsorted(sorter);
  for (size_t run = 0; sorter->readers && run < sorter->run_ends.size; run++)
    pk_reader_cleanup(&sorter->readers[run]);
  free(sorter->readers);
  free(sorter->heap);
  free(sorter->run_ends.data);
  pk_spool_free(sorter->spool);
  pk_input_close(sorter->runs);
  free(sorter);
}

// Sorts by insertion, up to the first item that is far from its place. Returns how many it sorted.
static size_t sort_while_near(struct pk_keyed *items, size_t count) {
  enum { NEAR = 48 };
  for (size_t next = 1; next < count; next++) {
    struct pk_keyed item = items[next];
    if (items[next - 1].key <= item.key)
      continue;
    if (next > NEAR && items[next - NEAR].key > item.key)
      return next;
    size_t at = next;
    for (; at && items[at - 1].key > item.key; at--)
      items[at] = items[at - 1];
    items[at] = item;
  }
  return count;
}

static struct pk_error *write_run(struct pk_sorter *sorter, const struct pk_keyed *order,
                                  size_t count) {
  // Items that are neighbours already go in one piece.
  enum { PIECE_LIMIT = 1 << 16 };
  for (size_t i = 0; i < count;) {
    uint64_t begin = order[i].value, end = begin;
    for (; i < count && order[i].value == end && end - begin < PIECE_LIMIT; i++)
      end += HEADER_SIZE + pk_le32(sorter->items.data + end + 8);
    PK_TRY(
        pk_spool_append(sorter->spool, (struct pk_str){sorter->items.data + begin, end - begin}));
  }
  PK_PUSH(sorter->run_ends, pk_spool_size(sorter->spool));
  return NULL;
}

// The events of a file or thread are nearly in order, so a few long stretches become runs as they
// are.
static struct pk_error *write_runs(struct pk_sorter *sorter) {
  enum { STRETCH_LIMIT = 8, SHORT_STRETCH = 4096 };
  struct pk_keyed *rest = sorter->order.data;
  size_t left = sorter->order.size;
  for (size_t stretches = 0; left; stretches++) {
    size_t count = sort_while_near(rest, left);
    if (count < left && (count < SHORT_STRETCH || stretches == STRETCH_LIMIT)) {
      pk_sort_keyed(rest, left);
      count = left;
    }
    PK_TRY(write_run(sorter, rest, count));
    rest += count;
    left -= count;
  }
  sorter->items.size = sorter->order.size = 0;
  return NULL;
}

struct pk_error *pk_sorter_add(struct pk_sorter *sorter, uint64_t key, struct pk_str item) {
  PK_PUSH(sorter->order, (struct pk_keyed){key, sorter->items.size});
  char *room = pk_buffer_reserve(&sorter->items, HEADER_SIZE + item.size);
  sorter->items.size += HEADER_SIZE + item.size;
  pk_store_le64(room, key);
  pk_store_le32(room + 8, (uint32_t)item.size);
  pk_copy(room + HEADER_SIZE, item);
  return sorter->items.size >= RUN_BYTES ? write_runs(sorter) : NULL;
}

static struct pk_error *start_merging(struct pk_sorter *sorter) {
  PK_TRY(write_runs(sorter));
  release_unsorted(sorter);
  sorter->runs = pk_input_from_spool("sorted runs", sorter->spool);
  sorter->spool = NULL;

  size_t count = sorter->run_ends.size;
  size_t window = PK_MAX(MIN_WINDOW, PK_MIN(MAX_WINDOW, MERGE_BYTES / (count + 1)));
  sorter->readers = PK_NEW(struct pk_reader, count);
  sorter->heap = PK_NEW(struct pk_keyed, count);
  for (size_t run = 0; run < count; run++) {
    struct pk_reader *reader = &sorter->readers[run];
    pk_reader_start(reader, sorter->runs, run ? sorter->run_ends.data[run - 1] : 0,
                    sorter->run_ends.data[run], window);
    PK_TRY(pk_reader_need(reader, HEADER_SIZE));
    pk_heap_push(sorter->heap, sorter->heap_size++, (struct pk_keyed){pk_le64(reader->at), run});
  }
  return NULL;
}

static inline struct pk_error *advance_top_run(struct pk_sorter *sorter) {
  size_t run = sorter->heap[0].value;
  struct pk_reader *reader = &sorter->readers[run];
  PK_TRY(pk_reader_need(reader, HEADER_SIZE));
  if (pk_reader_available(reader))
    pk_heap_replace_top(sorter->heap, sorter->heap_size,
                        (struct pk_keyed){pk_le64(reader->at), run});
  else
    pk_heap_pop(sorter->heap, &sorter->heap_size);
  return NULL;
}

struct pk_error *pk_sorter_next(struct pk_sorter *sorter, uint64_t *key, struct pk_str *item) {
  if (!sorter->runs)
    PK_TRY(start_merging(sorter));
  if (sorter->top_was_taken)
    PK_TRY(advance_top_run(sorter));
  sorter->top_was_taken = sorter->heap_size > 0;
  *item = (struct pk_str){0};
  if (!sorter->heap_size)
    return NULL;
  struct pk_reader *reader = &sorter->readers[sorter->heap[0].value];
  *key = sorter->heap[0].key;
  size_t size = pk_le32(reader->at + 8);
  PK_TRY(pk_reader_need(reader, HEADER_SIZE + size));
  *item = (struct pk_str){reader->at + HEADER_SIZE, size};
  reader->at += HEADER_SIZE + size;
  return NULL;
}

struct draining {
  struct pk_sorter *sorter;
  pk_sorter_visitor *visit;
  void *context;
};

// A batch has its items as a run has them, each after its header.
static struct pk_error *merge_batch(void *context, struct pk_job *job) {
  const struct draining *draining = context;
  struct pk_buffer *batch = job->scratch;
  for (batch->size = 0; batch->size < BATCH_BYTES;) {
    uint64_t key;
    struct pk_str item;
    PK_TRY(pk_sorter_next(draining->sorter, &key, &item));
    job->last = !item.data;
    if (job->last)
      break;
    pk_put_bytes(batch, item.data - HEADER_SIZE, HEADER_SIZE + item.size);
  }
  return NULL;
}

static struct pk_error *visit_batch(void *context, struct pk_job *job) {
  const struct draining draining = *(const struct draining *)context;
  const struct pk_buffer batch = *(const struct pk_buffer *)job->scratch;
  for (size_t at = 0; at < batch.size;) {
    struct pk_str item = {batch.data + at + HEADER_SIZE, pk_le32(batch.data + at + 8)};
    PK_TRY(draining.visit(draining.context, pk_le64(batch.data + at), item));
    at += HEADER_SIZE + item.size;
  }
  return NULL;
}

static void release_batch(void *batch) { pk_buffer_cleanup(batch); }

struct pk_error *pk_sorter_drain(struct pk_sorter *sorter, unsigned threads,
                                 pk_sorter_visitor *visit, void *context) {
  PK_TRY(start_merging(sorter));
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{merge_batch, PK_IN_ORDER}, {visit_batch, PK_IN_ORDER}},
      .context = &(struct draining){sorter, visit, context},
      .job_count = SIZE_MAX,
      .scratch_size = sizeof(struct pk_buffer),
      .release_scratch = release_batch,
      .threads = threads,
      .useful_threads = sorter->runs->size > BATCH_BYTES ? 2 : 1,
  });
}
