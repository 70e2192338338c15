// A section with ELF's flag starts with type:u32, and has size:W as the second of three words.
// In GNU's older way its name starts with ".z", and its bytes with "ZLIB" and a big-endian
// size:u64.
#include "compression.h"

#include "profkit/support/io/expansion.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <libelf.h>
#include <lzma.h>
#include <zstd.h>

enum { GNU_HEADER_SIZE = 12, XZ_STEP = 1 << 16, XZ_MEMORY_LIMIT = 256 << 20 };

enum { UNCOMPRESSED, ZLIB_SECTION, ZSTD_SECTION };

struct compression {
  uint32_t type; // ELF's number, which may be none of the above
  uint64_t size; // when unpacked; 0 if it is not compressed
  struct pk_str data;
};

static struct compression find_compression(const struct pk_object *object,
                                           const struct pk_section *section) {
  struct pk_str bytes = section->bytes;
  size_t word = object->word.size;
  if (section->is_compressed && bytes.size >= 3 * word)
    return (struct compression){
        .type = pk_load32(bytes.data, object->word.big_endian),
        .size = pk_load_word(bytes.data + word, object->word),
        .data = pk_str_skip(bytes, 3 * word),
    };
  if (strncmp(section->name, ".z", 2) == 0 && bytes.size >= GNU_HEADER_SIZE &&
      pk_str_starts_with(bytes, PK_STR("ZLIB")))
    return (struct compression){
        .type = ZLIB_SECTION,
        .size = pk_load64(bytes.data + 4, true),
        .data = pk_str_skip(bytes, GNU_HEADER_SIZE),
    };
  return (struct compression){.type = UNCOMPRESSED};
}

struct pk_error *pk_check_unpacked_size(const struct pk_object *object) {
  uint64_t size = 0;
  PK_FOR_EACH (section, object->sections)
    size = pk_add_capped(size, find_compression(object, section).size);
  if (size > pk_unpacked_size_limit(object->input->size))
    return pk_error_new("%s: " PK_SECTIONS_EXPAND_TOO_FAR, object->input->name);
  return NULL;
}

static bool unpack(struct compression packed, char *into) {
  if (packed.type == ZSTD_SECTION)
    return ZSTD_decompress(into, packed.size, packed.data.data, packed.data.size) == packed.size;
  // A large program's sections take most of the time to symbolize it, and zlib is far slower.
  struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
  if (!decompressor)
    pk_out_of_memory();
  enum libdeflate_result result = libdeflate_zlib_decompress(
      decompressor, packed.data.data, packed.data.size, into, packed.size, NULL);
  libdeflate_free_decompressor(decompressor);
  return result == LIBDEFLATE_SUCCESS;
}

static struct pk_error *damaged(const struct pk_object *object, const struct pk_section *section) {
  return pk_error_new("%s: %s is damaged and cannot be unpacked", object->input->name,
                      section->name);
}

struct pk_error *pk_section_unpack(const struct pk_object *object, const struct pk_section *section,
                                   struct pk_arena *memory, struct pk_str *bytes) {
  struct compression packed = find_compression(object, section);
  if (packed.type == UNCOMPRESSED) {
    *bytes = section->bytes;
    return NULL;
  }
  if (packed.type > ZSTD_SECTION)
    return pk_error_new("%s: %s has compression type %" PRIu32 ", which is neither zlib nor zstd",
                        object->input->name, section->name, packed.type);
  // Pages that are read through the file's mapping would count as memory until it is closed.
  PK_AUTO_FREE char *copy = object->image.size ? NULL : pk_alloc_table(packed.data.size, 1);
  if (copy) {
    uint64_t offset = (uint64_t)(packed.data.data - elf_rawfile(object->elf, NULL));
    PK_TRY(pk_input_read(object->input, offset, copy, packed.data.size));
    packed.data.data = copy;
  }
  char *into = pk_arena_alloc(memory, packed.size);
  errno = 0;
  if (unpack(packed, into)) {
    *bytes = (struct pk_str){into, packed.size};
    return NULL;
  }
  if (errno == ENOMEM)
    pk_out_of_memory();
  return damaged(object, section);
}

struct pk_error *pk_section_unpack_xz(const struct pk_object *object,
                                      const struct pk_section *section, struct pk_buffer *bytes) {
  lzma_stream stream = {.next_in = (const uint8_t *)section->bytes.data,
                        .avail_in = section->bytes.size};
  lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY_LIMIT, 0);
  while (status == LZMA_OK && bytes->size <= pk_unpacked_size_limit(object->input->size)) {
    stream.next_out = (uint8_t *)pk_buffer_reserve(bytes, XZ_STEP);
    stream.avail_out = XZ_STEP;
    status = lzma_code(&stream, LZMA_FINISH);
    pk_buffer_commit(bytes, (char *)stream.next_out);
  }
  lzma_end(&stream);
  if (status == LZMA_MEM_ERROR)
    pk_out_of_memory();
  if (status == LZMA_OK)
    return pk_error_new("%s: " PK_SECTIONS_EXPAND_TOO_FAR, object->input->name);
  return status == LZMA_STREAM_END ? NULL : damaged(object, section);
}
