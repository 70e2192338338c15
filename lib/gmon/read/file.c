// W is an address of the executable's size and byte order, and a bin is a u16.
//   GNU      "gmon" version:u32 12 spare bytes, then records led by a tag byte:
//              0  low:W high:W bins:u32 rate:u32 unit:15 bytes abbreviation:u8, the bins
//              1  from:W to:W count:u32
//              2  count:u32 {address:W count:W}...
//   4.4BSD   low:W high:W size:u32 0x51879:u32 rate:u32 12 spare bytes, the bins, the arcs
//   old BSD  low:W high:W size:u32, the bins, the arcs
// In both, `size` is that of header and bins, and an arc is from:W to:W count:W.
#include "file.h"

#include <inttypes.h>

enum { GNU_HEADER_SIZE = 20, WINDOW_SIZE = 1 << 17, ITEMS_PER_PART = 1 << 22, WORD_LAYOUTS = 4 };
enum { LD_PROFILE_VERSION = 0x1ffff, HEAD_SIZE = 64 }; // so many bytes show any layout

void pk_gmon_file_cleanup(struct pk_gmon_file *file) {
  pk_input_close(file->input);
  pk_reader_cleanup(&file->reader);
  free(file->histograms.data);
  free(file->filled_bins.data);
  free(file->arcs.data);
  free(file->blocks.data);
}

static bool has_bsd44_mark(struct pk_str head, struct pk_word_layout word) {
  return head.size >= 2 * word.size + 8 &&
         pk_load32(head.data + 2 * (size_t)word.size + 4, word.big_endian) == PK_GMON_BSD44_MARK;
}

static struct pk_word_layout word_layout(unsigned choice) {
  return (struct pk_word_layout){choice & 1 ? 4 : 8, choice & 2};
}

// Finds the word size and byte order, if the header shows them.
static bool guess_layout(struct pk_str head, struct pk_word_layout *word) {
  bool is_gnu = head.size > GNU_HEADER_SIZE && pk_str_starts_with(head, PK_STR("gmon"));
  for (unsigned choice = 0; choice < WORD_LAYOUTS; choice++) {
    *word = word_layout(choice);
    size_t unit = GNU_HEADER_SIZE + 1 + 2 * word->size + 8;
    if (is_gnu ? pk_load32(head.data + 4, word->big_endian) == 1 && head.size > unit &&
                     head.data[GNU_HEADER_SIZE] == PK_GMON_HISTOGRAM_TAG &&
                     pk_str_starts_with(pk_str_skip(head, unit), PK_STR("seconds\0"))
               : has_bsd44_mark(head, *word))
      return true;
  }
  return false;
}

bool pk_gmon_recognize(struct pk_str head) {
  struct pk_word_layout word;
  return (head.size >= 8 && pk_str_starts_with(head, PK_STR("gmon")) && !head.data[5]) ||
         guess_layout(head, &word);
}

// For an error that lies `distance` bytes after the reader's position.
static struct pk_error *error_here(const struct pk_gmon_file *file, size_t distance,
                                   struct pk_error *error) {
  return pk_input_at_offset(file->input, pk_reader_offset(&file->reader) + distance, error);
}

static struct pk_error *report_cut(struct pk_gmon_file *file, uint64_t offset, const char *what) {
  struct pk_input *input = file->input;
  pk_reader_skip(&file->reader, pk_reader_remaining(&file->reader));
  return pk_input_cut_short(
      input, input->size - offset,
      pk_input_at_offset(input, offset, pk_error_new("%s is cut short", what)));
}

static void collect_filled_bins(struct pk_gmon_file *file, const char *bins, uint32_t first,
                                uint32_t count) {
  for (uint32_t block = 0; block < count; block += 32) {
    const char *at = bins + 2 * (size_t)block;
    uint64_t any = 0;
    for (size_t i = 0; i < 64; i += 8)
      any |= pk_le64(at + i);
    if (!any)
      continue;
    PK_RESERVE(file->filled_bins, 32);
    struct pk_gmon_filled_bin *filled = file->filled_bins.data + file->filled_bins.size;
    for (uint32_t bin = block; bin < PK_MIN(block + 32, count); bin++, at += 2) {
      *filled = (struct pk_gmon_filled_bin){first + bin, pk_load16(at, file->word.big_endian)};
      filled += filled->samples != 0;
    }
    file->filled_bins.size = (size_t)(filled - file->filled_bins.data);
  }
}

static struct pk_error *read_bins(struct pk_gmon_file *file,
                                  struct pk_gmon_histogram_record record) {
  struct pk_reader *reader = &file->reader;
  uint32_t bin_count = record.range.bin_count;
  if (2 * (uint64_t)bin_count > pk_reader_remaining(reader))
    return report_cut(file, record.offset, "histogram");
  if (record.range.high < record.range.low || (bin_count && record.range.high == record.range.low))
    return pk_input_at_offset(file->input, record.offset,
                              pk_error_new("the histogram's range, 0x%" PRIx64 " to 0x%" PRIx64
                                           ", is empty",
                                           record.range.low, record.range.high));
  for (uint32_t done = 0, count; done < bin_count; done += count) {
    PK_TRY(pk_reader_need(reader, 2));
    count = (uint32_t)PK_MIN(bin_count - done, pk_reader_available(reader) / 2);
    collect_filled_bins(file, reader->at, done, count);
    reader->at += 2 * (size_t)count;
  }
  record.filled_end = file->filled_bins.size;
  file->info.records[PK_GMON_HISTOGRAM_TAG]++;
  if (bin_count)
    PK_PUSH(file->histograms, record);
  return NULL;
}

static struct pk_gmon_histogram_record start_histogram(const struct pk_gmon_file *file,
                                                       const char *at) {
  return (struct pk_gmon_histogram_record){
      .range = {pk_load_word(at, file->word), pk_load_word(at + file->word.size, file->word)},
      .offset = pk_reader_offset(&file->reader),
  };
}

static struct pk_error *read_gnu_histogram(struct pk_gmon_file *file) {
  struct pk_gmon_histogram_record record = start_histogram(file, file->reader.at + 1);
  const char *at = file->reader.at + 1 + 2 * (size_t)file->word.size;
  record.range.bin_count = pk_load32(at, file->word.big_endian);
  record.range.rate = pk_load32(at + 4, file->word.big_endian);
  memcpy(record.unit.name, at + 8, strnlen(at + 8, 15));
  record.unit.abbreviation = at[23];
  file->reader.at = at + 24;
  return read_bins(file, record);
}

static void read_gnu_arcs(struct pk_gmon_file *file) {
  const struct pk_word_layout word = file->word;
  const size_t size = 1 + 2 * word.size + 4;
  const char *at = file->reader.at, *last = file->reader.end - size;
  for (; at <= last && *at == PK_GMON_ARC_TAG; at += size)
    PK_PUSH(file->arcs,
            (struct pk_gmon_arc){pk_load_word(at + 1, word), pk_load_word(at + 1 + word.size, word),
                                 pk_load32(at + size - 4, word.big_endian)});
  file->reader.at = at;
}

static struct pk_error *read_block_counts(struct pk_gmon_file *file) {
  struct pk_reader *reader = &file->reader;
  uint64_t size =
      5 + (uint64_t)pk_load32(reader->at + 1, file->word.big_endian) * 2 * file->word.size;
  if (size > pk_reader_remaining(reader))
    return report_cut(file, pk_reader_offset(reader), "block count record");
  file->info.records[PK_GMON_BLOCK_COUNTS_TAG]++;
  PK_TRY(pk_reader_need(reader, size));
  const char *end = reader->at + size;
  for (reader->at += 5; reader->at < end; reader->at += 2 * (size_t)file->word.size)
    PK_PUSH(file->blocks,
            (struct pk_keyed){pk_load_word(reader->at, file->word),
                              pk_load_word(reader->at + file->word.size, file->word)});
  return NULL;
}

static struct pk_error *read_gnu_record(struct pk_gmon_file *file) {
  static const char *const names[] = {"histogram", "call arc", "block count record"};
  const size_t sizes[] = {1 + 2 * file->word.size + 24, 1 + 2 * file->word.size + 4, 5};
  struct pk_reader *reader = &file->reader;
  PK_TRY(pk_reader_need(reader, sizes[PK_GMON_HISTOGRAM_TAG]));
  unsigned tag = (uint8_t)*reader->at;
  if (tag > PK_GMON_BLOCK_COUNTS_TAG) {
    if (!pk_str_starts_with(pk_str_between(reader->at, reader->end), PK_STR("gmon")))
      return error_here(file, 0, pk_error_new("unknown record tag %u", tag));
    if (pk_reader_available(reader) < GNU_HEADER_SIZE)
      return report_cut(file, pk_reader_offset(reader), "header");
    file->is_at_header = true;
    return NULL;
  }
  if (pk_reader_available(reader) < sizes[tag])
    return report_cut(file, pk_reader_offset(reader), names[tag]);
  if (tag == PK_GMON_HISTOGRAM_TAG)
    return read_gnu_histogram(file);
  if (tag == PK_GMON_BLOCK_COUNTS_TAG)
    return read_block_counts(file);
  read_gnu_arcs(file);
  return NULL;
}

static struct pk_error *read_gnu_header(struct pk_gmon_file *file, struct pk_str head) {
  const struct pk_input *input = file->input;
  if (head.size < GNU_HEADER_SIZE)
    return error_here(file, 0, pk_error_new("the 20-byte header is cut short"));
  uint32_t version = pk_load32(head.data + 4, file->word.big_endian);
  if (version == LD_PROFILE_VERSION)
    return pk_error_new("%s: LD_PROFILE wrote this for a shared library; glibc's sprof reads it",
                        input->name);
  if (version > 1)
    return error_here(file, 4, pk_error_new("version %" PRIu32 " is not 0 or 1", version));
  file->info.version = version;
  pk_reader_skip(&file->reader, GNU_HEADER_SIZE);
  return NULL;
}

// The old layout has no mark: its bins must fit the file, and be 1 to 4,096 bytes wide.
static bool has_old_bsd_header(struct pk_str head, struct pk_word_layout word, uint64_t file_size) {
  size_t header_size = 2 * word.size + 4;
  if (head.size < header_size)
    return false;
  uint64_t low = pk_load_word(head.data, word), high = pk_load_word(head.data + word.size, word);
  uint64_t size = pk_load32(head.data + header_size - 4, word.big_endian);
  uint64_t bins = (size - header_size) / 2;
  return size > header_size && size <= file_size && size % 2 == 0 && low < high &&
         bins <= high - low && high - low <= 4096 * (bins + 1);
}

static struct pk_error *read_bsd_histogram(struct pk_gmon_file *file, struct pk_str head) {
  const struct pk_word_layout word = file->word;
  struct pk_reader *reader = &file->reader;
  bool is_bsd44 = has_bsd44_mark(head, word);
  size_t header_size = 2 * word.size + (is_bsd44 ? 24 : 4);
  // A number close to the mark is another version of it, and not the old layout's first two bins.
  size_t mark_offset = 2 * (size_t)word.size + 4;
  uint32_t mark =
      head.size < mark_offset + 4 ? 0 : pk_load32(head.data + mark_offset, word.big_endian);
  if (!is_bsd44 && mark >> 8 == PK_GMON_BSD44_MARK >> 8)
    return error_here(
        file, mark_offset,
        pk_error_new("version 0x%" PRIx32 " is not 4.4BSD's, 0x%x", mark, PK_GMON_BSD44_MARK));
  if (!is_bsd44 && !has_old_bsd_header(head, word, file->input->size))
    return pk_input_unrecognized(file->input, "not a gmon.out file");
  if (head.size < header_size)
    return error_here(file, 0, pk_error_new("the header is cut short"));
  struct pk_gmon_histogram_record record = start_histogram(file, head.data);
  const char *fields = head.data + 2 * (size_t)word.size;
  uint32_t size = pk_load32(fields, word.big_endian);
  if (size < header_size || size % 2)
    return pk_input_unrecognized(file->input, "not a gmon.out file");
  record.range.bin_count = (uint32_t)((size - header_size) / 2);
  record.range.rate = is_bsd44 ? pk_load32(fields + 8, word.big_endian) : PK_GMON_OLD_BSD_RATE;
  record.unit = (struct pk_gmon_unit){"seconds", 's'};
  memcpy(file->bsd_start, head.data, mark_offset);
  pk_reader_skip(reader, header_size);
  return read_bins(file, record);
}

// The BSD layouts do not mark the end of their arcs. Another run of the program starts with the
// same size, and with the same range or 4.4BSD's mark.
static bool is_at_bsd_header(const struct pk_gmon_file *file) {
  struct pk_str next = pk_str_between(file->reader.at, file->reader.end);
  size_t range_size = 2 * (size_t)file->word.size;
  return memcmp(next.data + range_size, file->bsd_start + range_size, 4) == 0 &&
         (memcmp(next.data, file->bsd_start, range_size) == 0 || has_bsd44_mark(next, file->word));
}

static struct pk_error *read_bsd_arc(struct pk_gmon_file *file) {
  const struct pk_word_layout word = file->word;
  const size_t size = 3 * (size_t)word.size;
  struct pk_reader *reader = &file->reader;
  PK_TRY(pk_reader_need(reader, HEAD_SIZE));
  if (pk_reader_available(reader) < size)
    return report_cut(file, pk_reader_offset(reader), "call arc");
  if (is_at_bsd_header(file)) {
    file->is_at_header = true;
    return NULL;
  }
  PK_PUSH(file->arcs,
          (struct pk_gmon_arc){pk_load_word(reader->at, word),
                               pk_load_word(reader->at + word.size, word),
                               pk_load_word(reader->at + size - word.size, file->bsd_count)});
  reader->at += size;
  return NULL;
}

static void clear_part(struct pk_gmon_file *file) {
  file->histograms.size = file->filled_bins.size = file->arcs.size = file->blocks.size = 0;
}

static bool part_is_full(const struct pk_gmon_file *file) {
  return file->histograms.size + file->filled_bins.size + file->arcs.size + file->blocks.size >=
         ITEMS_PER_PART;
}

static struct pk_error *fill_part(struct pk_gmon_file *file) {
  while (pk_gmon_file_has_next(file) && !file->is_at_header && !part_is_full(file))
    PK_TRY(file->info.is_gnu ? read_gnu_record(file) : read_bsd_arc(file));
  file->info.records[PK_GMON_ARC_TAG] += file->arcs.size;
  return NULL;
}

static struct pk_error *read_header(struct pk_gmon_file *file) {
  file->is_at_header = false;
  file->info = (struct pk_gmon_file_info){.path = file->info.path};
  PK_TRY(pk_reader_need(&file->reader, HEAD_SIZE));
  struct pk_str head = pk_str_between(file->reader.at, file->reader.end);
  struct pk_word_layout own;
  if (guess_layout(head, &own) &&
      (own.size != file->word.size || own.big_endian != file->word.big_endian))
    return pk_error_new("%s: the profile does not fit the executable: it is %u-bit %s-endian, and "
                        "the executable is %u-bit %s-endian",
                        file->input->name, 8 * own.size, own.big_endian ? "big" : "little",
                        8 * file->word.size, file->word.big_endian ? "big" : "little");
  bool is_gnu = file->info.is_gnu = pk_str_starts_with(head, PK_STR("gmon"));
  if (file->layout != PK_GMON_ANY_LAYOUT && is_gnu != (file->layout == PK_GMON_GNU))
    return pk_error_new("%s: not in the layout that -O names; leave that out", file->input->name);
  return is_gnu ? read_gnu_header(file, head) : read_bsd_histogram(file, head);
}

struct pk_error *pk_gmon_file_read_first(struct pk_gmon_file *file,
                                         const struct pk_gmon_files *options, size_t index) {
  pk_input_close(file->input);
  file->info.path = options->paths[index];
  file->layout = options->layout;
  file->word = options->program->word;
  file->bsd_count =
      (struct pk_word_layout){pk_gmon_bsd_count_size(options->program), file->word.big_endian};
  PK_TRY(pk_input_take(index ? NULL : options->first, file->info.path, options->recover,
                       &file->input));
  pk_reader_start(&file->reader, file->input, 0, file->input->size, WINDOW_SIZE);
  file->is_at_header = true;
  return pk_gmon_file_read_next(file);
}

struct pk_error *pk_gmon_file_read_next(struct pk_gmon_file *file) {
  clear_part(file);
  if (file->is_at_header)
    PK_TRY(read_header(file));
  return fill_part(file);
}

bool pk_gmon_fits_old_bsd(struct pk_str head, uint64_t file_size) {
  for (unsigned choice = 0; choice < WORD_LAYOUTS; choice++) {
    struct pk_word_layout word = word_layout(choice);
    if (has_old_bsd_header(head, word, file_size) &&
        (file_size - pk_load32(head.data + 2 * (size_t)word.size, word.big_endian)) %
                (3 * (size_t)word.size) ==
            0)
      return true;
  }
  return false;
}
