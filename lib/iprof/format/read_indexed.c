#include "indexed.h"

#include "profkit/support/codec/cursor.h"

#include <inttypes.h>

struct file {
  struct pk_input *input;
  struct pk_iprof *profile;
  struct pk_iprof_module *module;
  struct pk_reader reader;
  uint64_t offsets[PK_INDEXED_OFFSETS];
  uint64_t names;
  const char *part; // that is being read
  bool is_cut;      // the error at hand says so
};

static void file_cleanup(struct file *file) { pk_reader_cleanup(&file->reader); }

static struct pk_error *report_cut(struct file *file) {
  file->is_cut = true;
  return pk_iprof_cut_error(file->input, file->part);
}

// The bytes last until the next call.
static struct pk_error *take(struct file *file, pk_u128 size, struct pk_str *bytes) {
  if (size > pk_reader_remaining(&file->reader))
    return report_cut(file);
  PK_TRY(pk_reader_need(&file->reader, PK_MAX((size_t)size, 1)));
  *bytes = (struct pk_str){size ? file->reader.at : "", (size_t)size};
  pk_reader_skip(&file->reader, bytes->size);
  return NULL;
}

static struct pk_error *take_words(struct file *file, uint64_t *words, size_t count) {
  struct pk_str bytes = PK_STR("");
  PK_TRY(take(file, 8 * (pk_u128)count, &bytes));
  for (size_t i = 0; i < count; i++)
    words[i] = pk_le64(bytes.data + 8 * i);
  return NULL;
}

static struct pk_error *skip_words(struct file *file, pk_u128 count) {
  if (8 * count > pk_reader_remaining(&file->reader))
    return report_cut(file);
  pk_reader_skip(&file->reader, 8 * (uint64_t)count);
  return NULL;
}

static struct pk_error *turn_to(struct file *file, uint64_t offset, const char *part) {
  file->part = part;
  if (offset > file->input->size)
    return report_cut(file);
  pk_reader_start(&file->reader, file->input, offset, file->input->size, 1 << 17);
  return NULL;
}

static struct pk_error *corrupt_header(const struct file *file) {
  return pk_error_new("%s: " PK_IPROF_CORRUPT_HEADER, file->input->name);
}

// Every report makes its own summary, so the stored ones are skipped.
static struct pk_error *read_header(struct file *file) {
  struct pk_iprof *profile = file->profile;
  uint64_t words[PK_INDEXED_FIXED_HEADER_SIZE / 8];
  PK_TRY(turn_to(file, 0, "the header"));
  PK_TRY(take_words(file, words, PK_COUNT(words)));
  profile->version = (uint32_t)words[1];
  profile->flags = words[1] - profile->version;
  if (profile->version < PK_IPROF_OLDEST_INDEXED || profile->version > PK_IPROF_NEWEST_INDEXED)
    return pk_iprof_leave_to_llvm(
        file->input,
        pk_error_new("unsupported instrumentation profile format version %" PRIu32
                     "; %d to %d are read",
                     profile->version, PK_IPROF_OLDEST_INDEXED, PK_IPROF_NEWEST_INDEXED));
  PK_TRY(pk_iprof_check_flags(file->input, profile->flags));
  profile->flags &= ~PK_IPROF_CORRELATED;
  if (words[3])
    return corrupt_header(file);
  PK_TRY(take_words(file, file->offsets, pk_indexed_count_offsets(profile->version)));
  file->part = "the summary";
  for (int summaries = profile->flags & PK_IPROF_CS ? 2 : 1; summaries; summaries--) {
    PK_TRY(take_words(file, words, 2));
    PK_TRY(skip_words(file, words[0] + 3 * (pk_u128)words[1]));
  }
  return pk_reader_offset(&file->reader) > file->offsets[PK_INDEXED_TABLE] ? corrupt_header(file)
                                                                           : NULL;
}

// A number of words, and those.
static struct pk_str take_array(struct pk_cursor *in) {
  uint64_t count = pk_cursor_le64(in);
  return pk_cursor_take(in, count > INT32_MAX ? UINT64_MAX : 8 * count);
}

static struct pk_error *decode_record(struct file *file, struct pk_cursor *in,
                                      struct pk_iprof_record record) {
  struct pk_iprof_module *module = file->module;
  record.hash = pk_cursor_le64(in);
  struct pk_str counters = take_array(in);
  struct pk_str bitmap =
      file->profile->version >= PK_IPROF_SINCE_BITMAPS ? take_array(in) : PK_STR("");
  struct pk_str block = pk_cursor_take(in, pk_cursor_left(in) < 8 ? 8 : pk_le32(in->at));
  if (block.size < 8)
    return pk_error_new(PK_IPROF_MALFORMED "a record runs past the end of its function's data");
  if (!counters.size)
    return pk_error_new(PK_IPROF_MALFORMED "number of counters is zero");
  record.first_counter = (uint32_t)module->counters.size;
  record.counter_count = (uint32_t)(counters.size / 8);
  for (size_t at = 0; at < counters.size; at += 8)
    PK_PUSH(module->counters, pk_le64(counters.data + at));
  record.first_bitmap_byte = (uint32_t)module->bitmaps.size;
  record.bitmap_size = (uint32_t)(bitmap.size / 8);
  for (size_t at = 0; at < bitmap.size; at += 8)
    pk_put_char(&module->bitmaps, bitmap.data[at]);
  record.first_site = (uint32_t)module->sites.size;
  PK_TRY(pk_iprof_decode_values(block, false, module, record.site_counts));
  PK_PUSH(module->table->records, record);
  return NULL;
}

static struct pk_error *decode_name(struct file *file, uint64_t md5, struct pk_str name,
                                    struct pk_str data) {
  struct pk_iprof_record record;
  PK_TRY(pk_iprof_start_record(file->module, name, &record));
  if (record.md5 != md5)
    return pk_error_new(PK_IPROF_MALFORMED "a name does not have the MD5 that is stored with it");
  struct pk_cursor in = pk_cursor_start(data);
  do
    PK_TRY(decode_record(file, &in, record));
  while (pk_cursor_left(&in));
  return NULL;
}

static struct pk_error *read_name(struct file *file) {
  uint64_t offset = pk_reader_offset(&file->reader), words[PK_INDEXED_NAME_HEADER_SIZE / 8];
  PK_TRY(take_words(file, words, PK_COUNT(words)));
  pk_u128 size = (pk_u128)words[1] + words[2];
  if (size > INT32_MAX || pk_reader_offset(&file->reader) + size > file->offsets[PK_INDEXED_TABLE])
    return pk_input_at_offset(file->input, offset,
                              pk_error_new(PK_IPROF_MALFORMED "a function runs past the last"));
  struct pk_str bytes = PK_STR("");
  PK_TRY(take(file, size, &bytes));
  file->names++;
  return pk_input_at_offset(file->input, offset,
                            decode_name(file, words[0], (struct pk_str){bytes.data, words[1]},
                                        pk_str_skip(bytes, words[1])));
}

static struct pk_error *read_functions(struct file *file) {
  uint64_t table = file->offsets[PK_INDEXED_TABLE], words[2];
  file->part = "the function records";
  while (pk_reader_offset(&file->reader) + 8 <= table) {
    struct pk_str bytes = PK_STR("");
    PK_TRY(take(file, 2, &bytes));
    uint16_t names = pk_le16(bytes.data);
    if (!names)
      break;
    for (; names; names--)
      PK_TRY(read_name(file));
  }
  PK_TRY(turn_to(file, table, "the hash table"));
  PK_TRY(take_words(file, words, 2));
  if (words[1] != file->names || !words[0])
    return pk_input_at_offset(file->input, table,
                              pk_error_new(PK_IPROF_MALFORMED
                                           "the hash table does not fit the %" PRIu64
                                           " names before it",
                                           file->names));
  return skip_words(file, words[0]);
}

static struct pk_error *read_sized(struct file *file, uint64_t offset, const char *part,
                                   struct pk_str *bytes) {
  uint64_t size;
  PK_TRY(turn_to(file, offset, part));
  PK_TRY(take_words(file, &size, 1));
  PK_TRY(take(file, (pk_u128)size + -size % 8, bytes));
  bytes->size = size;
  return NULL;
}

static struct pk_error *read_traces(struct file *file, uint64_t offset) {
  uint64_t words[2];
  PK_TRY(turn_to(file, offset, "the temporal traces"));
  PK_TRY(take_words(file, words, 2));
  file->profile->trace_stream_size = words[1];
  for (uint64_t count = words[0]; count; count--) {
    struct pk_str bytes = PK_STR("");
    PK_TRY(take_words(file, words, 2));
    PK_TRY(take(file, 8 * (pk_u128)words[1], &bytes));
    struct pk_iprof_trace trace = {.weight = words[0]};
    for (size_t at = 0; at < bytes.size; at += 8)
      PK_PUSH(trace.md5s, pk_le64(bytes.data + at));
    PK_PUSH(file->profile->traces, trace);
  }
  return NULL;
}

static struct pk_error *read_body(struct file *file) {
  uint64_t ids = file->offsets[PK_INDEXED_IDS], traces = file->offsets[PK_INDEXED_TRACES];
  uint64_t vtable_names = file->offsets[PK_INDEXED_VTABLE_NAMES];
  struct pk_str bytes = PK_STR("");
  PK_TRY(read_functions(file));
  if (ids) {
    PK_TRY(read_sized(file, ids, "the binary ids", &bytes));
    PK_TRY(pk_input_at_offset(file->input, ids,
                              pk_iprof_decode_binary_ids(bytes, false, true, file->profile)));
  }
  if (vtable_names) {
    PK_TRY(read_sized(file, vtable_names, "the vtable names", &bytes));
    PK_TRY(pk_input_at_offset(file->input, vtable_names,
                              pk_iprof_decode_vtable_names(bytes, file->module->table)));
  }
  return traces && file->profile->flags & PK_IPROF_TEMPORAL ? read_traces(file, traces) : NULL;
}

struct pk_error *pk_iprof_read_indexed(struct pk_input *input, struct pk_iprof *profile) {
  PK_AUTO(file) file = {input, profile, pk_iprof_add_module(profile)};
  profile->format = PK_IPROF_INDEXED;
  file.module->table = pk_iprof_table_new();
  PK_TRY(read_header(&file));
  struct pk_error *error = read_body(&file);
  pk_iprof_bound_counters(file.module);
  return file.is_cut ? pk_input_cut_short(input, 0, error) : error;
}
