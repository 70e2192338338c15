// The instrumentation map, which says what function an id in a log stands for.
// Memory: the sleds, and the symbols of the binary that they come from.
#ifndef PROFKIT_XRAY_MAP_MAP_H
#define PROFKIT_XRAY_MAP_MAP_H

#include "profkit/support/base/arena.h"
#include "profkit/symbolize/symbolizer.h"

enum { PK_XRAY_SLED_KINDS = 6 };
extern const struct pk_str pk_xray_sled_kind_names[PK_XRAY_SLED_KINDS];

// A place in the code that the runtime patches.
struct pk_xray_sled {
  uint64_t address, function_address;
  int32_t function;
  uint8_t kind, version;
  bool always_instrument;
};

struct pk_xray_function {
  uint64_t address;
  const char *name;               // a symbol, or a YAML map's function-name; null if there is none
  const struct pk_symbol *symbol; // null also in a YAML map
};

struct pk_xray_map {
  struct pk_input *input;
  struct pk_object *object;         // null for a YAML map
  struct pk_symbolizer *symbolizer; // likewise
  PK_VECTOR(struct pk_xray_sled) sleds;
  struct pk_idmap ids;
  PK_VECTOR(struct pk_xray_function) functions; // numbered by `ids`
  struct pk_arena names;
};

// Reads an instrumented binary, or a map in YAML.
struct pk_error *pk_xray_map_open(const char *path, struct pk_xray_map **map);
void pk_xray_map_close(struct pk_xray_map *map);
// Null if the map lacks the id.
const struct pk_xray_function *pk_xray_map_find(const struct pk_xray_map *map, int32_t id);

#endif
