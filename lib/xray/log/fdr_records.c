// Decodes the body of an FDR buffer.
#include "fdr.h"

// The mask covers metadata, and kinds above 3.
static inline bool is_function(uint32_t first_word) { return !(first_word & 9); }

// The fast path: takes function records up to the first other record, or overflow of the time.
static void decode_functions(struct pk_xray_cursor *cursor, struct pk_xray_batch *batch,
                             size_t limit) {
  const char *at = cursor->reader.at;
  size_t count =
      PK_MIN(limit - batch->size, pk_reader_available(&cursor->reader) / PK_FDR_FUNCTION_SIZE);
  struct pk_xray_record *out = batch->data + batch->size;
  struct pk_xray_context context = cursor->context;
  for (const struct pk_xray_record *end = out + count; out < end; at += PK_FDR_FUNCTION_SIZE) {
    uint32_t word = pk_le32(at);
    uint64_t tsc = context.tsc + pk_le32(at + 4);
    if (PK_UNLIKELY(!is_function(word) || tsc < context.tsc))
      break;
    *out++ = (struct pk_xray_record){
        .tsc = context.tsc = tsc,
        .function = context.function = (int32_t)(word >> 4),
        .thread = context.thread,
        .process = context.process,
        .cpu = context.cpu,
        .kind = word >> 1 & 7,
    };
  }
  cursor->reader.at = at;
  cursor->context = context;
  cursor->last_tsc = context.tsc;
  batch->size = (size_t)(out - batch->data);
}

// Moves to the last of the records that the fast path would take.
static void skim_functions(struct pk_xray_cursor *cursor) {
  const char *at = cursor->reader.at;
  size_t count = 0, available = pk_reader_available(&cursor->reader) / PK_FDR_FUNCTION_SIZE;
  uint64_t before_last = 0, elapsed = 0;
  for (; count < available && is_function(pk_le32(at)); count++, at += PK_FDR_FUNCTION_SIZE) {
    before_last = elapsed;
    elapsed += pk_le32(at + 4);
  }
  if (!count || elapsed > UINT64_MAX - cursor->context.tsc)
    return;
  cursor->reader.at = at - PK_FDR_FUNCTION_SIZE;
  cursor->last_tsc = cursor->context.tsc += before_last;
  cursor->skipped += count - 1;
}

// Gives the record of a call or event, and moves the context past it.
static struct pk_xray_record read_record(const char *at, unsigned version,
                                         struct pk_xray_context *context) {
  struct pk_xray_record record = {
      .thread = context->thread, .process = context->process, .cpu = context->cpu};
  unsigned kind = pk_fdr_kind(at);
  if (kind == PK_FDR_FUNCTION) {
    record.kind = pk_le32(at) >> 1 & 7;
    record.tsc = context->tsc += pk_le32(at + 4);
    context->function = (int32_t)(pk_le32(at) >> 4);
  } else if (kind == PK_FDR_CUSTOM_EVENT && version < 5) {
    record.kind = PK_XRAY_CUSTOM_EVENT;
    record.tsc = pk_le64(at + 5);
    record.cpu = version == 4 ? pk_le16(at + 13) : 0;
  } else {
    record.kind = kind == PK_FDR_TYPED_EVENT ? PK_XRAY_TYPED_EVENT : PK_XRAY_CUSTOM_EVENT;
    record.tsc = context->tsc += (uint64_t)(int64_t)(int32_t)pk_le32(at + 5);
    record.type = kind == PK_FDR_TYPED_EVENT ? pk_le16(at + 9) : 0;
  }
  record.function = context->function;
  return record;
}

static struct pk_error *decode_argument(const struct pk_reader *reader,
                                        struct pk_xray_batch *batch) {
  if (!batch->size || pk_xray_is_event(PK_LAST(*batch).kind))
    return PK_XRAY_BAD_RECORD(reader, "a call argument does not follow a function record");
  PK_LAST(*batch).kind = PK_XRAY_ENTER_WITH_ARGUMENTS;
  if (!pk_xray_add_argument(batch, pk_le64(reader->at + 1)))
    return PK_XRAY_BAD_RECORD(reader, PK_XRAY_EXTRA_TOO_LARGE);
  return NULL;
}

static struct pk_error *decode_metadata(struct pk_xray_cursor *cursor,
                                        struct pk_xray_batch *batch) {
  const char *at = cursor->reader.at;
  switch (pk_fdr_kind(at)) {
  case PK_FDR_NEW_CPU:
    cursor->context.cpu = pk_le16(at + 1);
    cursor->context.tsc = pk_le64(at + 3);
    return NULL;
  case PK_FDR_TSC_WRAP:
    cursor->context.tsc = pk_le64(at + 1);
    return NULL;
  case PK_FDR_ARGUMENT:
    return decode_argument(&cursor->reader, batch);
  default:
    return PK_XRAY_BAD_RECORD(&cursor->reader, "metadata of kind %u cannot stand inside a buffer",
                              pk_fdr_kind(at));
  }
}

struct pk_error *pk_xray_decode_fdr(const struct pk_xray_log *log, struct pk_xray_cursor *cursor,
                                    struct pk_xray_batch *batch, size_t limit) {
  struct pk_reader *reader = &cursor->reader;
  PK_RESERVE(*batch, limit);
  for (;;) {
    PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
    unsigned kind = pk_fdr_kind(reader->at);
    uint64_t size = pk_fdr_record_size(reader->at);
    cursor->met_typed_event |= kind == PK_FDR_TYPED_EVENT;
    if (size > PK_FDR_METADATA_SIZE + PK_XRAY_EXTRA_LIMIT)
      return PK_XRAY_BAD_RECORD(reader, PK_XRAY_EXTRA_TOO_LARGE);
    if (size > pk_reader_remaining(reader))
      break;
    if (kind != PK_FDR_FUNCTION && kind != PK_FDR_CUSTOM_EVENT && kind != PK_FDR_TYPED_EVENT) {
      PK_TRY(decode_metadata(cursor, batch));
      reader->at += size;
      continue;
    }

    struct pk_xray_context after = cursor->context;
    struct pk_xray_record record = read_record(reader->at, log->header.version, &after);
    if (kind == PK_FDR_FUNCTION && record.kind > PK_XRAY_ENTER_WITH_ARGUMENTS)
      return PK_XRAY_BAD_RECORD(reader, "unknown kind of function record %u", record.kind);
    if (pk_xray_must_stop(cursor, batch, limit, record.tsc))
      return NULL;
    PK_PUSH(*batch, record);
    cursor->context = after;
    PK_TRY(pk_reader_need(reader, size));
    const char *start = reader->at;
    reader->at += size;
    if (kind == PK_FDR_FUNCTION && cursor->skims)
      skim_functions(cursor);
    if (kind == PK_FDR_FUNCTION)
      decode_functions(cursor, batch, limit);
    else
      pk_xray_add_payload(batch, pk_str_between(start + PK_FDR_METADATA_SIZE, reader->at));
  }
  cursor->stop = PK_XRAY_EXTENT_ENDS;
  return NULL;
}
