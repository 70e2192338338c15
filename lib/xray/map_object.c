// The section xray_instr_map holds entries of four words:
//   sled:word function:word kind:u8 always_instrument:u8 version:u8 padding
// From version 2 an address is relative to its own field.
#include "map_sources.h"

#include "profkit/support/sort.h"

static struct pk_error *read_sleds(struct pk_xray_map *map, const struct pk_section *section) {
  const struct pk_object *object = map->object;
  size_t word = object->word.size;
  uint64_t address_mask = UINT64_MAX >> (64 - 8 * word);
  if (section->bytes.size % (4 * word))
    return pk_error_new("Instrumentation map entries not evenly divisible by size of an XRay sled "
                        "entry.");
  PK_AUTO(pk_relocations) relocations = pk_relocations_read(object, section);
  struct pk_xray_sled previous = {0};
  for (size_t offset = 0; offset < section->bytes.size; offset += 4 * word) {
    const uint8_t *flags = (const uint8_t *)section->bytes.data + offset + 2 * word;
    struct pk_xray_sled sled = {
        .kind = flags[0], .always_instrument = flags[1], .version = flags[2]};
    if (sled.kind >= PK_XRAY_SLED_KINDS)
      return pk_error_new("entry %zu of the instrumentation map has the unknown kind %u",
                          offset / (4 * word) + 1, sled.kind);
    sled.address = pk_object_read_word(object, section, &relocations, offset);
    sled.function_address = pk_object_read_word(object, section, &relocations, offset + word);
    if (sled.version >= 2) {
      uint64_t entry_address = section->address + offset;
      sled.address = (sled.address + entry_address) & address_mask;
      sled.function_address = (sled.function_address + entry_address + word) & address_mask;
    }
    sled.function =
        previous.function + (!offset || sled.function_address != previous.function_address);
    pk_xray_map_add(map, sled);
    previous = sled;
  }
  return NULL;
}

// The last symbol at or below the address, if it reaches that far. Of aliases, llvm-xray takes the
// largest, and then the last in the table.
static const char *find_name(const struct pk_object *object, const struct pk_keyed *by_address,
                             size_t count, uint64_t address) {
  size_t end = pk_count_keys_up_to(by_address, count, address);
  const struct pk_symbol *best = NULL;
  for (size_t i = end; i > 0 && by_address[i - 1].key == by_address[end - 1].key; i--) {
    const struct pk_symbol *symbol = &object->symbols.data[by_address[i - 1].value];
    if (!best || symbol->size > best->size)
      best = symbol;
  }
  return best && (best->address == address || address - best->address < best->size) ? best->name
                                                                                    : NULL;
}

static void name_functions(struct pk_xray_map *map) {
  const struct pk_object *object = map->object;
  PK_AUTO_VECTOR(struct pk_keyed) by_address = {0};
  for (size_t i = 0; i < object->symbols.size; i++)
    if (object->sections.data[object->symbols.data[i].section].is_code)
      PK_PUSH(by_address, (struct pk_keyed){object->symbols.data[i].address, i});
  pk_sort_keyed(by_address.data, by_address.size);
  PK_FOR_EACH (function, map->functions)
    function->name = find_name(object, by_address.data, by_address.size, function->address);
}

struct pk_error *pk_xray_map_read_object(struct pk_xray_map *map) {
  PK_TRY(pk_object_open(map->input, &map->object));
  const struct pk_section *section = pk_object_find_section(map->object, "xray_instr_map");
  if (!section || section->bytes.size != section->size) {
    struct pk_error *error =
        pk_error_new("%s: Failed to find XRay instrumentation map.", map->input->name);
    error->hint = section ? "this file holds only debug information; give the program itself"
                          : "build the program with -fxray-instrument";
    return error;
  }
  PK_TRY(pk_error_within(read_sleds(map, section), "%s", map->input->name));
  name_functions(map);
  return NULL;
}
