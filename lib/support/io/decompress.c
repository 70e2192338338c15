#include "profkit/support/io/decompress.h"

#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { MAX_WINDOW_LOG = 28 };

static void *start_gzip(void) {
  enum { GZIP_ONLY = 16 };
  z_stream *stream = PK_NEW(z_stream, 1);
  if (inflateInit2(stream, GZIP_ONLY + MAX_WBITS) != Z_OK)
    pk_out_of_memory();
  return stream;
}

// gzread is of no use here: it drops any other bytes at the end in silence, and cannot say how much
// of a pipe it has read.
static enum pk_unpack_status unpack_gzip(void *state, struct pk_str *packed,
                                         struct pk_buffer *out) {
  z_stream *stream = state;
  stream->next_in = (const Bytef *)packed->data;
  stream->avail_in = (uInt)packed->size;
  stream->next_out = (Bytef *)out->data + out->size;
  stream->avail_out = (uInt)(out->capacity - out->size);
  int status = inflate(stream, Z_NO_FLUSH);
  *packed = pk_str_skip(*packed, packed->size - stream->avail_in);
  pk_buffer_commit(out, (char *)stream->next_out);
  if (status == Z_MEM_ERROR)
    pk_out_of_memory();
  if (status != Z_STREAM_END)
    return status == Z_OK || status == Z_BUF_ERROR ? PK_UNPACK_MORE : PK_UNPACK_DAMAGED;
  inflateReset(stream);
  return PK_UNPACK_END;
}

static void finish_gzip(void *state) {
  inflateEnd(state);
  free(state);
}

static void *start_zstd(void) {
  ZSTD_DCtx *context = ZSTD_createDCtx();
  if (!context)
    pk_out_of_memory();
  ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
  return context;
}

static enum pk_unpack_status unpack_zstd(void *state, struct pk_str *packed,
                                         struct pk_buffer *out) {
  ZSTD_inBuffer from = {packed->data, packed->size, 0};
  ZSTD_outBuffer to = {out->data, out->capacity, out->size};
  size_t result = ZSTD_decompressStream(state, &to, &from);
  *packed = pk_str_skip(*packed, from.pos);
  out->size = to.pos;
  switch (ZSTD_getErrorCode(result)) {
  case ZSTD_error_no_error:
    return result ? PK_UNPACK_MORE : PK_UNPACK_END;
  case ZSTD_error_memory_allocation:
    pk_out_of_memory();
  case ZSTD_error_frameParameter_windowTooLarge:
    return PK_UNPACK_WINDOW_TOO_LARGE;
  default:
    return PK_UNPACK_DAMAGED;
  }
}

static void finish_zstd(void *state) { ZSTD_freeDCtx(state); }

static void begin_xz_stream(lzma_stream *stream) {
  if (lzma_stream_decoder(stream, UINT64_C(1) << MAX_WINDOW_LOG, 0) != LZMA_OK)
    pk_out_of_memory();
}

static void *start_xz(void) {
  lzma_stream *stream = PK_NEW(lzma_stream, 1);
  begin_xz_stream(stream);
  return stream;
}

static enum pk_unpack_status unpack_xz(void *state, struct pk_str *packed, struct pk_buffer *out) {
  lzma_stream *stream = state;
  stream->next_in = (const uint8_t *)packed->data;
  stream->avail_in = packed->size;
  stream->next_out = (uint8_t *)out->data + out->size;
  stream->avail_out = out->capacity - out->size;
  lzma_ret status = lzma_code(stream, LZMA_RUN);
  *packed = pk_str_skip(*packed, packed->size - stream->avail_in);
  pk_buffer_commit(out, (char *)stream->next_out);
  switch (status) {
  case LZMA_OK:
  case LZMA_BUF_ERROR:
    return PK_UNPACK_MORE;
  case LZMA_STREAM_END:
    begin_xz_stream(stream);
    return PK_UNPACK_END;
  case LZMA_MEM_ERROR:
    pk_out_of_memory();
  case LZMA_MEMLIMIT_ERROR:
    return PK_UNPACK_WINDOW_TOO_LARGE;
  default:
    return PK_UNPACK_DAMAGED;
  }
}

static void finish_xz(void *state) {
  lzma_end(state);
  free(state);
}

#define TRUST "if you trust the file, unpack it first, or pipe it through "
#define ZSTD_CODEC                                                                                 \
  .name = "zstd", .advice = TRUST "zstdcat --long=31", .max_expansion = 2000, .start = start_zstd, \
  .unpack = unpack_zstd, .finish = finish_zstd

static const struct pk_decompressor decompressors[] = {
    {.magic = PK_STR_INIT("\x1f\x8b\x08"),
     .name = "gzip",
     .advice = TRUST "zcat",
     .max_expansion = 500,
     .start = start_gzip,
     .unpack = unpack_gzip,
     .finish = finish_gzip},
    {.magic = PK_STR_INIT("\x28\xb5\x2f\xfd"), ZSTD_CODEC},
    // pzstd begins with a frame that decoders skip.
    {.magic = PK_STR_INIT("\x50\x2a\x4d\x18"), ZSTD_CODEC},
    {.magic = PK_STR_INIT("\3757zXZ\0"),
     .name = "xz",
     .advice = TRUST "xzcat",
     .max_expansion = 2000,
     .start = start_xz,
     .unpack = unpack_xz,
     .finish = finish_xz},
};

const struct pk_decompressor *pk_find_decompressor(struct pk_str head) {
  for (size_t i = 0; i < PK_COUNT(decompressors); i++)
    if (pk_str_starts_with(head, decompressors[i].magic))
      return &decompressors[i];
  return NULL;
}

#define PIPE(command) "unpack it first, or use `" command " FILE | TOOL -`"
#define EXTRACT(command) "unpack it with `" command " FILE`, and name what it holds"

// Each magic is long or odd enough that no text starts with it.
static const struct pk_packing other_packings[] = {
    {"bzip2 data", PIPE("bzcat"), 4, PK_STR_INIT("1AY&SY")},
    {"LZ4 data", PIPE("lz4cat"), 0, PK_STR_INIT("\x04\x22\x4d\x18")},
    {"LZMA data", PIPE("lzcat"), 0, PK_STR_INIT("\x5d\0\0\x80\0\xff\xff\xff\xff\xff\xff\xff\xff")},
    {"lzip data", PIPE("lzip -dc"), 0, PK_STR_INIT("LZIP\1")},
    {"lzop data", PIPE("lzop -dc"), 0, PK_STR_INIT("\x89LZO\0")},
    {"data from compress", PIPE("zcat"), 0, PK_STR_INIT("\x1f\x9d\x90")},
    {"a zip archive", EXTRACT("unzip"), 0, PK_STR_INIT("PK\3\4")},
    {"a tar archive", EXTRACT("tar -xf"), 257, PK_STR_INIT("ustar\00000")},
    {"a tar archive", EXTRACT("tar -xf"), 257, PK_STR_INIT("ustar  \0")},
    {"a 7-Zip archive", EXTRACT("7z x"), 0, PK_STR_INIT("7z\xbc\xaf\x27\x1c")},
    {"a RAR archive", EXTRACT("unrar x"), 0, PK_STR_INIT("Rar!\x1a\7")},
};

const struct pk_packing *pk_find_other_packing(struct pk_str head) {
  for (size_t i = 0; i < PK_COUNT(other_packings); i++) {
    const struct pk_packing *packing = &other_packings[i];
    if (head.size > packing->magic_offset &&
        pk_str_starts_with(pk_str_skip(head, packing->magic_offset), packing->magic))
      return packing;
  }
  return NULL;
}
