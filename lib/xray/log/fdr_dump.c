#include "profkit/xray/log/dump.h"

#include "fdr.h"

#include <inttypes.h>

enum { WINDOW_SIZE = 1 << 16 };

static void put_function(struct pk_buffer *out, const char *at) {
  static const char *const kinds[] = {"Enter", "Exit", "Tail Exit", "Enter With Arg"};
  pk_put(out, "<Function ");
  pk_put(out, kinds[pk_le32(at) >> 1 & 3]);
  pk_put(out, ": #");
  pk_put_u64(out, pk_le32(at) >> 4);
  pk_put(out, " delta = +");
  pk_put_u64(out, pk_le32(at + 4));
  pk_put_char(out, '>');
}

static void put_event(struct pk_buffer *out, const char *at, unsigned version) {
  bool is_typed = pk_fdr_kind(at) == PK_FDR_TYPED_EVENT;
  int32_t delta = (int32_t)pk_le32(at + 5);
  if (is_typed)
    pk_put_format(out, "<Typed Event: delta = +%" PRId32 ", type = %u", delta, pk_le16(at + 9));
  else if (version >= 5)
    pk_put_format(out, "<Custom Event: delta = +%" PRId32, delta);
  else
    pk_put_format(out, "<Custom Event: tsc = %" PRIu64 ", cpu = %u", pk_le64(at + 5),
                  version == 4 ? pk_le16(at + 13) : 0U);
  pk_put_format(out, ", size = %" PRIu32 ", data = '", pk_le32(at + 1));
  pk_put_bytes(out, at + PK_FDR_METADATA_SIZE, pk_le32(at + 1));
  pk_put(out, is_typed ? "'" : "'>");
}

static void put_record(struct pk_buffer *out, const char *at, unsigned version) {
  uint64_t wide = pk_le64(at + 1);
  switch (pk_fdr_kind(at)) {
  case PK_FDR_FUNCTION:
    put_function(out, at);
    break;
  case PK_FDR_NEW_BUFFER:
    pk_put_format(out, "<Thread ID: %" PRId32 ">", (int32_t)wide);
    break;
  case PK_FDR_END_OF_BUFFER:
    pk_put(out, "<End of Buffer>");
    break;
  case PK_FDR_NEW_CPU:
    pk_put_format(out, "<CPU: id = %u, tsc = %" PRIu64 ">", pk_le16(at + 1), pk_le64(at + 3));
    break;
  case PK_FDR_TSC_WRAP:
    pk_put_format(out, "<TSC Wrap: base = %" PRIu64 ">", wide);
    break;
  case PK_FDR_WALL_TIME:
    pk_put_format(out, "<Wall Time: seconds = %" PRIu64 ".%06" PRIu32 ">", wide, pk_le32(at + 9));
    break;
  case PK_FDR_ARGUMENT:
    pk_put_format(out, "<Call Argument: data = %" PRIu64 " (hex = 0x%" PRIx64 ")>", wide, wide);
    break;
  case PK_FDR_EXTENTS:
    pk_put_format(out, "<Buffer: size = %" PRIu64 " bytes>", wide);
    break;
  case PK_FDR_PROCESS:
    pk_put_format(out, "<PID: %" PRId32 ">", (int32_t)wide);
    break;
  default:
    put_event(out, at, version);
  }
  pk_put_char(out, '\n');
}

// What stands before a record when buffers are shown as blocks.
static const char *block_prefix(unsigned kind, unsigned previous) {
  bool after_clock = previous == PK_FDR_NEW_CPU || previous == PK_FDR_TSC_WRAP;
  switch (kind) {
  case PK_FDR_NEW_BUFFER:
    return "\n[New Block]\nPreamble: \n";
  case PK_FDR_NEW_CPU:
    if (previous == PK_FDR_WALL_TIME || previous == PK_FDR_PROCESS)
      return "\nBody:\n ";
    return previous == PK_FDR_FUNCTION ? "\nMetadata:  " : " ";
  case PK_FDR_TSC_WRAP:
    return previous == PK_FDR_FUNCTION ? "\nMetadata: " : " ";
  case PK_FDR_FUNCTION:
    return after_clock ? "\n-  " : "-  ";
  case PK_FDR_CUSTOM_EVENT:
  case PK_FDR_TYPED_EVENT:
    return after_clock ? "\n*  " : "*  ";
  case PK_FDR_ARGUMENT:
    return " : ";
  case PK_FDR_END_OF_BUFFER:
    return " *** ";
  default:
    return "";
  }
}

struct dump {
  struct pk_input *input;
  struct pk_reader reader;
  struct pk_output *output;
  unsigned version;
  uint64_t buffer_start, buffer_end; // the end is known from version 3 on
  bool met_typed_event;
};

static void dump_cleanup(struct dump *dump) { pk_reader_cleanup(&dump->reader); }

static struct pk_error *check_record(const struct pk_reader *reader) {
  unsigned kind = pk_fdr_kind(reader->at);
  if (kind == PK_FDR_FUNCTION && reader->at[0] & 8)
    return PK_XRAY_BAD_RECORD(reader, "unknown kind of function record %u", reader->at[0] >> 1 & 7);
  if (kind != PK_FDR_FUNCTION && kind > PK_FDR_PROCESS)
    return PK_XRAY_BAD_RECORD(reader, "unknown kind of metadata %u", kind);
  if (pk_fdr_record_size(reader->at) > PK_FDR_METADATA_SIZE + PK_XRAY_EXTRA_LIMIT)
    return PK_XRAY_BAD_RECORD(reader, PK_XRAY_EXTRA_TOO_LARGE);
  return NULL;
}

// Shows the record at hand, or passes over what is not one.
static struct pk_error *dump_next(struct dump *dump) {
  struct pk_reader *reader = &dump->reader;
  PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
  uint64_t offset = pk_reader_offset(reader), size = pk_fdr_record_size(reader->at);
  unsigned kind = pk_fdr_kind(reader->at);
  bool is_inside = dump->version >= 3 && offset < dump->buffer_end;
  if (dump->version >= 3 && !is_inside && kind != PK_FDR_EXTENTS) {
    if (offset == dump->buffer_end)
      PK_TRY(pk_xray_refuse_joined_log(reader));
    reader->at++;
    return NULL;
  }
  PK_TRY(check_record(reader));
  dump->met_typed_event = is_inside && (dump->met_typed_event || kind == PK_FDR_TYPED_EVENT);
  if (is_inside && size > dump->buffer_end - offset) {
    if (!dump->met_typed_event)
      return PK_XRAY_BAD_RECORD(reader, "record crosses the end of its buffer");
    pk_xray_warn_of_broken_buffers(dump->input, 1);
    pk_reader_skip(reader, PK_MIN(dump->buffer_end - offset, pk_reader_remaining(reader)));
    return NULL;
  }
  if (size > pk_reader_remaining(reader)) {
    struct pk_error *error = PK_XRAY_BAD_RECORD(reader, "record is cut short");
    dump->buffer_end = 0;
    pk_reader_skip(reader, pk_reader_remaining(reader));
    return pk_input_cut_short(dump->input, dump->input->size - offset, error);
  }
  PK_TRY(pk_reader_need(reader, size));
  put_record(&dump->output->pending, reader->at, dump->version);
  if (kind == PK_FDR_EXTENTS)
    dump->buffer_end = pk_add_capped(offset + size, pk_le64(reader->at + 1));
  if (kind == PK_FDR_NEW_BUFFER)
    dump->buffer_start = offset;
  reader->at += size;
  if (kind == PK_FDR_END_OF_BUFFER && dump->version == 1)
    PK_TRY(pk_fdr_skip_padding(reader, dump->buffer_start));
  return pk_output_drain(dump->output);
}

static struct pk_error *start_dump(struct dump *dump) {
  struct pk_xray_header header;
  bool big_endian;
  const struct pk_input *input = dump->input;
  if (!pk_xray_parse_header(pk_buffer_str(&input->head), &header, &big_endian) ||
      header.type != PK_XRAY_FDR || big_endian || header.version > 5 ||
      input->size < PK_XRAY_HEADER_SIZE)
    return pk_input_unrecognized(input, "not an FDR log of version 1 to 5");
  dump->version = header.version;
  pk_reader_start(&dump->reader, input, PK_XRAY_HEADER_SIZE, input->size, WINDOW_SIZE);
  return NULL;
}

struct pk_error *pk_xray_dump_fdr(const char *path, bool recover, struct pk_output *output) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, recover, &input));
  PK_AUTO(dump) dump = {input, .output = output};
  struct pk_error *error = start_dump(&dump);
  while (!error && pk_reader_remaining(&dump.reader))
    error = dump_next(&dump);
  if (!error && dump.buffer_end > input->size)
    error = pk_input_cut_short(input, 0, PK_XRAY_BAD_RECORD(&dump.reader, "buffer is cut short"));
  // The records before a fault are what the reader of a dump is after.
  pk_error_free(error ? pk_output_write(output, PK_STR("")) : NULL);
  pk_input_report_loss(input);
  return error;
}

struct pk_error *pk_xray_dump_fdr_blocks(const char *path, bool recover, struct pk_output *output) {
  PK_AUTO(pk_xray_log) *log = NULL;
  PK_TRY(pk_xray_log_open(path, recover, 0, &log));
  PK_AUTO(dump) dump = {log->input};
  PK_TRY(start_dump(&dump));
  if (log->decode != pk_xray_decode_fdr)
    return pk_error_new("%s: under its FDR header this log has basic records", log->input->name);
  struct pk_reader *reader = &dump.reader;
  for (size_t i = 0; i < log->extents.size; i++) {
    uint64_t end = log->extents.data[i].end;
    pk_reader_start(reader, log->input, log->buffer_starts.data[i],
                    PK_MIN(end + PK_FDR_METADATA_SIZE, log->input->size), WINDOW_SIZE);
    for (unsigned previous = PK_FDR_EXTENTS, kind;; previous = kind) {
      PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
      kind = pk_fdr_kind(reader->at);
      uint64_t size = pk_fdr_record_size(reader->at);
      bool ends_buffer = dump.version == 1 && kind == PK_FDR_END_OF_BUFFER;
      if (size > pk_reader_remaining(reader) || (pk_reader_offset(reader) >= end && !ends_buffer))
        break;
      PK_TRY(pk_reader_need(reader, size));
      pk_put(&output->pending, block_prefix(kind, previous));
      put_record(&output->pending, reader->at, dump.version);
      reader->at += size;
      PK_TRY(pk_output_drain(output));
    }
  }
  return NULL;
}
