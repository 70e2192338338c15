// Lays out the sections of an extbinary file.
#include "encoder.h"

#include "profkit/support/cursor.h"

#include <zlib.h>

// In file order. The table lists the offsets before the frames, so that a reader can load only
// some.
static const struct {
  enum pk_sprof_section type;
  size_t place_in_table;
} layout[] = {
    {PK_SPROF_SUMMARY, 0},     {PK_SPROF_NAMES, 1},   {PK_SPROF_CONTEXTS, 2}, {PK_SPROF_FRAMES, 4},
    {PK_SPROF_SYMBOL_LIST, 5}, {PK_SPROF_OFFSETS, 3}, {PK_SPROF_METADATA, 6},
};

// Replaces what `file` holds from `start` on.
static void compress_section(struct pk_buffer *file, size_t start) {
  size_t size = file->size - start;
  uLongf packed_size = compressBound(size);
  PK_AUTO_FREE Bytef *packed = pk_realloc(NULL, packed_size, 1);
  if (compress2(packed, &packed_size, (const Bytef *)file->data + start, size, Z_BEST_COMPRESSION))
    pk_out_of_memory();
  file->size = start;
  pk_put_uleb(file, size);
  pk_put_uleb(file, packed_size);
  pk_put_bytes(file, packed, packed_size);
}

struct pk_error *pk_sprof_write_extbinary(const struct pk_sprof_content *content,
                                          struct pk_output *output) {
  PK_AUTO(pk_sprof_encoder) encoder = pk_sprof_encoder_start(content);
  PK_AUTO(pk_buffer) file = {0};
  pk_put_uleb(&file, PK_SPROF_MAGIC | PK_SPROF_EXTBINARY_TAG);
  pk_put_uleb(&file, PK_SPROF_VERSION);
  pk_put_le64(&file, PK_COUNT(layout));
  size_t table = file.size;
  pk_put_repeated(&file, 0, PK_COUNT(layout) * PK_SPROF_SECTION_HEADER_SIZE);

  for (size_t i = 0; i < PK_COUNT(layout); i++) {
    size_t start = file.size;
    uint64_t flags = pk_sprof_encode_section(&encoder, layout[i].type, &file);
    if (content->options->compress)
      flags |= PK_SPROF_COMPRESSED;
    if (flags & PK_SPROF_COMPRESSED && file.size > start)
      compress_section(&file, start);
    char *header = file.data + table + layout[i].place_in_table * PK_SPROF_SECTION_HEADER_SIZE;
    pk_store_le64(header, layout[i].type);
    pk_store_le64(header + 8, flags);
    pk_store_le64(header + 16, start);
    pk_store_le64(header + 24, file.size - start);
  }
  return pk_output_write(output, pk_buffer_str(&file));
}
