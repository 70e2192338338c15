// A packed record is the struct, whose `extra` gives the size of the stored extra that follows it.
// It never leaves the process.
#include "source.h"

void pk_xray_pack(const struct pk_xray_batch *batch, const struct pk_xray_record *record,
                  struct pk_buffer *out) {
  struct pk_str extra = pk_xray_stored_extra(batch, record);
  struct pk_xray_record packed = *record;
  packed.extra = (uint32_t)extra.size;
  pk_put_bytes(out, &packed, sizeof packed);
  pk_put_str(out, extra);
}

void pk_xray_unpack(const char *packed, struct pk_xray_batch *batch) {
  struct pk_xray_record record;
  memcpy(&record, packed, sizeof record);
  PK_PUSH(*batch, record);
  if (record.extra)
    pk_xray_restore_extra(batch, (struct pk_str){packed + sizeof record, record.extra});
}

struct pk_error *pk_xray_decode_packed(const struct pk_xray_log *log, struct pk_xray_cursor *cursor,
                                       struct pk_xray_batch *batch, size_t limit) {
  (void)log;
  struct pk_reader *reader = &cursor->reader;
  while (pk_reader_remaining(reader)) {
    struct pk_xray_record record;
    PK_TRY(pk_reader_need(reader, sizeof record));
    memcpy(&record, reader->at, sizeof record);
    if (pk_xray_must_stop(cursor, batch, limit, record.tsc))
      return NULL;
    PK_TRY(pk_reader_need(reader, sizeof record + record.extra));
    pk_xray_unpack(reader->at, batch);
    reader->at += sizeof record + record.extra;
  }
  cursor->stop = PK_XRAY_EXTENT_ENDS;
  return NULL;
}
