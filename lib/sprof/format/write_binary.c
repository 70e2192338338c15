// Lays out the sections of a binary or extbinary file.
#include "encoder.h"

#include "profkit/support/codec/cursor.h"

#include <zlib.h>

struct part {
  enum pk_sprof_section type;
  unsigned place_in_table;
  enum pk_sprof_selection selection;
};

// In file order. The table lists offsets before their frames, so that a reader can load only some.
static const struct part default_layout[] = {
    {PK_SPROF_SUMMARY, 0},     {PK_SPROF_NAMES, 1},   {PK_SPROF_CONTEXTS, 2}, {PK_SPROF_FRAMES, 4},
    {PK_SPROF_SYMBOL_LIST, 5}, {PK_SPROF_OFFSETS, 3}, {PK_SPROF_METADATA, 6},
};

static const struct part split_layout[] = {
    {PK_SPROF_SUMMARY, 0},
    {PK_SPROF_NAMES, 1},
    {PK_SPROF_FRAMES, 3, PK_SPROF_WITH_INLINEES},
    {PK_SPROF_OFFSETS, 2, PK_SPROF_WITH_INLINEES},
    {PK_SPROF_FRAMES, 5, PK_SPROF_WITHOUT_INLINEES},
    {PK_SPROF_OFFSETS, 4, PK_SPROF_WITHOUT_INLINEES},
    {PK_SPROF_SYMBOL_LIST, 6},
    {PK_SPROF_METADATA, 7},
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
  bool is_split = content->options->split_layout;
  const struct part *layout = is_split ? split_layout : default_layout;
  size_t count = is_split ? PK_COUNT(split_layout) : PK_COUNT(default_layout);
  PK_AUTO(pk_sprof_encoder) encoder = pk_sprof_encoder_start(content);
  PK_AUTO(pk_buffer) file = {0};
  pk_put_uleb(&file, PK_SPROF_MAGIC | PK_SPROF_EXTBINARY_TAG);
  pk_put_uleb(&file, PK_SPROF_VERSION);
  pk_put_le64(&file, count);
  size_t table = file.size;
  pk_put_repeated(&file, 0, count * PK_SPROF_SECTION_HEADER_SIZE);

  for (const struct part *part = layout; part < layout + count; part++) {
    size_t start = file.size;
    encoder.selection = part->selection;
    uint64_t flags = pk_sprof_encode_section(&encoder, part->type, &file) |
                     (part->selection == PK_SPROF_WITHOUT_INLINEES ? PK_SPROF_FLAT : 0) |
                     (content->options->compress ? PK_SPROF_COMPRESSED : 0);
    if (flags & PK_SPROF_COMPRESSED && file.size > start)
      compress_section(&file, start);
    char *header = file.data + table + (size_t)part->place_in_table * PK_SPROF_SECTION_HEADER_SIZE;
    pk_store_le64(header, part->type);
    pk_store_le64(header + 8, flags);
    pk_store_le64(header + 16, start);
    pk_store_le64(header + 24, file.size - start);
  }
  return pk_output_write(output, pk_buffer_str(&file));
}

struct pk_error *pk_sprof_write_binary(const struct pk_sprof_content *content,
                                       struct pk_output *output) {
  PK_AUTO(pk_sprof_encoder) encoder = pk_sprof_encoder_start(content);
  PK_AUTO(pk_buffer) file = {0};
  pk_put_uleb(&file, PK_SPROF_MAGIC | PK_SPROF_BINARY_TAG);
  pk_put_uleb(&file, PK_SPROF_VERSION);
  pk_sprof_encode_section(&encoder, PK_SPROF_SUMMARY, &file);
  pk_sprof_encode_section(&encoder, PK_SPROF_NAMES, &file);
  pk_sprof_encode_section(&encoder, PK_SPROF_FRAMES, &file);
  return pk_output_write(output, pk_buffer_str(&file));
}
