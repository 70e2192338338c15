#include "profkit/xray/map/names.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/base/escape.h"

#include <inttypes.h>

static struct pk_error *load_dso_map(struct pk_xray_names *names, const char *argument) {
  struct pk_str path = pk_str_of(argument);
  uint64_t object;
  if (!pk_parse_u64(pk_str_take_until(&path, '='), &object) || !path.size || !object ||
      object >= PK_XRAY_OBJECTS)
    return pk_error_new("--dso-map: '%s' is not ID=FILE with an ID from 1 to %d", argument,
                        PK_XRAY_OBJECTS - 1);
  if (names->maps[object])
    return pk_error_new("--dso-map: library %" PRIu64 " is given twice", object);
  return pk_xray_map_open(path.data, &names->maps[object]);
}

struct pk_error *pk_xray_names_load(struct pk_xray_names *names) {
  if (names->map_path && *names->map_path)
    PK_TRY(pk_xray_map_open(names->map_path, &names->maps[0]));
  PK_FOR_EACH (argument, names->dso_maps)
    PK_TRY(load_dso_map(names, *argument));
  return NULL;
}

struct pk_error *pk_xray_names_check(const struct pk_xray_names *names) {
  for (size_t object = 0; object < PK_XRAY_OBJECTS; object++)
    if (names->maps[object] && names->maps[object]->object)
      PK_TRY(pk_input_check(names->maps[object]->input));
  return NULL;
}

void pk_xray_names_cleanup(struct pk_xray_names *names) {
  for (size_t object = 0; object < PK_XRAY_OBJECTS; object++)
    pk_xray_map_close(names->maps[object]);
  free((void *)names->dso_maps.data);
}

// A YAML map for the program may also list the full ids of libraries.
const struct pk_xray_function *pk_xray_find_function(const struct pk_xray_names *names, int32_t id,
                                                     size_t *object) {
  *object = (uint32_t)id >> PK_XRAY_FUNCTION_BITS;
  if (names->maps[*object] && *object)
    id &= (1 << PK_XRAY_FUNCTION_BITS) - 1;
  else
    *object = 0;
  return names->maps[*object] ? pk_xray_map_find(names->maps[*object], id) : NULL;
}

bool pk_xray_put_name(struct pk_buffer *out, const struct pk_xray_names *names, int32_t id) {
  size_t object;
  const struct pk_xray_function *function =
      names->as_numbers ? NULL : pk_xray_find_function(names, id, &object);
  if (!function) {
    pk_put_format(out, "%s%" PRId32, names->as_numbers ? "" : "#", id);
    return false;
  }
  if (!function->name) {
    pk_put_format(out, "@(%" PRIx64 ")", function->address);
    return false;
  }
  PK_AUTO_FREE char *demangled = names->keep_mangled ? NULL : pk_llvm_demangle(function->name);
  pk_put(out, demangled ? demangled : function->name);
  return true;
}

void pk_xray_put_short_name(struct pk_buffer *out, const struct pk_xray_names *names, int32_t id,
                            size_t limit, size_t kept) {
  PK_AUTO(pk_buffer) name = {0};
  pk_xray_put_name(&name, names, id);
  bool is_cut = name.size > limit;
  pk_put_printable(out, is_cut ? pk_utf8_prefix(pk_buffer_str(&name), kept) : pk_buffer_str(&name),
                   "");
  pk_put(out, is_cut ? "..." : "");
}

void pk_xray_put_location(struct pk_buffer *out, const struct pk_xray_names *names, int32_t id) {
  size_t object;
  const struct pk_xray_function *function = pk_xray_find_function(names, id, &object);
  if (!function) {
    pk_put(out, "(unknown)");
    return;
  }
  struct pk_source_frames frames = {0};
  if (names->maps[object]->symbolizer)
    frames = pk_symbolize(names->maps[object]->symbolizer, function->address);
  struct pk_source_location location =
      frames.size ? frames.data->location : (struct pk_source_location){0};
  pk_put_format(out, "%s:%u:%u", location.path ? basename(location.path) : "<invalid>",
                location.line, location.column);
}
