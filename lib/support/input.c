#include "profkit/support/input.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/file.h"
#include "profkit/support/reader.h"
#include "stream.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_SIZE = 1 << 16, BLOCK_SIZE = 1 << 17 };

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

static struct pk_error *read_head(struct pk_input *input) {
  size_t size = PK_MIN(input->size, HEAD_SIZE);
  input->head.size = 0;
  PK_TRY(pk_input_read(input, 0, pk_buffer_reserve(&input->head, size), size));
  input->head.size = size;
  return NULL;
}

static void release_bytes(struct pk_input *input) {
  if (input->fd >= 0)
    close(input->fd);
  pk_spool_free(input->spool);
}

static void switch_to_spool(struct pk_input *input, struct pk_spool **spool) {
  release_bytes(input);
  input->fd = -1;
  input->spool = *spool;
  input->start = 0;
  input->size = pk_spool_size(*spool);
  *spool = NULL;
}

static struct pk_error *spool_stream(struct pk_input *input) {
  PK_AUTO(pk_spool) *spool = pk_spool_new();
  PK_TRY(pk_stream_copy(input, spool));
  switch_to_spool(input, &spool);
  return read_head(input);
}

static struct pk_input *new_input(const char *name) {
  struct pk_input *input = PK_NEW(struct pk_input, 1);
  input->name = pk_strdup(name);
  input->newline = '\n';
  input->fd = -1;
  return input;
}

static struct pk_error *open_descriptor(const char *path, bool recover, struct pk_input **result) {
  bool is_stdin = strcmp(path, "-") == 0;
  struct pk_input *input = *result = new_input(is_stdin ? "<stdin>" : path);
  input->recover = recover;
  input->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  return input->fd < 0 ? pk_error_from_errno("%s", input->name) : NULL;
}

// The input has its stamp.
static struct pk_error *start_file(struct pk_input *input) {
  input->is_file = true;
  input->size = input->stamp.size;
  PK_TRY(read_head(input));
  return pk_is_gzip(pk_buffer_str(&input->head)) ? spool_stream(input) : NULL;
}

static _Atomic(const char *) previewed_path;
static struct pk_input *previewed;

struct pk_error *pk_input_preview(const char *path, bool recover, const struct pk_input **input) {
  previewed_path = NULL;
  pk_input_close(previewed);
  struct pk_error *error = pk_input_open(path, recover, &previewed);
  *input = previewed;
  PK_TRY(error);
  previewed_path = path;
  return find_mark(previewed) ? pk_input_decode_text(previewed) : NULL;
}

struct pk_error *pk_input_open(const char *path, bool recover, struct pk_input **result) {
  const char *kept = previewed_path;
  if (kept && strcmp(kept, path) == 0 && atomic_exchange(&previewed_path, NULL)) {
    *result = previewed;
    previewed = NULL;
    return NULL;
  }
  PK_TRY(open_descriptor(path, recover, result));
  struct pk_input *input = *result;
  struct stat status;
  if (fstat(input->fd, &status) != 0)
    return pk_error_from_errno("%s", input->name);
  if (!S_ISREG(status.st_mode) || lseek(input->fd, 0, SEEK_CUR) != 0)
    return spool_stream(input);
  PK_TRY(pk_error_within(pk_stamp_take(input->fd, &status, &input->stamp), "%s", input->name));
  return start_file(input);
}

struct pk_error *pk_input_reopen(const char *path, bool recover, const struct pk_stamp *stamp,
                                 struct pk_input **input) {
  PK_TRY(open_descriptor(path, recover, input));
  (*input)->stamp = *stamp;
  return start_file(*input);
}

struct pk_input *pk_input_from_spool(const char *name, struct pk_spool *spool) {
  struct pk_input *input = new_input(name);
  switch_to_spool(input, &spool);
  return input;
}

void pk_input_close(struct pk_input *input) {
  if (!input)
    return;
  release_bytes(input);
  pk_buffer_cleanup(&input->head);
  pk_error_free(input->loss);
  free(input->name);
  free(input);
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
  switch_to_spool(input, &spool);
  return NULL;
}

// Text that is known to be cut may end in half a number that looks whole.
static struct pk_error *drop_unfinished_line(struct pk_input *input) {
  size_t size = PK_MIN(input->size, PK_LINE_LIMIT);
  PK_AUTO_FREE char *tail = pk_alloc(size, 1);
  PK_TRY(pk_input_read(input, input->size - size, tail, size));
  const char *newline = memrchr(tail, input->newline, size);
  input->size -= newline ? (size_t)(tail + size - newline - 1) : size;
  return read_head(input);
}

struct pk_error *pk_input_decode_text(struct pk_input *input) {
  const struct mark *mark = find_mark(input);
  if (mark && mark->encoding) {
    PK_TRY(spool_as_utf8(input, mark->encoding));
  } else if (mark) {
    input->start += mark->bytes.size;
    input->size -= mark->bytes.size;
  }
  PK_TRY(read_head(input));
  struct pk_str head = pk_buffer_str(&input->head);
  if (!pk_str_contains(head, PK_STR("\n")) && pk_str_contains(head, PK_STR("\r")))
    input->newline = '\r';
  return input->loss ? drop_unfinished_line(input) : NULL;
}

struct pk_error *pk_input_check(const struct pk_input *input) {
  return input->spool
             ? NULL
             : pk_error_within(pk_stamp_check(input->fd, &input->stamp), "%s", input->name);
}

struct pk_error *pk_input_blame_change(const struct pk_input *input, struct pk_error *error) {
  struct pk_error *change = error ? pk_input_check(input) : NULL;
  if (!change)
    return error;
  pk_error_free(error);
  return change;
}

struct pk_error *pk_input_read(const struct pk_input *input, uint64_t offset, void *into,
                               size_t size) {
  if (input->spool)
    return pk_spool_read(input->spool, input->start + offset, into, size);
  PK_TRY(pk_error_within(pk_file_read_at(input->fd, input->start + offset, into, size), "%s",
                         input->name));
  return pk_input_check(input);
}

struct pk_error *pk_input_read_all(const struct pk_input *input, struct pk_buffer *into) {
  into->size = 0;
  PK_TRY(pk_input_read(input, 0, pk_buffer_reserve(into, input->size), input->size));
  into->size = input->size;
  return NULL;
}

struct pk_error *pk_input_at_offset(const struct pk_input *input, uint64_t offset,
                                    struct pk_error *error) {
  return pk_error_within(error, "%s: offset %" PRIu64, input->name, offset);
}

struct pk_error *pk_input_find_line(const struct pk_input *input, uint64_t offset, uint64_t *line) {
  PK_AUTO(pk_reader) reader = {0};
  pk_reader_start(&reader, input, 0, offset, BLOCK_SIZE);
  uint64_t newlines = 0;
  for (; pk_reader_remaining(&reader); reader.at = reader.end) {
    PK_TRY(pk_reader_need(&reader, 1));
    for (const char *at = reader.at; at < reader.end; at++)
      newlines += *at == input->newline;
  }
  *line = newlines + 1;
  return NULL;
}

struct pk_error *pk_input_on_line(const struct pk_input *input, uint64_t offset,
                                  struct pk_error *error) {
  uint64_t line = 0;
  struct pk_error *read_error = error ? pk_input_find_line(input, offset, &line) : NULL;
  if (!read_error)
    return pk_error_within(error, "%s:%" PRIu64, input->name, line);
  pk_error_free(error);
  return read_error;
}

struct pk_error *pk_input_unrecognized(const struct pk_input *input, const char *cause) {
  struct pk_error *error =
      pk_error_new("%s: %s%s", input->name, cause, input->size ? "" : " (the file is empty)");
  pk_put_str(&error->unrecognized, pk_buffer_str(&input->head));
  return error;
}

struct pk_error *pk_input_cut_short(struct pk_input *input, uint64_t lost, struct pk_error *error) {
  if (!input->recover) {
    pk_put_format(&error->message, "; --recover uses the complete records before it");
    return error;
  }
  if (lost)
    pk_put_format(&error->message, "; left out the last %" PRIu64 " byte%s and whatever followed",
                  lost, pk_plural(lost));
  else
    pk_put_format(&error->message, "; whatever followed is lost");
  pk_error_free(input->loss);
  input->loss = error;
  return NULL;
}

void pk_input_report_loss(const struct pk_input *input) {
  if (input->loss)
    pk_warn("%s", input->loss->message.data);
}
