// Basic mode: 32-byte records, which each thread appends in batches.
//   function  0:u16 cpu:u8 kind:u8 function:i32 tsc:u64 thread:u32 process:u32
//   argument  1:u16 unused:u16 function:i32 thread:u32 process:u32 value:u64
#include "source.h"

#include <inttypes.h>

enum { RECORD_SIZE = PK_XRAY_BASIC_RECORD_SIZE, FUNCTION_RECORD = 0, ARGUMENT_RECORD = 1 };

// The mask covers the record type, and kinds above 3.
static inline bool is_function(const char *record) { return !(pk_le32(record) & 0xfc00ffff); }

// The fast path: takes function records up to the first other record, or step back in time.
static inline void decode_functions(struct pk_xray_cursor *cursor, struct pk_xray_batch *batch,
                                    size_t limit, bool big_endian) {
  const char *at = cursor->reader.at;
  size_t count = PK_MIN(limit - batch->size, pk_reader_available(&cursor->reader) / RECORD_SIZE);
  struct pk_xray_record *out = batch->data + batch->size;
  uint64_t last_tsc = cursor->last_tsc;
  for (const struct pk_xray_record *end = out + count; out < end; at += RECORD_SIZE) {
    uint64_t tsc = pk_load64(at + 8, big_endian);
    if (PK_UNLIKELY(!is_function(at) || tsc < last_tsc))
      break;
    *out++ = (struct pk_xray_record){
        .tsc = last_tsc = tsc,
        .function = (int32_t)pk_load32(at + 4, big_endian),
        .thread = pk_load32(at + 16, big_endian),
        .process = pk_load32(at + 20, big_endian),
        .cpu = (uint8_t)at[2],
        .kind = (uint8_t)at[3],
    };
  }
  cursor->reader.at = at;
  cursor->last_tsc = last_tsc;
  batch->size = (size_t)(out - batch->data);
}

// Takes one record, and moves to the last of those that would follow it in the same process.
static void skim_functions(struct pk_xray_cursor *cursor, struct pk_xray_batch *batch) {
  decode_functions(cursor, batch, batch->size + 1, false);
  const char *at = cursor->reader.at;
  size_t count = 0, available = pk_reader_available(&cursor->reader) / RECORD_SIZE;
  uint32_t process = PK_LAST(*batch).process;
  for (uint64_t tsc = cursor->last_tsc; count < available; count++, at += RECORD_SIZE) {
    if (!is_function(at) || pk_le64(at + 8) < tsc || pk_le32(at + 20) != process)
      break;
    tsc = pk_le64(at + 8);
  }
  count -= count > 0;
  cursor->reader.at += count * RECORD_SIZE;
  cursor->skipped += count;
}

static struct pk_error *decode_argument(const struct pk_xray_log *log, struct pk_reader *reader,
                                        struct pk_xray_batch *batch) {
  const char *at = reader->at;
  const struct pk_xray_record *call = batch->size ? &PK_LAST(*batch) : NULL;
  if (!call || call->function != (int32_t)pk_load32(at + 4, log->big_endian) ||
      call->thread != pk_load32(at + 8, log->big_endian) ||
      (log->header.version >= 3 && call->process != pk_load32(at + 12, log->big_endian)))
    return PK_XRAY_BAD_RECORD(reader, "an argument record does not follow a record of its function "
                                      "and thread");
  if (!pk_xray_add_argument(batch, pk_load64(at + 16, log->big_endian)))
    return PK_XRAY_BAD_RECORD(reader, PK_XRAY_EXTRA_TOO_LARGE);
  reader->at += RECORD_SIZE;
  return NULL;
}

// Only the index can tell whether that is the second copy of a fork's records.
static bool thread_goes_back(const struct pk_xray_log *log, const char *record,
                             const struct pk_xray_batch *batch) {
  return batch->size && pk_load64(record + 8, log->big_endian) < PK_LAST(*batch).tsc &&
         pk_load32(record + 16, log->big_endian) == PK_LAST(*batch).thread;
}

static struct pk_error *decode(const struct pk_xray_log *log, struct pk_xray_cursor *cursor,
                               struct pk_xray_batch *batch, size_t limit) {
  struct pk_reader *reader = &cursor->reader;
  PK_RESERVE(*batch, limit);
  while (pk_reader_remaining(reader)) {
    PK_TRY(pk_reader_need(reader, RECORD_SIZE));
    unsigned type = pk_load16(reader->at, log->big_endian), kind = (uint8_t)reader->at[3];
    if (type == ARGUMENT_RECORD)
      PK_TRY(decode_argument(log, reader, batch));
    else if (type != FUNCTION_RECORD)
      return PK_XRAY_BAD_RECORD(reader, "unknown record type %u", type);
    else if (kind > PK_XRAY_ENTER_WITH_ARGUMENTS)
      return PK_XRAY_BAD_RECORD(reader, "unknown kind of function record %u", kind);
    else if (!log->is_checked && thread_goes_back(log, reader->at, batch))
      return pk_error_new("the log may have forks, and must be checked first");
    else if (pk_xray_must_stop(cursor, batch, limit, pk_load64(reader->at + 8, log->big_endian)))
      return NULL;
    else if (log->big_endian)
      decode_functions(cursor, batch, limit, true);
    else if (cursor->skims)
      skim_functions(cursor, batch);
    else
      decode_functions(cursor, batch, limit, false);
  }
  cursor->stop = PK_XRAY_EXTENT_ENDS;
  return NULL;
}

struct pk_error *pk_xray_open_basic(struct pk_xray_log *log) {
  struct pk_input *input = log->input;
  uint64_t surplus = input->size % RECORD_SIZE, end = input->size - surplus;
  if (surplus)
    PK_TRY(pk_input_cut_short(input, surplus,
                              pk_input_at_offset(input, end, pk_error_new("record is cut short"))));
  log->decode = decode;

  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, input, PK_XRAY_HEADER_SIZE, end, 1024);
  while (pk_reader_remaining(&reader)) {
    uint64_t begin = pk_reader_offset(&reader);
    pk_reader_skip(&reader, PK_MIN(pk_reader_remaining(&reader), PK_XRAY_EXTENT_SIZE));
    // Arguments stay with their call.
    for (; pk_reader_remaining(&reader); reader.at += RECORD_SIZE) {
      PK_TRY(pk_reader_need(&reader, RECORD_SIZE));
      if (pk_load16(reader.at, log->big_endian) != ARGUMENT_RECORD)
        break;
    }
    PK_PUSH(log->extents, (struct pk_xray_extent){begin, pk_reader_offset(&reader)});
  }
  return NULL;
}
