// A section xray_instr_map holds entries of four words:
//   sled:word function:word kind:u8 always_instrument:u8 version:u8 padding
// From version 2 an address is relative to its own field. An object file has a section per
// function.
#include "map_sources.h"

#include "profkit/support/base/sort.h"

// Each one of a linked file is checked against all its relocations. Linkers make one.
enum { LINKED_MAP_LIMIT = 64 };

struct map_reader {
  struct pk_xray_map *map;
  const struct pk_section *section;
  struct pk_relocations relocations;
  PK_VECTOR(uint64_t) places; // by function, in the form that place_of gives
};

static void map_reader_cleanup(struct map_reader *reader) {
  pk_relocations_cleanup(&reader->relocations);
  free(reader->places.data);
}

// In an ELF object file every section starts at address 0.
static uint64_t place_of(const struct pk_object *object, uint32_t section, uint64_t address) {
  return object->has_section_addresses ? address : pk_pair(section, (uint32_t)address);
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
    uint64_t place = place_of(map->object, function.section, function.address);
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

// Of aliases, llvm-xray takes the largest, and then the last in the table. Returns the new count.
static size_t drop_aliases(const struct pk_symbol *symbols, struct pk_keyed *by_place,
                           size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (!kept || by_place[kept - 1].key != by_place[i].key)
      by_place[kept++] = by_place[i];
    else if (symbols[by_place[i].value].size >= symbols[by_place[kept - 1].value].size)
      by_place[kept - 1] = by_place[i];
  }
  return kept;
}

// The last symbol at or below the place, if it reaches that far.
static const char *find_name(const struct pk_object *object, const struct pk_keyed *by_place,
                             size_t count, uint64_t place) {
  size_t end = pk_count_keys_up_to(by_place, count, place);
  if (!end)
    return NULL;
  const struct pk_symbol *symbol = &object->symbols.data[by_place[end - 1].value];
  return place - by_place[end - 1].key < PK_MAX(symbol->size, 1) ? symbol->name : NULL;
}

static void name_functions(const struct map_reader *reader) {
  const struct pk_object *object = reader->map->object;
  PK_AUTO_VECTOR(struct pk_keyed) by_place = {0};
  for (size_t i = 0; i < object->symbols.size; i++) {
    const struct pk_symbol *symbol = &object->symbols.data[i];
    if (object->sections.data[symbol->section].is_code)
      PK_PUSH(by_place, (struct pk_keyed){place_of(object, symbol->section, symbol->address), i});
  }
  pk_sort_keyed(by_place.data, by_place.size);
  by_place.size = drop_aliases(object->symbols.data, by_place.data, by_place.size);
  for (size_t i = 0; i < reader->places.size; i++)
    reader->map->functions.data[i].name =
        find_name(object, by_place.data, by_place.size, reader->places.data[i]);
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
  PK_AUTO(map_reader) reader = {map};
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
