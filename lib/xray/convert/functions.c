#include "functions.h"

#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

void pk_xray_functions_cleanup(struct pk_xray_functions *functions) {
  for (size_t object = 0; object < PK_XRAY_OBJECTS; object++) {
    pk_module_close(functions->modules[object]);
    free(functions->variants[object]);
  }
  pk_buffer_cleanup(&functions->text);
}

static struct pk_str name_by_id(struct pk_xray_functions *functions, int32_t id) {
  functions->text.size = 0;
  pk_put_char(&functions->text, '#');
  pk_put_i128(&functions->text, id);
  return pk_buffer_str(&functions->text);
}

// People publish their reports, so a folder is named only to tell two modules apart.
static struct pk_str name_module(const struct pk_xray_functions *functions,
                                 const struct pk_xray_map *map) {
  const char *name = basename(map->input->name);
  for (size_t object = 0; object < PK_XRAY_OBJECTS; object++) {
    const struct pk_xray_map *other = functions->recording->names->maps[object];
    if (other && other != map && strcmp(basename(other->input->name), name) == 0)
      return pk_str_of(map->input->name);
  }
  return pk_str_of(name);
}

static uint32_t add_from_binary(struct pk_xray_functions *functions, size_t object,
                                const struct pk_symbol *symbol) {
  const struct pk_xray_map *map = functions->recording->names->maps[object];
  if (!functions->modules[object])
    functions->modules[object] =
        pk_module_open(map->symbolizer, functions->functions, name_module(functions, map),
                       functions->needs_files ? PK_KEEP_FILES : 0);
  return pk_module_add_function(functions->modules[object], symbol);
}

// Whether a demangled name is that of a constructor or destructor, which has several symbols.
static bool is_constructor_or_destructor(struct pk_str name) {
  name = pk_drop_last_group(name);
  const char *colon = memrchr(name.data, ':', name.size);
  if (!colon || colon == name.data)
    return false;
  struct pk_str member = pk_str_between(colon + 1, pk_str_end(name));
  struct pk_str owner = pk_drop_last_group(pk_str_between(name.data, colon - 1));
  colon = memrchr(owner.data, ':', owner.size);
  return pk_str_starts_with(member, PK_STR("~")) ||
         pk_str_equal(member, colon ? pk_str_between(colon + 1, pk_str_end(owner)) : owner);
}

// A YAML map has no files, so functions that share a name are numbered in its order.
static uint32_t *number_namesakes(const struct pk_xray_map *map) {
  size_t count = map->functions.size;
  uint32_t *variants = PK_NEW(uint32_t, count);
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_remap) latest = {0}; // from a name to a function
  for (uint32_t i = 0; i < count; i++) {
    const char *name = map->functions.data[i].name;
    if (!name || is_constructor_or_destructor(pk_str_of(name)))
      continue;
    uint32_t id = pk_strpool_intern(names, pk_str_of(name));
    uint32_t previous = pk_remap_get(&latest, id);
    if (previous != PK_NO_ID) {
      variants[previous] = PK_MAX(variants[previous], 1);
      variants[i] = variants[previous] + 1;
    }
    pk_remap_set(&latest, id, i);
  }
  return variants;
}

static uint32_t add_from_yaml(struct pk_xray_functions *functions, size_t object,
                              const struct pk_xray_function *function) {
  const struct pk_xray_map *map = functions->recording->names->maps[object];
  if (!functions->variants[object])
    functions->variants[object] = number_namesakes(map);
  // The map stands in for the binary, whose name it does not have.
  struct pk_function_key key = {.symbol = pk_str_of(function->name),
                                .module = name_module(functions, map),
                                .variant =
                                    functions->variants[object][function - map->functions.data]};
  return pk_functions_add(functions->functions, &key);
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
    return pk_functions_add_name(functions->functions, name_by_id(functions, id));
  return function->symbol ? add_from_binary(functions, object, function->symbol)
                          : add_from_yaml(functions, object, function);
}

void pk_xray_functions_prefetch(struct pk_xray_functions *functions, int32_t id) {
  if (!functions->recording->names->maps[0])
    pk_strpool_prefetch(functions->functions->texts, name_by_id(functions, id));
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
