// A map as `llvm-xray extract` prints it: a list of sleds.
#include "map_sources.h"

#include "profkit/support/codec/yaml.h"

enum { ID, ADDRESS, FUNCTION, KIND, ALWAYS_INSTRUMENT, NAME, VERSION };
static const struct pk_yaml_key sled_keys[] = {
    [ID] = {PK_STR_INIT("id"), true},
    [ADDRESS] = {PK_STR_INIT("address"), true},
    [FUNCTION] = {PK_STR_INIT("function"), true},
    [KIND] = {PK_STR_INIT("kind"), true},
    [ALWAYS_INSTRUMENT] = {PK_STR_INIT("always-instrument"), true},
    [NAME] = {PK_STR_INIT("function-name")},
    [VERSION] = {PK_STR_INIT("version")},
};

struct entry {
  struct pk_xray_sled sled;
  struct pk_buffer name;
};

static void entry_cleanup(struct entry *entry) { pk_buffer_cleanup(&entry->name); }

static struct pk_error *read_sled_value(struct pk_yaml *yaml, size_t key, void *context) {
  struct entry *entry = context;
  struct pk_xray_sled *sled = &entry->sled;
  uint64_t version;
  size_t kind;
  switch (key) {
  case ID:
    return pk_yaml_read_i32(yaml, &sled->function);
  case ADDRESS:
    return pk_yaml_read_unsigned(yaml, UINT64_MAX, &sled->address);
  case FUNCTION:
    return pk_yaml_read_unsigned(yaml, UINT64_MAX, &sled->function_address);
  case KIND:
    PK_TRY(pk_yaml_read_choice(yaml, pk_xray_sled_kind_names, PK_XRAY_SLED_KINDS, &kind));
    sled->kind = (uint8_t)kind;
    return NULL;
  case ALWAYS_INSTRUMENT:
    return pk_yaml_read_bool(yaml, &sled->always_instrument);
  case NAME:
    return pk_yaml_read_string(yaml, &entry->name);
  default:
    PK_TRY(pk_yaml_read_unsigned(yaml, UINT8_MAX, &version));
    sled->version = (uint8_t)version;
    return NULL;
  }
}

static struct pk_error *read_sled(struct pk_yaml *yaml, void *context) {
  struct pk_xray_map *map = context;
  PK_AUTO(entry) entry = {0};
  PK_TRY(pk_yaml_read_mapping(yaml, sled_keys, PK_COUNT(sled_keys), read_sled_value, &entry));
  struct pk_xray_function *function = pk_xray_map_add(map, entry.sled);
  if (entry.name.size && !function->name)
    function->name = pk_arena_copy(&map->names, pk_buffer_str(&entry.name)).data;
  return NULL;
}

static struct pk_error *read_sleds(struct pk_yaml *yaml, void *map) {
  return pk_yaml_read_sequence(yaml, read_sled, map);
}

struct pk_error *pk_xray_map_read_yaml(struct pk_xray_map *map) {
  if (!map->input->size)
    return pk_error_new("%s: The file was not recognized as a valid object file", map->input->name);
  PK_TRY(pk_input_decode_text(map->input));
  struct pk_str head = pk_buffer_str(&map->input->head);
  if (pk_str_contains(head, PK_STR("\0")) ||
      !(pk_str_contains(head, PK_STR("address")) || pk_str_contains(head, PK_STR("[]"))))
    return pk_input_unrecognized(map->input, "not an instrumented program or a map in YAML");
  return pk_yaml_read_document(map->input, read_sleds, map);
}
