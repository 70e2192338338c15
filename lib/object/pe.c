// PE32 and PE32+ programs, with the COFF symbols that MinGW's linkers leave in them. All numbers
// are little-endian. The file starts with "MZ", and the u32 at 0x3c is the offset of the header.
//   header   "PE\0\0" machine sections:u16 time symbol_table symbols:u32 optional_size flags:u16
//   optional header  0x10b:u16 with base:u32 at 28, or 0x20b:u16 with base:u64 at 24
//   section  name:8 size address file_size offset:u32 12 other bytes flags:u32
//   symbol   name:8 value:u32 section:i16 type:u16 class:u8 auxiliary_records:u8
// Strings follow the symbols. A section's name there is "/OFFSET", and a symbol's is 0 offset:u32.
#include "formats.h"

#include "profkit/support/base/number.h"
#include "profkit/support/codec/cursor.h"

#include <elf.h>

enum { HEADER_POINTER = 0x3c, HEADER_SIZE = 24, SECTION_SIZE = 40, SYMBOL_SIZE = 18 };
enum { OPTIONAL_HEADER_START = 32, PE32 = 0x10b, PE32_PLUS = 0x20b };
enum { HOLDS_CODE = 0x20, IS_EXECUTABLE = 0x20000000, DERIVED_TYPE_BITS = 0x30, FUNCTION = 0x20 };
enum { GLOBAL_CLASS = 2, STATIC_CLASS = 3, LABEL_CLASS = 6, WEAK_CLASS = 105 };

static const struct {
  uint16_t pe, elf;
} machines[] = {{0x14c, EM_386}, {0x8664, EM_X86_64}, {0x1c4, EM_ARM}, {0xaa64, EM_AARCH64}};

bool pk_is_pe(struct pk_str head) {
  return head.size >= HEADER_POINTER + 4 && pk_str_starts_with(head, PK_STR("MZ")) &&
         pk_le32(head.data + HEADER_POINTER) < head.size &&
         pk_str_starts_with(pk_str_skip(head, pk_le32(head.data + HEADER_POINTER)),
                            PK_STR("PE\0\0"));
}

static struct pk_error *damaged(const struct pk_object *object, const char *part) {
  return pk_error_new("%s: the PE file is damaged or cut short: cannot read its %s",
                      object->input->name, part);
}

static struct pk_cursor seek(struct pk_str bytes, uint64_t offset) {
  struct pk_cursor cursor = pk_cursor_start(bytes);
  pk_cursor_take(&cursor, offset);
  return cursor;
}

static struct pk_error *read_long_name(struct pk_object *object, struct pk_str strings,
                                       uint64_t offset, const char **name) {
  struct pk_cursor cursor = seek(strings, offset);
  struct pk_str text = pk_cursor_string(&cursor);
  *name = text.data;
  return cursor.fault ? damaged(object, "names") : pk_object_count_name(object, text.size);
}

static const char *copy_short_name(struct pk_object *object, const char *field) {
  return pk_arena_copy(&object->names, (struct pk_str){field, strnlen(field, 8)}).data;
}

static struct pk_error *read_sections(struct pk_object *object, struct pk_str table, uint64_t base,
                                      struct pk_str strings) {
  uint64_t stored = 0, name_offset;
  PK_PUSH(object->sections, (struct pk_section){.name = "", .bytes = PK_STR("")});
  for (const char *at = table.data; at < pk_str_end(table); at += SECTION_SIZE) {
    struct pk_section section = {
        .name = copy_short_name(object, at),
        .address = base + pk_le32(at + 12),
        .size = pk_le32(at + 8),
        .is_code = pk_le32(at + 36) & (HOLDS_CODE | IS_EXECUTABLE),
    };
    if (strings.size && *at == '/' && pk_parse_u64(pk_str_of(section.name + 1), &name_offset))
      PK_TRY(read_long_name(object, strings, name_offset, &section.name));
    struct pk_cursor file = seek(pk_buffer_str(&object->image), pk_le32(at + 20));
    section.bytes = pk_cursor_take(&file, PK_MIN(section.size, pk_le32(at + 16)));
    stored += section.bytes.size;
    if (file.fault || stored > object->image.size)
      return damaged(object, "sections");
    PK_PUSH(object->sections, section);
  }
  return NULL;
}

bool pk_is_pe_marker(struct pk_str name) {
  bool is_patch =
      name.size > 4 && pk_str_starts_with(name, PK_STR("__fu")) && pk_is_digit(name.data[4]);
  return is_patch || pk_str_starts_with(name, PK_STR("."));
}

static struct pk_error *read_symbol(struct pk_object *object, const char *at,
                                    struct pk_str strings) {
  uint16_t index = pk_load16(at + 12, false);
  uint8_t class = (uint8_t)at[16];
  bool is_local = class == STATIC_CLASS || class == LABEL_CLASS;
  if (!index || index >= object->sections.size ||
      !(is_local || class == GLOBAL_CLASS || class == WEAK_CLASS))
    return NULL;
  const struct pk_section *section = &object->sections.data[index];
  bool is_function = (at[14] & DERIVED_TYPE_BITS) == FUNCTION;
  struct pk_symbol symbol = {
      .address = section->address + pk_le32(at + 8),
      .section = index,
      .binding = is_local ? PK_SYMBOL_LOCAL : PK_SYMBOL_GLOBAL,
      .type = is_function ? PK_SYMBOL_FUNCTION : PK_SYMBOL_LABEL,
  };
  if (pk_le32(at))
    symbol.name = copy_short_name(object, at);
  else
    PK_TRY(read_long_name(object, strings, pk_le32(at + 4), &symbol.name));
  if (*symbol.name && (is_function || !pk_is_pe_marker(pk_str_of(symbol.name))))
    PK_PUSH(object->symbols, symbol);
  return NULL;
}

static struct pk_error *read_optional_header(struct pk_object *object, struct pk_str header,
                                             uint64_t *base) {
  uint16_t magic = pk_load16(header.data, false);
  if (magic != PE32 && magic != PE32_PLUS)
    return pk_error_new("%s: the PE file is of kind 0x%x, which is neither PE32 nor PE32+",
                        object->input->name, magic);
  object->word.size = magic == PE32 ? 4 : 8;
  *base = pk_load_word(header.data + OPTIONAL_HEADER_START - object->word.size, object->word);
  return NULL;
}

struct pk_error *pk_pe_read(struct pk_object *object) {
  PK_TRY(pk_input_read_all(object->input, &object->image));
  struct pk_str image = pk_buffer_str(&object->image);
  struct pk_cursor file = seek(image, pk_le32(image.data + HEADER_POINTER));
  const char *header = pk_cursor_take(&file, HEADER_SIZE).data;
  if (file.fault)
    return damaged(object, "header");
  struct pk_str optional_header = pk_cursor_take(&file, pk_load16(header + 20, false));
  struct pk_str sections =
      pk_cursor_take(&file, SECTION_SIZE * (uint64_t)pk_load16(header + 6, false));
  if (file.fault || optional_header.size < OPTIONAL_HEADER_START)
    return damaged(object, "header");
  uint64_t base = 0;
  PK_TRY(read_optional_header(object, optional_header, &base));
  for (size_t i = 0; i < PK_COUNT(machines); i++)
    if (machines[i].pe == pk_load16(header + 4, false))
      object->machine = machines[i].elf;
  object->format = PK_OBJECT_PE;
  object->has_section_addresses = true;
  object->has_underscores = object->machine == EM_386;

  struct pk_str symbols = PK_STR(""), strings = PK_STR("");
  if (pk_le32(header + 12)) {
    file = seek(image, pk_le32(header + 12));
    symbols = pk_cursor_take(&file, SYMBOL_SIZE * (uint64_t)pk_le32(header + 16));
    strings = pk_cursor_take(&file, pk_cursor_left(&file) < 4 ? 0 : pk_le32(file.at));
    if (file.fault)
      return damaged(object, "symbols");
  }
  object->is_stripped = !symbols.size;
  PK_TRY(read_sections(object, sections, base, strings));
  for (size_t at = 0; at < symbols.size;
       at += SYMBOL_SIZE * (1 + (size_t)(uint8_t)symbols.data[at + 17]))
    PK_TRY(read_symbol(object, symbols.data + at, strings));
  return NULL;
}
