#include "map_sources.h"

const struct pk_str pk_xray_sled_kind_names[PK_XRAY_SLED_KINDS] = {
    PK_STR_INIT("function-enter"), PK_STR_INIT("function-exit"), PK_STR_INIT("tail-exit"),
    PK_STR_INIT("log-args-enter"), PK_STR_INIT("custom-event"),  PK_STR_INIT("typed-event"),
};

struct pk_error *pk_xray_map_open(const char *path, struct pk_xray_map **result) {
  struct pk_xray_map *map = *result = PK_NEW(struct pk_xray_map, 1);
  PK_TRY(pk_input_open(path, false, &map->input));
  if (pk_object_recognize(pk_buffer_str(&map->input->head)))
    return pk_xray_map_read_object(map);
  return pk_xray_map_read_yaml(map);
}

void pk_xray_map_close(struct pk_xray_map *map) {
  if (!map)
    return;
  pk_symbolizer_close(map->symbolizer);
  pk_object_close(map->object);
  pk_input_close(map->input);
  free(map->sleds.data);
  pk_idmap_cleanup(&map->ids);
  free(map->functions.data);
  pk_arena_cleanup(&map->names);
  free(map);
}

struct pk_xray_function *pk_xray_map_add(struct pk_xray_map *map, struct pk_xray_sled sled) {
  PK_PUSH(map->sleds, sled);
  uint32_t index = pk_idmap_intern(&map->ids, (uint32_t)sled.function);
  PK_GROW_TO(map->functions, index);
  map->functions.data[index].address = sled.function_address;
  return &map->functions.data[index];
}

const struct pk_xray_function *pk_xray_map_find(const struct pk_xray_map *map, int32_t id) {
  uint32_t index = pk_idmap_find(&map->ids, (uint32_t)id);
  return index == PK_NO_ID ? NULL : &map->functions.data[index];
}
