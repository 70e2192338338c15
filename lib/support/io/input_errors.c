// Messages about a place in an input.
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/reader.h"

#include <inttypes.h>

enum { BLOCK_SIZE = 1 << 17 };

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
