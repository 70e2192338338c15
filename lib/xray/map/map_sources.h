// The two places that a map comes from.
#ifndef PROFKIT_LIB_XRAY_MAP_MAP_SOURCES_H
#define PROFKIT_LIB_XRAY_MAP_MAP_SOURCES_H

#include "profkit/xray/map/map.h"

struct pk_error *pk_xray_map_read_object(struct pk_xray_map *map);
struct pk_error *pk_xray_map_read_yaml(struct pk_xray_map *map);

// Returns the sled's function.
struct pk_xray_function *pk_xray_map_add(struct pk_xray_map *map, struct pk_xray_sled sled);

#endif
