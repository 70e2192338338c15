#include "functions.h"

#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

static uint32_t add_unnamed(struct pk_xray_functions *functions, int32_t id) {
  functions->text.size = 0;
  pk_put_format(&functions->text, "#%" PRId32, id);
  return pk_functions_add_name(functions->functions, pk_buffer_str(&functions->text));
}

uint32_t pk_xray_functions_add(struct pk_xray_functions *functions, int32_t id) {
  struct pk_xray_names *names = functions->recording->names;
  size_t object;
  const struct pk_xray_function *function = pk_xray_find_function(names, id, &object);
  int32_t *unknown = (uint32_t)id >> PK_XRAY_FUNCTION_BITS ? &functions->unknown_in_library
                                                           : &functions->unknown_in_program;
  if (!function && !*unknown)
    *unknown = id;
  if (!function || !function->name)
    return add_unnamed(functions, id);
  struct pk_function_key key = {.symbol = pk_str_of(function->name)};
  return pk_functions_add(functions->functions, &key);
}

struct pk_error *pk_xray_functions_check(const struct pk_xray_functions *functions) {
  const struct pk_xray_recording *recording = functions->recording;
  const struct pk_xray_map *map = recording->names->maps[0];
  int32_t id = functions->unknown_in_program;
  if (id && map && map->object && !recording->forces) {
    struct pk_error *error = pk_error_new(
        "the log has function #%" PRId32 ", and %s has only %zu; its names would be the wrong ones",
        id, map->input->name, map->functions.size);
    error->hint = "give the build that wrote the log; in the prof-* tools, --force goes on anyway";
    return error;
  }
  if (id && !map)
    pk_note("names such as #%" PRId32 " are XRay's function ids; --exe=PROGRAM gives the names",
            id);
  id = functions->unknown_in_library;
  if (id)
    pk_note("names such as #%" PRId32 " are function ids of a shared library; --dso-map=%" PRIu32
            "=LIBRARY gives the names",
            id, (uint32_t)id >> PK_XRAY_FUNCTION_BITS);
  return NULL;
}
