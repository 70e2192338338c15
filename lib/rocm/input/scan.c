// Threads scan chunks of the file on the guess that a chunk's first line starts a row. The guess is
// checked in file order, and the rare chunk that began inside a name is scanned again.
#include "scan.h"

#include "plain_rows.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/remap.h"
#include "profkit/support/io/pipeline.h"
#include "profkit/support/io/reader.h"
#include "row.h"
#include "values.h"

enum {
  CHUNK_SIZE = 1 << 20,
  WINDOW_SIZE = 1 << 17,
  SAMPLE_SIZE = 1 << 14,
  SPOT_SIZE = 1 << 12,
  USEFUL_THREADS = 12,
};

struct scan {
  struct pk_input *input;
  const struct pk_roc_row_consumer *consumer;
  struct pk_roc_row_format format;
  struct pk_remap texts; // by cell, so that each is decoded once
  uint64_t first_row, end;
  uint64_t next_row; // the offset up to which rows have been handed over
  struct pk_progress progress;
};

struct chunk {
  struct pk_reader reader;
  struct pk_csv_cells cells;
  struct pk_roc_plain_rows rows; // and the others
  uint64_t first_row, limit;     // rows that start in this range belong to the chunk
  struct pk_error *row_error;    // about the row at which the reader stands
  bool is_cut_short, has_header;
};

static struct scan start_scan(struct pk_input *input, const struct pk_roc_layout *layout,
                              const struct pk_roc_row_consumer *consumer) {
  return (struct scan){
      .input = input,
      .consumer = consumer,
      .format = {layout, pk_roc_plan(&layout->header, &layout->schema, consumer),
                 pk_choose_line_splitter(), pk_strpool_new()},
      .first_row = layout->segment.begin + layout->rows_offset,
      .end = layout->segment.end,
      .next_row = layout->segment.begin + layout->rows_offset,
      .progress = pk_progress_start("reading", layout->segment.end - layout->segment.begin),
  };
}

static void scan_cleanup(struct scan *scan) {
  pk_roc_plan_cleanup(&scan->format.plan);
  pk_strpool_free(scan->format.text_cells);
  pk_remap_cleanup(&scan->texts);
  pk_progress_cleanup(&scan->progress);
}

static void chunk_cleanup(struct chunk *chunk) {
  pk_reader_cleanup(&chunk->reader);
  pk_csv_cells_cleanup(&chunk->cells);
  pk_roc_plain_rows_cleanup(&chunk->rows);
  pk_error_free(chunk->row_error);
}

static void release_chunk(void *chunk) { chunk_cleanup(chunk); }

static struct pk_error *scan_odd_row(const struct scan *scan, struct chunk *chunk) {
  struct pk_reader *reader = &chunk->reader;
  struct pk_str lines;
  if (pk_reader_available(reader) < PK_ROC_MULTILINE_LIMIT)
    PK_TRY(pk_reader_refill(reader, PK_ROC_MULTILINE_LIMIT * 3 / 2));
  PK_TRY(pk_reader_peek_lines(reader, &lines));
  if (reader->end_offset == reader->limit)
    lines.size = pk_reader_available(reader);

  struct pk_roc_row row;
  chunk->row_error = pk_roc_row_parse(scan->format.layout, lines, &chunk->cells, &row);
  PK_RESERVE(chunk->rows.values, scan->format.plan.fields.size);
  if (!chunk->row_error && !row.is_blank)
    chunk->row_error = pk_roc_read_values(scan->format.layout, &scan->format.plan, &chunk->cells,
                                          scan->format.text_cells,
                                          chunk->rows.values.data + chunk->rows.values.size);
  if (chunk->row_error) {
    chunk->is_cut_short =
        row.size == pk_reader_remaining(reader) && lines.data[row.size - 1] != scan->input->newline;
    return NULL;
  }
  chunk->has_header |= row.is_blank && pk_roc_layout_is_header(scan->format.layout, &chunk->cells);
  chunk->rows.values.size += row.is_blank ? 0 : scan->format.plan.fields.size;
  reader->at += row.size;
  return NULL;
}

static struct pk_error *scan_rows(const struct scan *scan, struct chunk *chunk) {
  struct pk_reader *reader = &chunk->reader;

  pk_error_free(chunk->row_error);
  chunk->row_error = NULL;
  chunk->rows.values.size = 0;
  chunk->first_row = pk_reader_offset(reader);
  while (pk_reader_offset(reader) < chunk->limit && !chunk->row_error) {
    struct pk_str lines;
    PK_TRY(pk_reader_peek_lines(reader, &lines));
    const char *stop = lines.data + PK_MIN(lines.size, chunk->limit - pk_reader_offset(reader));
    if (lines.data[lines.size - 1] == scan->input->newline)
      reader->at = pk_roc_read_plain_rows(&scan->format, lines.data, stop, &chunk->rows);
    if (reader->at < stop)
      PK_TRY(scan_odd_row(scan, chunk));
  }
  return NULL;
}

static struct pk_error *scan_from_line_after(const struct scan *scan, struct chunk *chunk,
                                             uint64_t offset, size_t window) {
  struct pk_reader *reader = &chunk->reader;
  pk_reader_start(reader, scan->input, offset, scan->end, window);
  for (const char *newline = NULL; !newline && pk_reader_offset(reader) < chunk->limit;) {
    PK_TRY(pk_reader_need(reader, 1));
    newline = memchr(reader->at, scan->input->newline, pk_reader_available(reader));
    reader->at = newline ? newline + 1 : reader->end;
  }
  return scan_rows(scan, chunk);
}

static struct pk_error *scan_on_a_guess(void *context, struct pk_job *job) {
  const struct scan *scan = context;
  struct chunk *chunk = job->scratch;
  uint64_t begin = scan->first_row + job->index * CHUNK_SIZE;
  chunk->limit = PK_MIN(begin + CHUNK_SIZE, scan->end);
  // The odd window size leaves room for the row that crosses the limit.
  return scan_from_line_after(scan, chunk, begin - 1, WINDOW_SIZE + 1024);
}

static inline uint32_t decode_text(struct scan *scan, uint32_t cell) {
  uint32_t id = pk_remap_get(&scan->texts, cell);
  if (PK_UNLIKELY(id == PK_NO_ID)) {
    PK_AUTO(pk_buffer) text = {0};
    pk_csv_put_text(&text, pk_strpool_get(scan->format.text_cells, cell), scan->input->newline);
    id = pk_remap_set(&scan->texts, cell,
                      pk_strpool_intern(scan->consumer->names, pk_buffer_str(&text)));
  }
  return id;
}

static struct pk_error *give_rows(struct scan *scan, struct chunk *chunk) {
  const struct pk_roc_plan plan = scan->format.plan;
  const struct pk_roc_row_consumer consumer = *scan->consumer;
  const struct pk_u64_vector values = chunk->rows.values;
  for (size_t i = 0; i < plan.fields.size; i++)
    if (plan.fields.data[i].type == PK_TYPE_TEXT)
      for (size_t at = i; at < values.size; at += plan.fields.size)
        values.data[at] = decode_text(scan, (uint32_t)values.data[at]);
  for (size_t at = 0; at < values.size; at += plan.fields.size) {
#pragma GCC unroll 8
    for (size_t i = 0; i < plan.fields.size; i++)
      plan.row.data[plan.fields.data[i].slot] = values.data[at + i];
    PK_TRY(consumer.take(consumer.context, plan.row.data));
  }
  return NULL;
}

static struct pk_error *report_row_error(struct scan *scan, struct chunk *chunk) {
  struct pk_error *error = chunk->row_error;
  chunk->row_error = NULL;
  uint64_t offset = scan->next_row;
  scan->next_row = scan->end;
  if (!chunk->is_cut_short)
    return pk_input_on_line(scan->input, offset, error);
  error = pk_input_on_line(scan->input, offset, pk_error_within(error, "last row is cut short"));
  return pk_input_cut_short(scan->input, scan->end - offset, error);
}

static struct pk_error *hand_over(void *context, struct pk_job *job) {
  struct scan *scan = context;
  struct chunk *chunk = job->scratch;
  if (chunk->first_row != scan->next_row) {
    pk_reader_start(&chunk->reader, scan->input, scan->next_row, scan->end, WINDOW_SIZE);
    PK_TRY(scan_rows(scan, chunk));
  }
  PK_TRY(give_rows(scan, chunk));
  pk_progress_advance(&scan->progress, pk_reader_offset(&chunk->reader) - scan->next_row);
  scan->next_row = pk_reader_offset(&chunk->reader);
  return chunk->row_error ? report_row_error(scan, chunk) : NULL;
}

struct pk_error *pk_roc_scan_rows(struct pk_input *input, const struct pk_roc_layout *layout,
                                  unsigned threads, const struct pk_roc_row_consumer *consumer) {
  PK_AUTO(scan) scan = start_scan(input, layout, consumer);
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{scan_on_a_guess, PK_IN_PARALLEL}, {hand_over, PK_IN_ORDER}},
      .context = &scan,
      .job_count = (scan.end - scan.next_row + CHUNK_SIZE - 1) / CHUNK_SIZE,
      .scratch_size = sizeof(struct chunk),
      .release_scratch = release_chunk,
      .threads = threads,
      .useful_threads = USEFUL_THREADS,
  });
}

// Gives the rows that start in the `size` bytes from `begin`, up to a faulty one.
static struct pk_error *sample_from(struct scan *scan, struct chunk *chunk, uint64_t begin,
                                    size_t size) {
  chunk->limit = PK_MIN(begin + size, scan->end);
  PK_TRY(scan_from_line_after(scan, chunk, begin - 1, size * 2));
  return give_rows(scan, chunk);
}

struct pk_error *pk_roc_sample_rows(struct pk_input *input, const struct pk_roc_layout *layout,
                                    const struct pk_roc_row_consumer *consumer, bool *is_whole) {
  PK_AUTO(scan) scan = start_scan(input, layout, consumer);
  PK_AUTO(chunk) chunk = {0};
  PK_TRY(sample_from(&scan, &chunk, scan.next_row, SAMPLE_SIZE));
  uint64_t reached = pk_reader_offset(&chunk.reader);
  *is_whole = reached == scan.end;
  if (*is_whole || chunk.row_error)
    return NULL;
  return sample_from(&scan, &chunk, scan.end - PK_MIN(SAMPLE_SIZE, scan.end - reached),
                     SAMPLE_SIZE);
}

struct pk_error *pk_roc_spot_check_rows(struct pk_input *input, const struct pk_roc_layout *layout,
                                        const struct pk_roc_row_consumer *consumer, uint64_t *spot,
                                        bool *has_fault) {
  PK_AUTO(scan) scan = start_scan(input, layout, consumer);
  PK_AUTO(chunk) chunk = {0};
  uint64_t last = scan.end - PK_MIN(SPOT_SIZE, scan.end - scan.first_row);
  for (uint64_t offset = 0;; offset += offset / 2 + SAMPLE_SIZE) {
    *spot = PK_MIN(scan.first_row + offset, last);
    PK_TRY(sample_from(&scan, &chunk, *spot, SPOT_SIZE));
    *has_fault = chunk.row_error || chunk.has_header;
    if (*has_fault || *spot == last)
      return NULL;
  }
}
