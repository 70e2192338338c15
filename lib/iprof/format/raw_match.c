// Finds out whether a raw profile is another run of a known binary. Equal sizes prove nothing, so
// all that the compiler fixed is compared.
#include "raw.h"

enum { MASKED_RECORDS = 16 };

// Ones in the bytes that are the same in every run, for several records in a row.
struct mask {
  char bytes[MASKED_RECORDS * PK_RAW_MAX_RECORD_SIZE];
  size_t size;
};

static void make_mask(const struct pk_raw_header *header, struct mask *mask) {
  const struct pk_raw_record_layout *layout = &header->layout;
  mask->size = (size_t)MASKED_RECORDS * layout->size;
  memset(mask->bytes, 0xff, mask->size);
  for (char *record = mask->bytes; record < mask->bytes + mask->size; record += layout->size) {
    memset(record + layout->function, 0, layout->counter_count - layout->function);
    if (header->shape.version < 8)
      memset(record + PK_RAW_COUNTER_POINTER, 0, header->word.size);
  }
}

static bool are_equal_under(const struct mask *mask, const char *a, const char *b, size_t size) {
  if (memcmp(a, b, size) == 0)
    return true;
  uint64_t differences = 0;
  for (size_t done = 0; done < size; done += mask->size) {
    size_t words = PK_MIN(size - done, mask->size) / 8;
    for (size_t i = 0; i < words; i++)
      differences |=
          (pk_le64(a + done + 8 * i) ^ pk_le64(b + done + 8 * i)) & pk_le64(mask->bytes + 8 * i);
  }
  return !differences;
}

// Before version 8, a record has the address of its counters.
static bool have_same_counters(const struct pk_raw_binary *binary,
                               const struct pk_raw_header *header, const char *known,
                               const char *records, size_t size) {
  uint64_t differences = 0;
  for (size_t at = PK_RAW_COUNTER_POINTER; at < size; at += header->layout.size)
    differences |= (pk_load_word(known + at, header->word) - binary->counter_delta) ^
                   (pk_load_word(records + at, header->word) - header->counter_delta);
  return !differences;
}

static void compare_functions(const struct pk_raw_header *header, const char *known,
                              const char *records, size_t size, struct pk_raw_match *match) {
  struct pk_word_layout word = header->word;
  size_t at = header->layout.function, step = header->layout.size;
  for (; !match->has_slide && at < size; at += step) {
    uint64_t before = pk_load_word(known + at, word), now = pk_load_word(records + at, word);
    match->has_slide = before;
    match->slide = now - before;
    match->moved_apart |= !before != !now;
  }
  uint64_t differences = 0, slide = match->slide;
  for (; at < size; at += step) {
    uint64_t before = pk_load_word(known + at, word);
    differences |= pk_load_word(records + at, word) ^ (before ? before + slide : 0);
  }
  match->moved_apart |= differences != 0;
}

static struct pk_error *match_records(const struct pk_raw_binary *binary, struct pk_reader *reader,
                                      const struct pk_input *input,
                                      const struct pk_raw_header *header,
                                      struct pk_raw_match *match) {
  struct mask mask;
  make_mask(header, &mask);
  size_t window = PK_RAW_WINDOW / mask.size * mask.size;
  pk_reader_start(reader, input, header->records, header->records + binary->records.size, window);
  for (const char *known = binary->records.data; match->is_same && pk_reader_remaining(reader);) {
    PK_TRY(pk_reader_need(reader, window));
    size_t size = pk_reader_available(reader);
    match->is_same =
        are_equal_under(&mask, known, reader->at, size) &&
        (header->shape.version >= 8 || have_same_counters(binary, header, known, reader->at, size));
    if (binary->has_call_sites)
      compare_functions(header, known, reader->at, size, match);
    known += size;
    reader->at += size;
  }
  return NULL;
}

static struct pk_error *match_bytes(struct pk_str known, struct pk_reader *reader,
                                    const struct pk_input *input, uint64_t offset, bool *is_same) {
  pk_reader_start(reader, input, offset, offset + known.size, PK_RAW_WINDOW);
  while (*is_same && known.size) {
    PK_TRY(pk_reader_need(reader, 1));
    struct pk_str part = pk_str_between(reader->at, reader->end);
    *is_same = pk_str_starts_with(known, part);
    known = pk_str_skip(known, part.size);
    reader->at = reader->end;
  }
  return NULL;
}

struct pk_error *pk_raw_binary_match(const struct pk_raw_binary *binary, struct pk_reader *reader,
                                     const struct pk_input *input,
                                     const struct pk_raw_header *header,
                                     struct pk_raw_match *match) {
  *match = (struct pk_raw_match){.is_same = binary->table};
  if (!match->is_same)
    return NULL;
  PK_TRY(match_records(binary, reader, input, header, match));
  PK_TRY(match_bytes(pk_buffer_str(&binary->names), reader, input, header->names, &match->is_same));
  return match_bytes(pk_buffer_str(&binary->vtable_names), reader, input, header->vtable_names,
                     &match->is_same);
}
