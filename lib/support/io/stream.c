#include "stream.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/decompress.h"
#include "profkit/support/io/file.h"

enum { BLOCK_SIZE = 1 << 17 };

// Up to this size, data may expand any number of times.
enum { UNLIMITED_SIZE = 128 << 20 };

struct stream {
  struct pk_input *input;
  struct pk_spool *spool;
  struct pk_str unused; // the rest of `block`
  uint64_t taken;
  bool has_ended;
  struct pk_buffer block, unpacked;
  const struct pk_decompressor *decompressor; // null for plain data
  void *state;
  struct pk_progress progress;
};

static void stream_cleanup(struct stream *stream) {
  pk_buffer_cleanup(&stream->block);
  pk_buffer_cleanup(&stream->unpacked);
  if (stream->decompressor)
    stream->decompressor->finish(stream->state);
  pk_progress_cleanup(&stream->progress);
}

// Leaves `unused` empty only at the end.
static struct pk_error *refill(struct stream *stream) {
  if (stream->unused.size || stream->has_ended)
    return NULL;
  const struct pk_input *input = stream->input;
  char *block = pk_buffer_reserve(&stream->block, BLOCK_SIZE);
  size_t size = BLOCK_SIZE;
  if (input->is_file) {
    size = PK_MIN(size, input->size - stream->taken);
    PK_TRY(pk_input_read(input, stream->taken, block, size));
  } else {
    PK_TRY(pk_error_within(pk_file_read(input->fd, block, &size), "%s", input->name));
  }
  stream->unused = (struct pk_str){block, size};
  stream->taken += size;
  stream->has_ended = size < BLOCK_SIZE;
  return NULL;
}

static struct pk_error *append(struct stream *stream, struct pk_str bytes) {
  pk_progress_advance(&stream->progress, bytes.size);
  return pk_spool_append(stream->spool, bytes);
}

static struct pk_error *describe_fault(const struct stream *stream, const char *fault) {
  return pk_input_at_offset(stream->input, pk_spool_size(stream->spool),
                            pk_error_new("%s data is %s", stream->decompressor->name, fault));
}

static struct pk_error *check_limits(const struct stream *stream, enum pk_unpack_status status) {
  const struct pk_decompressor *decompressor = stream->decompressor;
  uint64_t size = pk_spool_size(stream->spool), packed_size = stream->taken - stream->unused.size;
  struct pk_error *error;
  if (status == PK_UNPACK_WINDOW_TOO_LARGE)
    error = pk_error_new("%s data needs more than 256 MB to unpack", decompressor->name);
  else if (size > UNLIMITED_SIZE && size / decompressor->max_expansion > packed_size)
    error = pk_error_new("%s data expands to more than %u times its size", decompressor->name,
                         decompressor->max_expansion);
  else
    return NULL;
  error->hint = decompressor->advice;
  return pk_error_within(error, "%s", stream->input->name);
}

// The status stays PK_UNPACK_MORE if the data ends first.
static struct pk_error *unpack_member(struct stream *stream, enum pk_unpack_status *status) {
  bool may_go_on = true;
  for (*status = PK_UNPACK_MORE; *status == PK_UNPACK_MORE && may_go_on;) {
    PK_TRY(refill(stream));
    bool has_input = stream->unused.size;
    stream->unpacked.size = 0;
    pk_buffer_reserve(&stream->unpacked, BLOCK_SIZE);
    *status = stream->decompressor->unpack(stream->state, &stream->unused, &stream->unpacked);
    PK_TRY(append(stream, pk_buffer_str(&stream->unpacked)));
    PK_TRY(check_limits(stream, *status));
    may_go_on = has_input || stream->unpacked.size;
  }
  return NULL;
}

static struct pk_error *skip_padding(struct stream *stream) {
  for (;; stream->unused = pk_str_skip(stream->unused, 1)) {
    PK_TRY(refill(stream));
    if (!stream->unused.size || stream->unused.data[0])
      return NULL;
  }
}

// Members follow each other, and zeros may follow a member.
static struct pk_error *unpack(struct stream *stream) {
  stream->state = stream->decompressor->start();
  while (stream->unused.size) {
    enum pk_unpack_status status;
    PK_TRY(unpack_member(stream, &status));
    if (status == PK_UNPACK_MORE)
      return pk_input_cut_short(stream->input, 0, describe_fault(stream, "cut short"));
    if (status != PK_UNPACK_END)
      return describe_fault(stream, "damaged");
    PK_TRY(skip_padding(stream));
  }
  return NULL;
}

struct pk_error *pk_stream_copy(struct pk_input *input, struct pk_spool *spool) {
  PK_AUTO(stream) stream = {input, spool, .progress = pk_progress_start("reading", 0)};
  PK_TRY(refill(&stream));
  stream.decompressor = pk_find_decompressor(stream.unused);
  if (stream.decompressor)
    return unpack(&stream);
  while (stream.unused.size) {
    PK_TRY(append(&stream, stream.unused));
    stream.unused.size = 0;
    PK_TRY(refill(&stream));
  }
  return NULL;
}
