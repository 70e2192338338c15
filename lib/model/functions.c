#include "profkit/model/functions.h"

#include "profkit/support/base/demangle.h"

struct pk_functions pk_functions_start(void) {
  struct pk_functions functions = {.texts = pk_strpool_new()};
  pk_strpool_intern(functions.texts, PK_STR(""));
  return functions;
}

void pk_functions_cleanup(struct pk_functions *functions) {
  free(functions->data);
  pk_strpool_free(functions->texts);
  pk_remap_cleanup(&functions->first_by_name);
  pk_idmap_cleanup(&functions->places);
  pk_idmap_cleanup(&functions->variants);
  pk_idmap_cleanup(&functions->others);
  pk_id_vector_cleanup(&functions->other_ids);
  pk_buffer_cleanup(&functions->scratch);
}

static uint32_t intern_name(struct pk_functions *functions, const struct pk_function_key *key) {
  if (functions->keeps_mangled && key->symbol.size)
    return pk_intern_text(functions, key->symbol);
  if (key->name.size || !key->symbol.size)
    return pk_intern_text(functions, key->name);
  functions->scratch.size = 0;
  pk_put_demangled(&functions->scratch, key->symbol);
  return pk_intern_text(functions, pk_buffer_str(&functions->scratch));
}

static bool is_in_same_place(const struct pk_function *a, const struct pk_function *b) {
  return a->module == b->module && a->file == b->file && a->variant == b->variant;
}

// The id that the function has, or will have once it is appended.
static uint32_t find_id(struct pk_functions *functions, const struct pk_function *function) {
  uint32_t next = (uint32_t)functions->size;
  uint32_t first = pk_remap_get(&functions->first_by_name, function->name);
  if (first == PK_NO_ID)
    return pk_remap_set(&functions->first_by_name, function->name, next);
  if (is_in_same_place(&functions->data[first], function))
    return first;
  uint32_t place = pk_idmap_intern(&functions->places, pk_pair(function->module, function->file));
  uint32_t variant = pk_idmap_intern(&functions->variants, pk_pair(place, function->variant));
  uint32_t other = pk_idmap_intern(&functions->others, pk_pair(function->name, variant));
  if (other == functions->other_ids.size)
    PK_PUSH(functions->other_ids, next);
  return functions->other_ids.data[other];
}

uint32_t pk_functions_add(struct pk_functions *functions, const struct pk_function_key *key) {
  struct pk_function function = {.name = intern_name(functions, key),
                                 .module = pk_intern_text(functions, key->module),
                                 .file = pk_intern_text(functions, key->file),
                                 .line = key->line,
                                 .variant = key->variant,
                                 .is_hash = key->is_hash};
  uint32_t id = find_id(functions, &function);
  if (id < functions->size) {
    if (!functions->data[id].line)
      functions->data[id].line = key->line;
    return id;
  }
  bool is_mangled =
      key->symbol.size && !pk_str_equal(key->symbol, pk_text(functions, function.name));
  function.symbol = is_mangled ? pk_intern_text(functions, key->symbol) : function.name;
  function.label = function.name;
  PK_PUSH(*functions, function);
  return id;
}

void pk_put_whole_module_name(struct pk_buffer *out, struct pk_str module) {
  struct pk_str base = pk_str_base_name(module);
  base = base.size ? base : PK_STR("unknown");
  pk_put_format(out, base.data[0] == '[' ? "%.*s" : "[%.*s]", (int)base.size, base.data);
}

uint32_t pk_functions_add_whole_module(struct pk_functions *functions, struct pk_str module) {
  PK_AUTO(pk_buffer) name = {0};
  pk_put_whole_module_name(&name, module);
  struct pk_function_key key = {.name = pk_buffer_str(&name), .module = module};
  return pk_functions_add(functions, &key);
}

void pk_functions_settle_module(struct pk_functions *functions, uint32_t id, uint32_t module) {
  struct pk_function *function = &functions->data[id];
  if (!function->module && pk_remap_get(&functions->first_by_name, function->name) == id)
    function->module = module;
}

int pk_functions_compare(uint32_t a, uint32_t b, const void *functions) {
  return pk_str_compare(pk_function_label(functions, a), pk_function_label(functions, b));
}
