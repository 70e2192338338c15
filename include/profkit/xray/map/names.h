// Function ids as text. An id's top byte says which object it is in: 0 is the program, and shared
// libraries are numbered as they register. Memory: the maps.
#ifndef PROFKIT_XRAY_MAP_NAMES_H
#define PROFKIT_XRAY_MAP_NAMES_H

#include "profkit/support/cli/options.h"
#include "profkit/xray/map/map.h"

enum { PK_XRAY_OBJECTS = 256, PK_XRAY_FUNCTION_BITS = 24 };

// All zeros has no maps, and gives demangled names.
struct pk_xray_names {
  // From the command line.
  const char *map_path;         // null or empty for none
  struct pk_arguments dso_maps; // each ID=FILE
  bool as_numbers, keep_mangled;

  struct pk_xray_map *maps[PK_XRAY_OBJECTS];
};

#define PK_XRAY_MAP_OPTIONS(names)                                                                 \
  {"instr_map", 'm', "FILE", "the instrumented program, or its map in YAML",                       \
   .text = &(names).map_path},                                                                     \
      {"exe", 0, "FILE", "the same as -m", .text = &(names).map_path}, {                           \
    "dso-map", 0, "ID=FILE", "the same for the shared library with that number; repeatable",       \
        .list = &(names).dso_maps                                                                  \
  }

#define PK_XRAY_DEMANGLE_OPTIONS(names)                                                            \
  {"demangle", 0, NULL, "demangle names (the default)", .off = &(names).keep_mangled}, {           \
    "no-demangle", 0, NULL, "leave names mangled", .on = &(names).keep_mangled                     \
  }

struct pk_error *pk_xray_names_load(struct pk_xray_names *names);
// Names are read from a program as they are needed. Call this after the last use of them: it fails
// if a program has changed in the meantime.
struct pk_error *pk_xray_names_check(const struct pk_xray_names *names);
void pk_xray_names_cleanup(struct pk_xray_names *names);

// Null if no map has the id. `object` is the number of the map.
const struct pk_xray_function *pk_xray_find_function(const struct pk_xray_names *names, int32_t id,
                                                     size_t *object);

// The name, or `@(address)` if the function has none, or `#id` if no map has the id. Returns
// whether it was the name.
bool pk_xray_put_name(struct pk_buffer *out, const struct pk_xray_names *names, int32_t id);

// A name made printable, and cut to `kept` bytes and `...` if it is longer than `limit`.
void pk_xray_put_short_name(struct pk_buffer *out, const struct pk_xray_names *names, int32_t id,
                            size_t limit, size_t kept);

// `file:line:column`, in llvm-xray's words where it is not known.
void pk_xray_put_location(struct pk_buffer *out, const struct pk_xray_names *names, int32_t id);

#endif
