// Finds the sections of a binary or extbinary file.
#include "formats.h"

#include "decoder.h"
#include "profkit/support/io/expansion.h"
#include "profkit/support/io/reader.h"
#include "sections.h"

#include <inttypes.h>
#include <zlib.h>

enum { SECTION_LIMIT = 64, WINDOW_SIZE = 1 << 17 };
// No zlib stream expands further.
enum { MAX_EXPANSION = 1032 };

struct file {
  struct pk_input *input;
  struct pk_sprof_source *source;
  struct pk_str bytes;   // from this profile's start to the input's end
  uint64_t size;         // of this profile, as far as is known
  const char *table_end; // of the section table, in `bytes`
  PK_VECTOR(char *) unpacked;
  uint64_t unpacked_size;
  struct pk_sprof_decoder decoder;
  const char *only_function; // may be null
  bool has_ranges;           // for the next section of frames
  struct pk_sprof_ranges ranges;
};

static void file_cleanup(struct file *file) {
  PK_FOR_EACH (content, file->unpacked)
    free(*content);
  free((void *)file->unpacked.data);
  free(file->ranges.data);
  pk_sprof_decoder_cleanup(&file->decoder);
}

bool pk_sprof_is_binary(struct pk_str head) {
  struct pk_cursor in = pk_cursor_start(head);
  return (pk_cursor_uleb(&in) & ~UINT64_C(0xff)) == PK_SPROF_MAGIC;
}

static struct pk_error *report_cut(struct file *file, uint64_t type) {
  struct pk_input *input = file->input;
  return pk_input_cut_short(
      input, 0,
      pk_input_at_offset(input, input->size,
                         pk_error_new("%s is cut short", pk_sprof_describe_section(type))));
}

static struct pk_error *report_fault(const struct file *file, uint64_t type, uint64_t offset) {
  const struct pk_sprof_decoder *decoder = &file->decoder;
  if (decoder->too_deep)
    return pk_input_at_offset(file->input, offset, pk_sprof_too_deep(decoder->too_deep));
  const char *fault = decoder->in.fault == PK_CURSOR_OVERRUN ? "it runs past its end"
                      : decoder->in.fault ? "an index, line or count is out of range"
                                          : "it is shorter than its section";
  return pk_input_at_offset(
      file->input, offset,
      pk_error_new("%s is damaged: %s", pk_sprof_describe_section(type), fault));
}

static uint64_t offset_in_input(const struct file *file, const char *at) {
  return (uint64_t)(at - file->source->bytes.data);
}

// Nothing marks the end of the functions but what follows them. Text is looked for only after as
// many as the summary counts.
static bool has_next_function(const struct pk_sprof_decoder *decoder) {
  struct pk_str rest = pk_str_between(decoder->in.at, decoder->in.end);
  const struct pk_sprof_batch *batch = decoder->batch;
  return rest.size && !pk_sprof_has_magic(rest) &&
         !(batch->functions.size == batch->stored_summary.functions &&
           pk_sprof_is_text(rest, '\n'));
}

static struct pk_error *read_plain(struct file *file) {
  PK_TRY(pk_sprof_source_load(file->source, pk_sprof_source_bytes(file->source)));
  static const uint64_t parts[] = {PK_SPROF_SUMMARY, PK_SPROF_NAMES, PK_SPROF_FRAMES};
  const struct pk_cursor *in = &file->decoder.in;
  file->decoder.has_next_function = has_next_function;
  file->size = file->bytes.size;
  for (size_t i = 0; i < PK_COUNT(parts); i++) {
    pk_sprof_decode_section(&file->decoder, parts[i], 0);
    if (in->fault == PK_CURSOR_OVERRUN)
      return report_cut(file, parts[i]);
    if (in->fault)
      return report_fault(file, parts[i], offset_in_input(file, in->at));
  }
  file->size -= pk_cursor_left(in);
  return NULL;
}

// Turns the cursor to the section's content; to as much as there is, if the stream is cut.
static struct pk_error *unpack(struct file *file, uint64_t type, bool is_cut) {
  struct pk_cursor *in = &file->decoder.in;
  uint64_t size = pk_cursor_uleb(in), packed_size = pk_cursor_uleb(in);
  uLong available = PK_MIN(packed_size, pk_cursor_left(in));
  uLongf produced = PK_MIN(size, available * MAX_EXPANSION);
  bool is_whole = !in->fault && available == packed_size;
  if ((file->unpacked_size += produced) > pk_unpacked_size_limit(file->input->size))
    return pk_error_new(PK_SECTIONS_EXPAND_TOO_FAR);
  char *content = pk_realloc(NULL, produced, 1);
  PK_PUSH(file->unpacked, content);
  int status = uncompress2((Bytef *)content, &produced, (const Bytef *)in->at, &available);
  *in = pk_cursor_start((struct pk_str){content, produced});
  if (is_cut || (is_whole && status == Z_OK && produced == size))
    return NULL;
  return pk_error_new("%s is damaged: it does not unpack", pk_sprof_describe_section(type));
}

// Decodes the functions that were picked from the offset table.
static struct pk_error *read_ranges(struct file *file, bool is_loaded) {
  struct pk_cursor *in = &file->decoder.in;
  struct pk_str section = pk_str_between(in->at, in->end);
  in->at = in->end;
  for (size_t i = 0; i < file->ranges.size && !in->fault; i++) {
    struct pk_keyed range = file->ranges.data[i];
    struct pk_str part = pk_str_between(section.data + PK_MIN(range.key, section.size),
                                        section.data + PK_MIN(range.value, section.size));
    if (!is_loaded)
      PK_TRY(pk_sprof_source_load(file->source, part));
    *in = pk_cursor_start(part);
    pk_sprof_decode_section(&file->decoder, PK_SPROF_FRAMES, 0);
  }
  return NULL;
}

// Decodes a section of frames without loading it. A function that the window cuts is begun again.
// Once the names and contexts are resolved, the sections before it are given up.
static struct pk_error *stream_functions(struct file *file, struct pk_str section) {
  struct pk_cursor *in = &file->decoder.in;
  uint64_t begin = offset_in_input(file, section.data), end = begin + section.size;
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, file->input, begin, end, WINDOW_SIZE);
  while (pk_reader_remaining(&reader)) {
    bool resolves_tables = file->decoder.resolves_all;
    PK_TRY(pk_reader_need(&reader, 4 * pk_reader_available(&reader) + 1));
    *in = pk_cursor_start(pk_str_between(reader.at, reader.end));
    pk_sprof_decode_section(&file->decoder, PK_SPROF_FRAMES, 0);
    if (resolves_tables && file->table_end < section.data)
      pk_discard((char *)file->table_end, (size_t)(section.data - file->table_end));
    bool needs_more = in->fault == PK_CURSOR_OVERRUN && reader.end_offset < end;
    reader.at = needs_more ? file->decoder.function_start : in->at;
    if (in->fault && !needs_more)
      break;
  }
  in->at = in->end = section.data + (pk_reader_offset(&reader) - begin);
  return NULL;
}

// Sets `*cut_type` for the first section in the table that the file's end cuts.
static struct pk_error *read_section(struct file *file, struct pk_cursor *table,
                                     uint64_t *cut_type) {
  uint64_t type = pk_cursor_le64(table), flags = pk_cursor_le64(table);
  uint64_t offset = pk_cursor_le64(table), size = pk_cursor_le64(table);
  bool is_selective = type == PK_SPROF_FRAMES && file->has_ranges;
  file->has_ranges = type == PK_SPROF_OFFSETS && file->only_function && size;
  struct pk_str bytes = pk_str_skip(file->bytes, PK_MIN(offset, file->bytes.size));
  file->size = PK_MAX(file->size, PK_MIN(pk_add_capped(offset, size), file->bytes.size));
  offset = offset_in_input(file, bytes.data);
  PK_TRY(pk_input_at_offset(file->input, offset, pk_sprof_check_section_flags(type, flags)));
  if (!size)
    return NULL;
  bool is_cut = size > bytes.size, is_packed = flags & PK_SPROF_COMPRESSED;
  bytes.size = PK_MIN(bytes.size, size);
  if (is_cut && (!*cut_type || bytes.size))
    *cut_type = type ? type : UINT64_MAX;

  struct pk_cursor *in = &file->decoder.in;
  *in = pk_cursor_start(bytes);
  if (is_packed || type != PK_SPROF_FRAMES)
    PK_TRY(pk_sprof_source_load(file->source, bytes));
  if (is_packed)
    PK_TRY(pk_input_at_offset(file->input, offset, unpack(file, type, is_cut)));
  if (is_selective)
    PK_TRY(read_ranges(file, is_packed));
  else if (type == PK_SPROF_FRAMES && !is_packed && !file->source->is_loaded)
    PK_TRY(stream_functions(file, bytes));
  else if (file->has_ranges)
    pk_sprof_decode_offsets(&file->decoder, file->only_function, &file->ranges);
  else
    pk_sprof_decode_section(&file->decoder, type, flags);
  file->has_ranges &= !is_cut;
  if (is_cut || (!in->fault && !pk_cursor_left(in)))
    return NULL;
  return report_fault(file, type, is_packed ? offset : offset_in_input(file, in->at));
}

static struct pk_error *read_sections(struct file *file) {
  struct pk_cursor table = file->decoder.in;
  uint64_t count = pk_cursor_le64(&table), cut_type = 0;
  if (table.fault || count > pk_cursor_left(&table) / PK_SPROF_SECTION_HEADER_SIZE)
    return pk_input_at_offset(file->input, file->input->size,
                              pk_error_new("the section table is cut short"));
  if (count > SECTION_LIMIT)
    return pk_error_new("%s: more than %d sections", file->input->name, SECTION_LIMIT);
  file->decoder.batch->has_stored_traits = true;
  file->table_end = table.at + count * PK_SPROF_SECTION_HEADER_SIZE;
  for (uint64_t i = 0; i < count; i++)
    PK_TRY(read_section(file, &table, &cut_type));
  file->size = PK_MAX(file->size, (uint64_t)(file->table_end - file->bytes.data));
  return cut_type ? report_cut(file, cut_type) : NULL;
}

struct pk_error *pk_sprof_read_binary(struct pk_sprof_source *source,
                                      const struct pk_sprof_read_options *options,
                                      struct pk_sprof_batch *batch) {
  struct pk_input *input = source->input;
  PK_AUTO(file) file = {.input = input,
                        .source = source,
                        .bytes = pk_str_skip(pk_sprof_source_bytes(source), source->offset),
                        .decoder = {batch, .resolves_all = !options->only_function,
                                    .skips_callees = options->skips_callees},
                        .only_function = options->only_function};
  struct pk_cursor *in = &file.decoder.in;
  *in = pk_cursor_start(file.bytes);
  uint64_t tag = pk_cursor_uleb(in) & 0xff, version = pk_cursor_uleb(in);
  if (tag != PK_SPROF_BINARY_TAG && tag != PK_SPROF_EXTBINARY_TAG) {
    struct pk_error *error =
        pk_error_new("%s: Unrecognized sample profile encoding format", input->name);
    if (tag == PK_SPROF_COMPACT_TAG)
      error->hint = "this is the compact binary format; llvm-profdata 16 or older converts it";
    return error;
  }
  if (in->fault)
    return pk_input_at_offset(input, input->size, pk_error_new("the header is cut short"));
  if (version != PK_SPROF_VERSION)
    return pk_error_new("%s: Unsupported sample profile format version %" PRIu64
                        "; only %d is read, so have the LLVM that wrote it convert it to text",
                        input->name, version, PK_SPROF_VERSION);
  PK_TRY(tag == PK_SPROF_BINARY_TAG ? read_plain(&file) : read_sections(&file));
  source->offset += file.size;
  return NULL;
}
