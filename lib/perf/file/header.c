// A file starts with
//   "PERFILE2" size:u64 attr_entry_size:u64 attrs:section data:section unused:section
//   features:u64[4]
// where a section is offset:u64 size:u64. An attr entry ends in the section of its ids, and a
// section for each feature follows the data. A pipe has only the first two fields.
#include "format.h"

#include <inttypes.h>

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, SECTION_SIZE = 16, SMALLEST_ATTR = 64 };
enum { FEATURE_WORDS = 4, HOST_NAME_FEATURE = 3, SECTION_LIMIT = 256 << 20 };

struct section {
  uint64_t offset, size;
};

static struct section take_section(struct pk_perf_cursor *cursor) {
  uint64_t offset = pk_perf_take64(cursor);
  return (struct section){offset, pk_perf_take64(cursor)};
}

static bool lies_within(const struct pk_input *input, struct section section) {
  return section.offset <= input->size && section.size <= input->size - section.offset;
}

static struct pk_error *load(const struct pk_input *input, struct section section, const char *what,
                             struct pk_buffer *into) {
  if (!lies_within(input, section) || section.size > SECTION_LIMIT)
    return pk_input_at_offset(input, PK_MIN(section.offset, input->size),
                              pk_error_new("the table of %s is cut short or damaged", what));
  into->size = 0;
  PK_TRY(pk_input_read(input, section.offset, pk_buffer_reserve(into, section.size), section.size));
  into->size = section.size;
  return NULL;
}

static struct pk_error *read_events(struct pk_perf_recording *recording, struct section attrs,
                                    uint64_t entry_size) {
  const struct pk_input *input = recording->streams.data[0];
  if (entry_size < SMALLEST_ATTR + SECTION_SIZE || attrs.size % entry_size)
    return pk_input_at_offset(
        input, PIPE_HEADER_SIZE,
        pk_error_new("an event's description cannot have %" PRIu64 " bytes", entry_size));
  PK_AUTO(pk_buffer) entries = {0};
  PK_AUTO(pk_buffer) ids = {0};
  PK_TRY(load(input, attrs, "events", &entries));
  uint64_t id_bytes = 0;
  for (size_t at = 0; at < entries.size; at += entry_size) {
    struct pk_perf_cursor entry =
        pk_perf_cursor_start(recording, (struct pk_str){entries.data + at, entry_size});
    struct pk_str attr = pk_cursor_take(&entry.bytes, entry_size - SECTION_SIZE);
    PK_TRY(load(input, take_section(&entry), "event ids", &ids));
    id_bytes += ids.size;
    if (id_bytes > input->size)
      return pk_input_at_offset(input, attrs.offset + at, pk_error_new("the events' ids overlap"));
    PK_TRY(pk_input_at_offset(input, attrs.offset + at,
                              pk_perf_add_event(recording, attr, pk_buffer_str(&ids))));
  }
  return NULL;
}

// A 32-bit big-endian machine writes the bits as 32-bit words. Every recording has a host name.
static void take_feature_bits(struct pk_perf_cursor *cursor, uint64_t bits[FEATURE_WORDS]) {
  for (size_t i = 0; i < FEATURE_WORDS; i++)
    bits[i] = pk_perf_take64(cursor);
  if (!cursor->big_endian || bits[0] >> HOST_NAME_FEATURE & 1 ||
      !(bits[0] >> (32 + HOST_NAME_FEATURE) & 1))
    return;
  for (size_t i = 0; i < FEATURE_WORDS; i++)
    bits[i] = bits[i] << 32 | bits[i] >> 32;
}

static struct pk_error *report_cut_features(struct pk_input *input) {
  return pk_input_cut_short(
      input, 0,
      pk_input_at_offset(input, input->size,
                         pk_error_new("the table of build ids and event names is cut short")));
}

static struct pk_error *read_features(struct pk_perf_recording *recording, uint64_t table,
                                      const uint64_t bits[FEATURE_WORDS]) {
  struct pk_input *input = recording->streams.data[0];
  PK_AUTO(pk_buffer) bytes = {0};
  for (unsigned feature = 0; feature < 64 * FEATURE_WORDS; feature++) {
    if (!(bits[feature / 64] >> feature % 64 & 1))
      continue;
    struct section entry = {table, SECTION_SIZE};
    table += SECTION_SIZE;
    if (!lies_within(input, entry))
      return report_cut_features(input);
    PK_TRY(load(input, entry, "features", &bytes));
    struct pk_perf_cursor cursor = pk_perf_cursor_start(recording, pk_buffer_str(&bytes));
    struct section section = take_section(&cursor);
    if (!lies_within(input, section))
      return report_cut_features(input);
    if (!pk_perf_uses_feature(feature))
      continue;
    PK_TRY(load(input, section, "features", &bytes));
    PK_TRY(pk_input_at_offset(input, section.offset,
                              pk_perf_read_feature(recording, feature, pk_buffer_str(&bytes))));
  }
  return NULL;
}

// perf completes the header when it exits. The records of one that was killed run to the file's
// end.
static struct pk_error *accept_unfinished(struct pk_input *input, struct section data,
                                          struct pk_perf_layout *layout) {
  layout->data_begin = PK_MIN(data.offset, input->size);
  layout->data_end = input->size;
  const char *cause = data.size
                          ? "the recording is cut short"
                          : "the recording is cut short: perf was killed, or is still running";
  return pk_input_cut_short(input, 0,
                            pk_input_at_offset(input, input->size, pk_error_new("%s", cause)));
}

struct pk_error *pk_perf_read_header(struct pk_perf_recording *recording,
                                     struct pk_perf_layout *layout) {
  struct pk_input *input = recording->streams.data[0];
  struct pk_str head = pk_buffer_str(&input->head);
  if (!pk_perf_recognize(head))
    return pk_input_unrecognized(input, "not a perf recording");
  if (pk_str_starts_with(head, PK_STR("PERFFILE")))
    return pk_error_new("%s: this is the format of perf before 2012, which is not read",
                        input->name);
  recording->big_endian = head.data[0] == '2';
  struct pk_perf_cursor cursor = pk_perf_cursor_start(recording, pk_str_skip(head, 8));
  uint64_t header_size = pk_perf_take64(&cursor);
  recording->is_pipe = header_size == PIPE_HEADER_SIZE;
  *layout = (struct pk_perf_layout){PIPE_HEADER_SIZE, input->size};
  if (recording->is_pipe)
    return NULL;

  uint64_t entry_size = pk_perf_take64(&cursor), features[FEATURE_WORDS];
  struct section attrs = take_section(&cursor), data = take_section(&cursor);
  take_section(&cursor);
  take_feature_bits(&cursor, features);
  if (cursor.bytes.fault || header_size < FILE_HEADER_SIZE)
    return pk_input_at_offset(input, 0, pk_error_new("the header is cut short or damaged"));
  PK_TRY(read_events(recording, attrs, entry_size));
  layout->is_directory = features[0] >> PK_PERF_DIRECTORY_FEATURE & 1;
  if (!data.size || !lies_within(input, data))
    return accept_unfinished(input, data, layout);
  layout->data_begin = data.offset;
  layout->data_end = data.offset + data.size;
  return read_features(recording, layout->data_end, features);
}
