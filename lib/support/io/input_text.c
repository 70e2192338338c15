// An input as UTF-8 text.
#include "input_bytes.h"

#include "profkit/support/io/reader.h"

#include <errno.h>
#include <iconv.h>

enum { BLOCK_SIZE = 1 << 17 };

static const struct mark {
  struct pk_str bytes;
  const char *encoding; // null for UTF-8
} byte_order_marks[] = {
    {PK_STR_INIT("\xef\xbb\xbf")},           {PK_STR_INIT("\xff\xfe\0\0"), "UTF-32"},
    {PK_STR_INIT("\0\0\xfe\xff"), "UTF-32"}, {PK_STR_INIT("\xff\xfe"), "UTF-16"},
    {PK_STR_INIT("\xfe\xff"), "UTF-16"},
};

static const struct mark *find_mark(const struct pk_input *input) {
  for (size_t i = 0; i < PK_COUNT(byte_order_marks); i++)
    if (pk_str_starts_with(pk_buffer_str(&input->head), byte_order_marks[i].bytes))
      return &byte_order_marks[i];
  return NULL;
}

static struct pk_error *convert_text(struct pk_input *input, iconv_t converter,
                                     struct pk_spool *spool) {
  PK_AUTO_FREE char *block = pk_alloc(BLOCK_SIZE, 1);
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, input, 0, input->size, BLOCK_SIZE / 2);
  while (pk_reader_remaining(&reader)) {
    PK_TRY(pk_reader_need(&reader, 4));
    char *from = (char *)reader.at, *to = block;
    size_t from_size = pk_reader_available(&reader), to_size = BLOCK_SIZE;
    iconv(converter, &from, &from_size, &to, &to_size);
    uint64_t offset = pk_reader_offset(&reader);
    if (from == reader.at && errno == EINVAL)
      return pk_input_cut_short(
          input, from_size,
          pk_input_at_offset(input, offset, pk_error_new("the last character is cut short")));
    if (from == reader.at)
      return pk_input_at_offset(input, offset,
                                pk_error_new("not the encoding that the byte-order mark names"));
    reader.at = from;
    PK_TRY(pk_spool_append(spool, pk_str_between(block, to)));
  }
  return NULL;
}

static struct pk_error *spool_as_utf8(struct pk_input *input, const char *encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1)
    return pk_error_from_errno("%s: cannot convert from %s", input->name, encoding);
  PK_AUTO(pk_spool) *spool = pk_spool_new();
  struct pk_error *error = convert_text(input, converter, spool);
  iconv_close(converter);
  PK_TRY(error);
  pk_input_switch_to_spool(input, &spool);
  return NULL;
}

// Text that is known to be cut may end in half a number that looks whole.
static struct pk_error *drop_unfinished_line(struct pk_input *input) {
  size_t size = PK_MIN(input->size, PK_LINE_LIMIT);
  PK_AUTO_FREE char *tail = pk_alloc(size, 1);
  PK_TRY(pk_input_read(input, input->size - size, tail, size));
  const char *newline = memrchr(tail, input->newline, size);
  input->size -= newline ? (size_t)(tail + size - newline - 1) : size;
  return pk_input_read_head(input);
}

struct pk_error *pk_input_decode_text(struct pk_input *input) {
  const struct mark *mark = find_mark(input);
  if (mark && mark->encoding) {
    PK_TRY(spool_as_utf8(input, mark->encoding));
  } else if (mark) {
    input->start += mark->bytes.size;
    input->size -= mark->bytes.size;
  }
  PK_TRY(pk_input_read_head(input));
  struct pk_str head = pk_buffer_str(&input->head);
  if (!pk_str_contains(head, PK_STR("\n")) && pk_str_contains(head, PK_STR("\r")))
    input->newline = '\r';
  return input->loss ? drop_unfinished_line(input) : NULL;
}

struct pk_error *pk_input_decode_if_marked(struct pk_input *input) {
  return find_mark(input) ? pk_input_decode_text(input) : NULL;
}
