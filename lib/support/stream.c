#include "stream.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/file.h"

#define ZLIB_CONST
#include <zlib.h>

enum { BLOCK_SIZE = 1 << 17 };

// Traces shrink to a tenth or a hundredth, and deflate can reach a thousandth.
enum { MAX_EXPANSION = 500, UNLIMITED_SIZE = 128 << 20 };

struct stream {
  struct pk_input *input;
  struct pk_spool *spool;
  struct pk_str unused; // the rest of `block`
  uint64_t taken;
  bool has_ended;
  struct pk_buffer block, unpacked;
  z_stream inflater;
  struct pk_progress progress;
};

static void stream_cleanup(struct stream *stream) {
  pk_buffer_cleanup(&stream->block);
  pk_buffer_cleanup(&stream->unpacked);
  inflateEnd(&stream->inflater);
  pk_progress_cleanup(&stream->progress);
}

bool pk_is_gzip(struct pk_str head) { return pk_str_starts_with(head, PK_STR("\x1f\x8b\x08")); }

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

static struct pk_error *gzip_error(const struct stream *stream, const char *fault) {
  return pk_input_at_offset(stream->input, pk_spool_size(stream->spool),
                            pk_error_new("gzip data is %s", fault));
}

static struct pk_error *check_expansion(const struct stream *stream) {
  uint64_t size = pk_spool_size(stream->spool);
  if (size <= UNLIMITED_SIZE || size / MAX_EXPANSION <= stream->taken - stream->unused.size)
    return NULL;
  struct pk_error *error = pk_error_new("%s: gzip data expands to more than %d times its size",
                                        stream->input->name, MAX_EXPANSION);
  error->hint = "if you trust the file, unpack it first, or pipe it through zcat";
  return error;
}

// Gives zlib's status.
static struct pk_error *unpack_block(struct stream *stream, int *status) {
  z_stream *inflater = &stream->inflater;
  char *block = pk_buffer_reserve(&stream->unpacked, BLOCK_SIZE);
  inflater->next_in = (const Bytef *)stream->unused.data;
  inflater->avail_in = (uInt)stream->unused.size;
  inflater->next_out = (Bytef *)block;
  inflater->avail_out = BLOCK_SIZE;
  *status = inflate(inflater, Z_NO_FLUSH);
  if (*status == Z_MEM_ERROR)
    pk_out_of_memory();
  stream->unused = pk_str_skip(stream->unused, stream->unused.size - inflater->avail_in);
  PK_TRY(append(stream, (struct pk_str){block, BLOCK_SIZE - inflater->avail_out}));
  return check_expansion(stream);
}

static struct pk_error *skip_padding(struct stream *stream) {
  for (;; stream->unused = pk_str_skip(stream->unused, 1)) {
    PK_TRY(refill(stream));
    if (!stream->unused.size || stream->unused.data[0])
      return NULL;
  }
}

// Members follow each other, and zeros may follow a member. gzread is of no use here: it drops
// any other bytes at the end in silence, and cannot say how much of a pipe it has read.
static struct pk_error *unpack(struct stream *stream) {
  enum { GZIP_ONLY = 16 };
  if (inflateInit2(&stream->inflater, GZIP_ONLY + MAX_WBITS) != Z_OK)
    pk_out_of_memory();
  while (stream->unused.size) {
    int status = Z_OK;
    while (status == Z_OK) {
      PK_TRY(refill(stream));
      PK_TRY(unpack_block(stream, &status));
    }
    if (status == Z_BUF_ERROR)
      return pk_input_cut_short(stream->input, 0, gzip_error(stream, "cut short"));
    if (status != Z_STREAM_END)
      return gzip_error(stream, "damaged");
    inflateReset(&stream->inflater);
    PK_TRY(skip_padding(stream));
  }
  return NULL;
}

struct pk_error *pk_stream_copy(struct pk_input *input, struct pk_spool *spool) {
  PK_AUTO(stream) stream = {input, spool, .progress = pk_progress_start("reading", 0)};
  PK_TRY(refill(&stream));
  if (pk_is_gzip(stream.unused))
    return unpack(&stream);
  while (stream.unused.size) {
    PK_TRY(append(&stream, stream.unused));
    stream.unused.size = 0;
    PK_TRY(refill(&stream));
  }
  return NULL;
}
