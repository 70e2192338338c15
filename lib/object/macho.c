// 64-bit little-endian Mach-O: a 32-byte header, then commands that start with type:u32 size:u32.
//   segment  name:16 address size offset file_size:u64 protection:2 u32 sections:u32 flags:u32
//   section  name:16 segment:16 address size:u64 offset align relocations count flags:u32 12 spare
//   symbols  offset count strings strings_size:u32
//   uuid     16 bytes
//   symbol   name:u32 type:u8 section:u8 description:u16 value:u64
//   relocation  offset:u32, then symbol:24 pc_relative:1 length:2 is_external:1 type:4
#include "formats.h"

#include "profkit/support/base/vectors.h"
#include "profkit/support/codec/cursor.h"

#include <elf.h>

enum { HEADER_SIZE = 32, SEGMENT_SIZE = 72, SECTION_SIZE = 80, SYMBOL_SIZE = 16 };
enum { SYMBOLS_COMMAND = 2, SEGMENT_COMMAND = 0x19, UUID_COMMAND = 0x1b, ARM64_CPU = 0x0100000c };
enum { ZERO_FILL = 1, HAS_INSTRUCTIONS = 0x400, DEBUG_OR_TYPE_BITS = 0xee, IN_SECTION = 0x0e };

#define MACHO_64 PK_STR("\xcf\xfa\xed\xfe")

bool pk_is_macho(struct pk_str head) {
  return pk_str_starts_with(head, MACHO_64) ||
         pk_str_starts_with(head, PK_STR("\xce\xfa\xed\xfe")) ||
         pk_str_starts_with(head, PK_STR("\xca\xfe\xba\xbe"));
}

struct macho {
  struct pk_object *object;
  struct pk_str symbols;
  struct pk_str_vector relocations; // by section
  uint64_t sliced;                  // no two parts of a sound file overlap
  bool is_damaged;
};

static void macho_cleanup(struct macho *macho) { pk_str_vector_cleanup(&macho->relocations); }

static struct pk_str slice(struct macho *macho, uint64_t offset, uint64_t size) {
  struct pk_cursor file = pk_cursor_start(pk_buffer_str(&macho->object->image));
  pk_cursor_take(&file, offset);
  struct pk_str bytes = pk_cursor_take(&file, size);
  macho->sliced += bytes.size;
  macho->is_damaged |= file.fault != PK_CURSOR_SOUND || macho->sliced > macho->object->image.size;
  return bytes;
}

static void read_segment(struct macho *macho, struct pk_str command) {
  struct pk_object *object = macho->object;
  for (size_t offset = SEGMENT_SIZE; offset + SECTION_SIZE <= command.size;
       offset += SECTION_SIZE) {
    const char *at = command.data + offset;
    uint64_t size = pk_le64(at + 40);
    uint32_t flags = pk_le32(at + 64), file_offset = pk_le32(at + 48);
    PK_PUSH(object->sections,
            (struct pk_section){
                .name = pk_arena_copy(&object->names, (struct pk_str){at, strnlen(at, 16)}).data,
                .address = pk_le64(at + 32),
                .size = size,
                .bytes = slice(macho, file_offset,
                               (flags & 0xff) == ZERO_FILL || !file_offset ? 0 : size),
                .is_code = flags & HAS_INSTRUCTIONS,
            });
    PK_PUSH(macho->relocations, slice(macho, pk_le32(at + 56), 8 * (uint64_t)pk_le32(at + 60)));
  }
}

static struct pk_error *read_symbols(struct macho *macho, struct pk_str strings) {
  struct pk_object *object = macho->object;
  for (const char *at = macho->symbols.data; at < pk_str_end(macho->symbols); at += SYMBOL_SIZE) {
    uint8_t type = (uint8_t)at[4], section = (uint8_t)at[5];
    if ((type & DEBUG_OR_TYPE_BITS) != IN_SECTION || section >= object->sections.size)
      continue;
    struct pk_cursor names = pk_cursor_start(strings);
    pk_cursor_take(&names, pk_le32(at));
    struct pk_str name = pk_cursor_string(&names);
    PK_TRY(pk_object_count_name(object, names.fault ? strings.size : name.size));
    // Names from the source have an underscore before them; the others are the assembler's.
    if (pk_str_starts_with(name, PK_STR("_")))
      PK_PUSH(object->symbols, (struct pk_symbol){
                                   .name = name.data + 1,
                                   .address = pk_le64(at + 8),
                                   .section = section,
                                   .binding = type & 1 ? PK_SYMBOL_GLOBAL : PK_SYMBOL_LOCAL,
                                   .type = PK_SYMBOL_FUNCTION,
                               });
  }
  return NULL;
}

// Of an object file's relocations, applies those that add a symbol to a word or take it off.
static void apply_relocations(struct macho *macho, size_t section_index, unsigned subtraction) {
  struct pk_str entries = macho->relocations.data[section_index];
  struct pk_str bytes = macho->object->sections.data[section_index].bytes;
  for (const char *at = entries.data; at < pk_str_end(entries); at += 8) {
    uint64_t offset = pk_le32(at), symbol = (pk_le32(at + 4) & 0xffffff) * (uint64_t)SYMBOL_SIZE;
    unsigned type = (uint8_t)at[7] >> 4;
    bool is_external_word = (at[7] & 0x0f) == 0x0e;
    if (!is_external_word || (type && type != subtraction) || offset + 8 > bytes.size ||
        symbol >= macho->symbols.size)
      continue;
    uint64_t value = pk_le64(macho->symbols.data + symbol + 8);
    char *word = (char *)bytes.data + offset;
    pk_store_le64(word, pk_le64(word) + (type ? 0 - value : value));
  }
}

struct pk_error *pk_macho_read(struct pk_object *object) {
  const struct pk_input *input = object->input;
  if (!pk_str_starts_with(pk_buffer_str(&input->head), MACHO_64) || input->size < HEADER_SIZE)
    return pk_error_new("%s: only 64-bit Mach-O files of one architecture are read; `lipo -thin` "
                        "takes one out of a universal file",
                        input->name);
  PK_TRY(pk_input_read_all(input, &object->image));
  bool is_arm = pk_le32(object->image.data + 4) == ARM64_CPU;
  object->format = PK_OBJECT_MACHO;
  object->word.size = 8;
  object->machine = is_arm ? EM_AARCH64 : EM_X86_64;
  object->has_section_addresses = true;

  PK_AUTO(macho) macho = {.object = object, .symbols = PK_STR("")};
  PK_PUSH(object->sections, (struct pk_section){.name = "", .bytes = PK_STR("")});
  PK_PUSH(macho.relocations, PK_STR(""));
  struct pk_str strings = PK_STR("");
  struct pk_str commands = slice(&macho, HEADER_SIZE, pk_le32(object->image.data + 20));
  for (size_t size; commands.size >= 8; commands = pk_str_skip(commands, size)) {
    const char *at = commands.data;
    size = pk_le32(at + 4);
    if (size < 8 || size > commands.size)
      break;
    if (pk_le32(at) == SEGMENT_COMMAND) {
      read_segment(&macho, (struct pk_str){at, size});
    } else if (pk_le32(at) == UUID_COMMAND) {
      object->build_id = (struct pk_str){at + 8, size - 8};
    } else if (pk_le32(at) == SYMBOLS_COMMAND && size >= 24) {
      macho.symbols = slice(&macho, pk_le32(at + 8), SYMBOL_SIZE * (uint64_t)pk_le32(at + 12));
      strings = slice(&macho, pk_le32(at + 16), pk_le32(at + 20));
    }
  }
  if (macho.is_damaged || commands.size)
    return pk_error_new("%s: the Mach-O file is damaged or cut short", input->name);
  for (size_t section = 0; section < object->sections.size; section++)
    apply_relocations(&macho, section, is_arm ? 1 : 5);
  return read_symbols(&macho, strings);
}
