#include "merge.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/sorter.h"

enum { BATCH_SIZE = 4096, WINDOW_SIZE = 1 << 16 };

struct pk_xray_stream {
  const struct pk_xray_log *log;
  enum pk_xray_order order;
  struct pk_xray_cursor cursor; // for the recorded order
  size_t next_extent;
  struct pk_xray_merge *merge;
  struct pk_sorter *sorter; // for a log that is too disordered to merge
  struct pk_progress progress;
};

struct pk_xray_stream *pk_xray_stream_new(const struct pk_xray_log *log, enum pk_xray_order order) {
  struct pk_xray_stream *stream = PK_NEW(struct pk_xray_stream, 1);
  stream->log = log;
  stream->order = order;
  stream->cursor.stop = PK_XRAY_EXTENT_ENDS;
  stream->merge = order == PK_XRAY_BY_TIME ? pk_xray_merge_new(log) : NULL;
  stream->progress = pk_progress_start("processing", log->record_count);
  return stream;
}

void pk_xray_stream_free(struct pk_xray_stream *stream) {
  if (!stream)
    return;
  pk_reader_cleanup(&stream->cursor.reader);
  pk_xray_merge_free(stream->merge);
  pk_sorter_free(stream->sorter);
  pk_progress_cleanup(&stream->progress);
  free(stream);
}

static struct pk_error *read_as_recorded(struct pk_xray_stream *stream,
                                         struct pk_xray_batch *batch) {
  const struct pk_xray_log *log = stream->log;
  struct pk_xray_cursor *cursor = &stream->cursor;
  pk_xray_batch_clear(batch);
  while (!pk_xray_batch_is_full(batch, BATCH_SIZE)) {
    if (cursor->stop == PK_XRAY_EXTENT_ENDS) {
      if (stream->next_extent == log->extents.size)
        break;
      pk_xray_cursor_start(cursor, log, &log->extents.data[stream->next_extent++], WINDOW_SIZE);
    }
    cursor->last_tsc = 0;
    PK_TRY(log->decode(log, cursor, batch, BATCH_SIZE));
  }
  return NULL;
}

static struct pk_error *fill_sorter(struct pk_xray_stream *stream, struct pk_xray_batch *batch) {
  PK_AUTO(pk_buffer) packed = {0};
  PK_AUTO(pk_progress) progress = pk_progress_start("sorting", stream->log->record_count);
  stream->sorter = pk_sorter_new();
  do {
    PK_TRY(read_as_recorded(stream, batch));
    PK_FOR_EACH (record, *batch) {
      packed.size = 0;
      pk_xray_pack(batch, record, &packed);
      PK_TRY(pk_sorter_add(stream->sorter, record->tsc, pk_buffer_str(&packed)));
    }
    pk_progress_advance(&progress, batch->size);
  } while (batch->size);
  return NULL;
}

static struct pk_error *read_from_sorter(struct pk_xray_stream *stream,
                                         struct pk_xray_batch *batch) {
  if (!stream->sorter)
    PK_TRY(fill_sorter(stream, batch));
  while (!pk_xray_batch_is_full(batch, BATCH_SIZE)) {
    struct pk_str packed;
    uint64_t tsc;
    PK_TRY(pk_sorter_next(stream->sorter, &tsc, &packed));
    if (!packed.data)
      break;
    pk_xray_unpack(packed.data, batch);
  }
  return NULL;
}

struct pk_error *pk_xray_stream_next(struct pk_xray_stream *stream, struct pk_xray_batch *batch) {
  pk_xray_batch_clear(batch);
  if (stream->order == PK_XRAY_AS_RECORDED)
    PK_TRY(read_as_recorded(stream, batch));
  else if (stream->merge)
    PK_TRY(pk_xray_merge_next(stream->merge, batch, BATCH_SIZE));
  else
    PK_TRY(read_from_sorter(stream, batch));
  pk_progress_advance(&stream->progress, batch->size);
  return NULL;
}
