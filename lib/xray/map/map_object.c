// A section xray_instr_map holds entries of four words:
//   sled:word function:word kind:u8 always_instrument:u8 version:u8 padding
// From version 2 an address is relative to its own field. An object file has a section per
// function.
#include "map_sources.h"

// Each one of a linked file is checked against all its relocations. Linkers make one.
enum { LINKED_MAP_LIMIT = 64 };

struct map_reader {
  struct pk_xray_map *map;
  const struct pk_section *section;
  struct pk_relocations relocations;
  struct pk_u64_vector places; // by function, as from pk_object_place
};

static void map_reader_cleanup(struct map_reader *reader) {
  pk_relocations_cleanup(&reader->relocations);
  pk_u64_vector_cleanup(&reader->places);
}

static struct pk_pointer read_address(const struct map_reader *reader, size_t offset,
                                      unsigned version) {
  const struct pk_object *object = reader->map->object;
  struct pk_pointer pointer =
      pk_object_read_pointer(object, reader->section, &reader->relocations, offset);
  if (version >= 2 && object->has_section_addresses)
    pointer.address += reader->section->address + offset;
  pointer.address &= UINT64_MAX >> (64 - 8 * object->word.size);
  return pointer;
}

static struct pk_error *read_sleds(struct map_reader *reader) {
  struct pk_xray_map *map = reader->map;
  struct pk_str bytes = reader->section->bytes;
  size_t word = map->object->word.size;
  if (bytes.size % (4 * word))
    return pk_error_new("Instrumentation map entries not evenly divisible by size of an XRay sled "
                        "entry.");
  for (size_t offset = 0; offset < bytes.size; offset += 4 * word) {
    const uint8_t *flags = (const uint8_t *)bytes.data + offset + 2 * word;
    if (flags[0] >= PK_XRAY_SLED_KINDS)
      return pk_error_new("entry %zu of the instrumentation map has the unknown kind %u",
                          map->sleds.size + 1, flags[0]);
    struct pk_pointer function = read_address(reader, offset + word, flags[2]);
    uint64_t place = pk_object_place(map->object, function.section, function.address);
    if (!reader->places.size || place != PK_LAST(reader->places))
      PK_PUSH(reader->places, place);
    pk_xray_map_add(map, (struct pk_xray_sled){
                             .address = read_address(reader, offset, flags[2]).address,
                             .function_address = function.address,
                             .function = (int32_t)reader->places.size,
                             .kind = flags[0],
                             .always_instrument = flags[1],
                             .version = flags[2],
                         });
  }
  return NULL;
}

// Of aliases, llvm-xray takes the largest, and then the last in the table.
static uint64_t rank_alias(const struct pk_symbol *symbol) { return symbol->size; }

static void name_functions(const struct map_reader *reader) {
  static const struct pk_symbol_rules rules = {
      .rank = rank_alias, .last_wins_ties = true, .keeps_own_size = true};
  struct pk_xray_map *map = reader->map;
  map->symbolizer = pk_symbolizer_open(map->object, &rules);
  const struct pk_symbol_table *symbols = pk_symbolizer_symbols(map->symbolizer);
  for (size_t i = 0; i < reader->places.size; i++) {
    struct pk_xray_function *function = &map->functions.data[i];
    function->symbol = pk_symbol_table_find(symbols, reader->places.data[i]);
    function->name = function->symbol ? function->symbol->name : NULL;
  }
}

// clang leaves the section out if no function reaches its threshold, but still links the runtime.
static const char *explain_missing_map(const struct pk_object *object) {
  PK_FOR_EACH (symbol, object->symbols)
    if (pk_str_ends_with(pk_str_of(symbol->name), "__xray_init"))
      return "the program has XRay's runtime, but no function reached the threshold; compile with "
             "-fxray-instrument -fxray-instruction-threshold=1";
  return "build the program with -fxray-instrument, and with -fxray-instruction-threshold=1 if its "
         "functions are small";
}

struct pk_error *pk_xray_map_read_object(struct pk_xray_map *map) {
  PK_TRY(pk_object_open(map->input, &map->object));
  PK_AUTO(map_reader) reader = {.map = map};
  const char *hint = NULL;
  size_t count = 0;
  PK_FOR_EACH (section, map->object->sections) {
    if (strcmp(section->name, "xray_instr_map") != 0)
      continue;
    if (section->bytes.size != section->size) {
      hint = "this file holds only debug information; give the program itself";
      continue;
    }
    if (map->object->has_section_addresses && ++count > LINKED_MAP_LIMIT)
      return pk_error_new("%s: more than %d sections hold an instrumentation map", map->input->name,
                          LINKED_MAP_LIMIT);
    pk_relocations_cleanup(&reader.relocations);
    reader.relocations = pk_relocations_read(map->object, section);
    reader.section = section;
    PK_TRY(pk_error_within(read_sleds(&reader), "%s", map->input->name));
  }
  if (!reader.section) {
    struct pk_error *error =
        pk_error_new("%s: Failed to find XRay instrumentation map.", map->input->name);
    error->hint = hint ? hint : explain_missing_map(map->object);
    return error;
  }
  name_functions(&reader);
  return NULL;
}
