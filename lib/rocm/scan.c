// Threads scan chunks of the file on the guess that a chunk's first line starts a row. The guess is
// checked in file order, and the rare chunk that began inside a name is scanned again.
#include "profkit/rocm/trace.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/pipeline.h"
#include "profkit/support/reader.h"
#include "row.h"
#include "split.h"

enum { CHUNK_SIZE = 1 << 20, WINDOW_SIZE = 1 << 17, USEFUL_THREADS = 12 };

struct scan {
  struct pk_input *input;
  const struct pk_roc_consumer *consumer;
  struct pk_roc_layout layout;
  pk_line_splitter *split;
  // Names are looked up as they stand in the file, and decoded once each.
  struct pk_strpool *name_cells;
  PK_VECTOR(uint32_t) name_plus_one_by_cell;
  uint64_t next_row; // the offset up to which rows have been handed over
  struct pk_progress progress;
};

struct chunk {
  struct pk_reader reader;
  PK_VECTOR(uint32_t) cell_ends;
  struct pk_csv_cells cells;
  PK_VECTOR(struct pk_roc_span) spans;
  uint64_t first_row, limit;  // rows that start in this range belong to the chunk
  struct pk_error *row_error; // about the row at which the reader stands
  bool is_cut_short;
};

static void scan_cleanup(struct scan *scan) {
  pk_roc_layout_cleanup(&scan->layout);
  pk_strpool_free(scan->name_cells);
  free(scan->name_plus_one_by_cell.data);
  pk_progress_cleanup(&scan->progress);
}

static void release_chunk(void *scratch) {
  struct chunk *chunk = scratch;
  pk_reader_cleanup(&chunk->reader);
  free(chunk->cell_ends.data);
  pk_csv_cells_cleanup(&chunk->cells);
  free(chunk->spans.data);
  pk_error_free(chunk->row_error);
}

static inline struct pk_str cell_at(const char *line, const uint32_t *ends, size_t column) {
  return pk_str_between(line + (column ? ends[column - 1] + 1 : 0), line + ends[column]);
}

static inline bool parse_time(struct pk_str cell, uint64_t *time) {
  cell.size -= cell.size && cell.data[cell.size - 1] == '\r';
  return (cell.size && pk_is_digit(cell.data[0]) && pk_parse_long_u64(cell, time)) ||
         pk_csv_parse_u64(cell, time);
}

static inline bool is_blank(struct pk_str cell) {
  return cell.size <= 3 && !pk_csv_bare(cell).size;
}

// Reads rows of one line each, from `line` until one starts at `stop`. Returns where it got to.
static const char *scan_plain_rows(const struct scan *scan, struct chunk *chunk, const char *line,
                                   const char *stop) {
  const struct pk_roc_layout layout = scan->layout;
  uint32_t *ends = chunk->cell_ends.data;
  while (line < stop && scan->split(line, layout.dialect, layout.header.size, ends)) {
    struct pk_roc_span span;
    if (!parse_time(cell_at(line, ends, layout.columns[PK_ROC_START]), &span.start) ||
        !parse_time(cell_at(line, ends, layout.columns[PK_ROC_END]), &span.end) ||
        span.end < span.start)
      break;
    struct pk_str name = cell_at(line, ends, layout.columns[PK_ROC_NAME]);
    if (PK_UNLIKELY(is_blank(name) ||
                    (layout.starts_with_kind && is_blank(cell_at(line, ends, 0)))))
      break;
    span.name = pk_strpool_intern(scan->name_cells, name);
    PK_PUSH(chunk->spans, span);
    line += ends[layout.header.size - 1] + 1;
  }
  return line;
}

static struct pk_error *scan_odd_row(const struct scan *scan, struct chunk *chunk) {
  struct pk_reader *reader = &chunk->reader;
  struct pk_str lines;
  if (pk_reader_available(reader) < PK_ROC_MULTILINE_LIMIT)
    PK_TRY(pk_reader_refill(reader, PK_ROC_MULTILINE_LIMIT * 3 / 2));
  PK_TRY(pk_reader_peek_lines(reader, &lines));
  if (reader->end_offset == reader->limit)
    lines.size = pk_reader_available(reader);

  struct pk_roc_row row;
  chunk->row_error = pk_roc_row_parse(&scan->layout, lines, &chunk->cells, &row);
  if (chunk->row_error) {
    chunk->is_cut_short =
        row.size == pk_reader_remaining(reader) && lines.data[row.size - 1] != scan->input->newline;
    return NULL;
  }
  if (row.has_span)
    PK_PUSH(chunk->spans, (struct pk_roc_span){row.start, row.end,
                                               pk_strpool_intern(scan->name_cells, row.name_cell)});
  reader->at += row.size;
  return NULL;
}

static struct pk_error *scan_rows(const struct scan *scan, struct chunk *chunk) {
  struct pk_reader *reader = &chunk->reader;
  PK_COVER(chunk->cell_ends, scan->layout.header.size + PK_SPLIT_SLACK);
  pk_error_free(chunk->row_error);
  chunk->row_error = NULL;
  chunk->spans.size = 0;
  chunk->first_row = pk_reader_offset(reader);
  while (pk_reader_offset(reader) < chunk->limit && !chunk->row_error) {
    struct pk_str lines;
    PK_TRY(pk_reader_peek_lines(reader, &lines));
    const char *stop = lines.data + PK_MIN(lines.size, chunk->limit - pk_reader_offset(reader));
    if (lines.data[lines.size - 1] == scan->input->newline)
      reader->at = scan_plain_rows(scan, chunk, lines.data, stop);
    if (reader->at < stop)
      PK_TRY(scan_odd_row(scan, chunk));
  }
  return NULL;
}

static struct pk_error *scan_on_a_guess(void *context, struct pk_job *job) {
  const struct scan *scan = context;
  struct chunk *chunk = job->scratch;
  struct pk_reader *reader = &chunk->reader;
  uint64_t begin = scan->layout.rows_offset + job->index * CHUNK_SIZE;
  chunk->limit = PK_MIN(begin + CHUNK_SIZE, scan->input->size);
  // The odd window size leaves room for the row that crosses the limit.
  pk_reader_start(reader, scan->input, begin - 1, scan->input->size, WINDOW_SIZE + 1024);
  for (const char *newline = NULL; !newline && pk_reader_offset(reader) < chunk->limit;) {
    PK_TRY(pk_reader_need(reader, 1));
    newline = memchr(reader->at, scan->input->newline, pk_reader_available(reader));
    reader->at = newline ? newline + 1 : reader->end;
  }
  return scan_rows(scan, chunk);
}

static uint32_t decode_name(struct scan *scan, uint32_t cell) {
  PK_COVER(scan->name_plus_one_by_cell, cell);
  uint32_t *name_plus_one = &scan->name_plus_one_by_cell.data[cell];
  if (PK_UNLIKELY(!*name_plus_one)) {
    PK_AUTO(pk_buffer) name = {0};
    pk_csv_put_text(&name, pk_strpool_get(scan->name_cells, cell), scan->input->newline);
    *name_plus_one = pk_strpool_intern(scan->consumer->names, pk_buffer_str(&name)) + 1;
  }
  return *name_plus_one - 1;
}

static struct pk_error *report_row_error(struct scan *scan, struct chunk *chunk) {
  struct pk_error *error = chunk->row_error;
  chunk->row_error = NULL;
  uint64_t offset = scan->next_row;
  scan->next_row = scan->input->size;
  if (!chunk->is_cut_short)
    return pk_input_on_line(scan->input, offset, error);
  error = pk_input_on_line(scan->input, offset, pk_error_within(error, "last row is cut short"));
  return pk_input_cut_short(scan->input, scan->input->size - offset, error);
}

static struct pk_error *hand_over(void *context, struct pk_job *job) {
  struct scan *scan = context;
  struct chunk *chunk = job->scratch;
  if (chunk->first_row != scan->next_row) {
    pk_reader_start(&chunk->reader, scan->input, scan->next_row, scan->input->size, WINDOW_SIZE);
    PK_TRY(scan_rows(scan, chunk));
  }
  PK_FOR_EACH (span, chunk->spans)
    span->name = decode_name(scan, span->name);
  scan->consumer->take(scan->consumer->context, chunk->spans.data, chunk->spans.size);
  pk_progress_advance(&scan->progress, pk_reader_offset(&chunk->reader) - scan->next_row);
  scan->next_row = pk_reader_offset(&chunk->reader);
  return chunk->row_error ? report_row_error(scan, chunk) : NULL;
}

struct pk_error *pk_roc_scan(struct pk_input *input, unsigned threads,
                             const struct pk_roc_consumer *consumer) {
  PK_TRY(pk_input_decode_text(input));
  PK_AUTO(scan) scan = {
      .input = input,
      .consumer = consumer,
      .split = pk_choose_line_splitter(),
      .name_cells = pk_strpool_new(),
      .progress = pk_progress_start("reading", input->size),
  };
  PK_TRY(pk_roc_layout_read(input, &scan.layout));
  scan.next_row = scan.layout.rows_offset;
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{scan_on_a_guess, PK_IN_PARALLEL}, {hand_over, PK_IN_ORDER}},
      .context = &scan,
      .job_count = (input->size - scan.next_row + CHUNK_SIZE - 1) / CHUNK_SIZE,
      .scratch_size = sizeof(struct chunk),
      .release_scratch = release_chunk,
      .threads = threads,
      .useful_threads = USEFUL_THREADS,
  });
}
