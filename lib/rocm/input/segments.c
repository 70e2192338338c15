#include "segments.h"

#include "page_breaks.h"
#include "profkit/support/io/reader.h"
#include "scan.h"

#include <ctype.h>

enum { ALWAYS_SEARCHED_SIZE = 1 << 20, WINDOW_SIZE = 1 << 17, HEADER_LIMIT = 100000 };

// These rise through one recording, and start again with the next.
static const enum pk_roc_role rising_roles[] = {PK_ROLE_START, PK_ROLE_CORRELATION,
                                                PK_ROLE_DISPATCH};

// Neighbouring rows may be in any order, so a spot is compared by its highest values.
struct spot_check {
  uint64_t spot, current_spot;
  uint64_t highest[PK_COUNT(rising_roles)], highest_before[PK_COUNT(rising_roles)];
  bool has_fallen;
};

static void finish_spot(struct spot_check *check) {
  for (size_t i = 0; i < PK_COUNT(rising_roles); i++) {
    check->has_fallen |= check->highest[i] < check->highest_before[i];
    check->highest_before[i] = check->highest[i];
    check->highest[i] = 0;
  }
  check->current_spot = check->spot;
}

static struct pk_error *check_row(void *context, const uint64_t *row) {
  struct spot_check *check = context;
  if (check->spot != check->current_spot)
    finish_spot(check);
  for (size_t i = 0; i < PK_COUNT(rising_roles); i++)
    check->highest[i] = PK_MAX(check->highest[i], row[rising_roles[i]]);
  return NULL;
}

static bool looks_like_one_file(struct pk_input *input, struct pk_strpool *names) {
  if (input->size <= ALWAYS_SEARCHED_SIZE)
    return false;
  struct spot_check check = {0};
  struct pk_roc_row_consumer consumer = {.names = names, .take = check_row, .context = &check};
  for (size_t i = 0; i < PK_COUNT(rising_roles); i++)
    consumer.roles |= PK_ROLE_BIT(rising_roles[i]);
  PK_AUTO(pk_roc_layout) layout = {0};
  struct pk_error *error =
      pk_roc_layout_read(input, (struct pk_roc_segment){0, input->size}, &layout);
  bool has_fault = error || layout.schema.content == PK_HOLDS_STATISTICS;
  if (!has_fault)
    error = pk_roc_spot_check_rows(input, &layout, &consumer, &check.spot, &has_fault);
  finish_spot(&check);
  has_fault |= error != NULL;
  pk_error_free(error);
  return !has_fault && !check.has_fallen;
}

// Every row has a number, mostly near its end. In a title, digits follow a letter, `_` or `[`.
static bool has_number(struct pk_str line) {
  for (size_t i = line.size; i--;) {
    unsigned char before = i ? (unsigned char)line.data[i - 1] : ',';
    if (pk_is_digit(line.data[i]) && !pk_is_digit((char)before) && !isalpha(before) &&
        before != '_' && before != '[')
      return true;
  }
  return false;
}

static struct pk_error *split_at_headers(struct pk_input *input, uint64_t first_header,
                                         struct pk_roc_segments *segments) {
  const struct pk_str byte_order_mark = PK_STR("\xef\xbb\xbf");
  PK_AUTO(pk_reader) reader = {0};
  PK_AUTO(pk_roc_layout) layout = {0};
  pk_reader_start(&reader, input, first_header, input->size, WINDOW_SIZE);
  while (pk_reader_remaining(&reader)) {
    uint64_t offset = pk_reader_offset(&reader);
    struct pk_str line;
    PK_TRY(pk_reader_line(&reader, &line));
    size_t mark = pk_str_starts_with(line, byte_order_mark) ? byte_order_mark.size : 0;
    if (offset == first_header || line.size > input->head.size || has_number(line) ||
        !pk_roc_find_header(pk_str_skip(line, mark), &layout))
      continue;
    if (segments->size == HEADER_LIMIT)
      return pk_input_on_line(input, offset,
                              pk_error_new("the file has more than %d headers", HEADER_LIMIT));
    PK_LAST(*segments).end = offset;
    PK_PUSH(*segments, (struct pk_roc_segment){offset + mark, input->size});
  }
  return NULL;
}

struct pk_error *pk_roc_find_segments(struct pk_input *input, struct pk_strpool *names,
                                      unsigned threads, struct pk_roc_segments *segments) {
  PK_PUSH(*segments, (struct pk_roc_segment){0, input->size});
  PK_AUTO(pk_roc_layout) first = {0};
  if (!pk_roc_find_header(pk_buffer_str(&input->head), &first) || looks_like_one_file(input, names))
    return NULL;
  PK_TRY(split_at_headers(input, first.header_offset, segments));
  if (segments->size > 1)
    segments->size = pk_roc_join_pages(input, names, threads, segments->data, segments->size);
  return NULL;
}
