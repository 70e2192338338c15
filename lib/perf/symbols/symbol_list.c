#include "symbol_list.h"

#include "profkit/support/io/reader.h"

#include <ctype.h>

void pk_symbol_list_cleanup(struct pk_symbol_list *list) {
  free(list->symbols.data);
  if (list->space)
    pk_perf_space_free(list->space);
  pk_arena_cleanup(&list->names);
}

void pk_symbol_list_add(struct pk_symbol_list *list, uint64_t start, uint64_t size,
                        struct pk_str name) {
  list->space = list->space ? list->space : PK_NEW(struct pk_perf_space, 1);
  PK_PUSH(list->space->maps, (struct pk_perf_map){start, pk_add_capped(start, size),
                                                  .module = (uint32_t)list->symbols.size});
  PK_PUSH(list->symbols, (struct pk_listed_symbol){pk_arena_copy(&list->names, name).data});
}

void pk_symbol_list_finish(struct pk_symbol_list *list) {
  if (list->space)
    pk_perf_space_index(list->space);
}

const struct pk_listed_symbol *pk_symbol_list_find(const struct pk_symbol_list *list,
                                                   uint64_t address) {
  const struct pk_perf_map *map =
      pk_perf_find_map((struct pk_perf_view){list->space, list->symbols.size}, address);
  return map ? &list->symbols.data[map->module] : NULL;
}

// Runtimes write their maps while they run, so a line that is not whole is passed over.
static struct pk_error *add_jit_line(void *list, struct pk_str line) {
  uint64_t start, size;
  if (pk_parse_hex(pk_str_take_word(&line), &start) &&
      pk_parse_hex(pk_str_take_word(&line), &size) && line.size)
    pk_symbol_list_add(list, start, size, line);
  return NULL;
}

struct pk_error *pk_read_jit_map(struct pk_symbol_list *list, const char *path) {
  struct pk_error *error = pk_read_lines(path, add_jit_line, list);
  pk_symbol_list_finish(list);
  return error;
}

struct kernel_symbol {
  struct pk_listed_symbol listed;
  char type;
};

struct kallsyms {
  struct pk_symbol_list *list;
  const char *anchor;
  uint64_t *anchor_address;
  PK_VECTOR(struct kernel_symbol) symbols;
  PK_VECTOR(struct pk_keyed) by_address;
};

static void kallsyms_cleanup(struct kallsyms *kallsyms) {
  free(kallsyms->symbols.data);
  free(kallsyms->by_address.data);
}

static struct pk_error *add_kallsyms_line(void *context, struct pk_str line) {
  struct kallsyms *kallsyms = context;
  uint64_t address;
  bool has_address = pk_parse_hex(pk_str_take_word(&line), &address);
  struct pk_str type = pk_str_take_word(&line), name = pk_str_take_word(&line);
  if (!has_address || type.size != 1 || !name.size)
    return pk_error_new("this is not a line of kallsyms, which is ADDRESS TYPE NAME");
  if (!address)
    return NULL;
  if (pk_str_equal(name, pk_str_of(kallsyms->anchor)))
    *kallsyms->anchor_address = address;
  struct kernel_symbol symbol = {{pk_arena_copy(&kallsyms->list->names, name).data}, *type.data};
  if (pk_str_drop_suffix(&line, "]") && line.size)
    symbol.listed.module = pk_arena_copy(&kallsyms->list->names, pk_str_skip(line, 1)).data;
  PK_PUSH(kallsyms->by_address, (struct pk_keyed){address, kallsyms->symbols.size});
  PK_PUSH(kallsyms->symbols, symbol);
  return NULL;
}

static bool is_code(const struct kernel_symbol *symbol) {
  return tolower(symbol->type) == 't' || tolower(symbol->type) == 'w';
}

// kallsyms has no sizes, so a symbol reaches to the next, and the last of a module a page further.
// Of several names for one address perf takes the last.
static void list_kernel_symbols(struct kallsyms *kallsyms) {
  enum { LAST_SIZE = 4096 };
  const struct pk_keyed *sorted = kallsyms->by_address.data;
  size_t count = kallsyms->by_address.size;
  for (size_t first = 0, end = 0; first < count; first = end) {
    const struct kernel_symbol *best = &kallsyms->symbols.data[sorted[first].value];
    for (; end < count && sorted[end].key == sorted[first].key; end++)
      if (is_code(&kallsyms->symbols.data[sorted[end].value]))
        best = &kallsyms->symbols.data[sorted[end].value];
    if (!is_code(best))
      continue;
    uint64_t size = end < count ? sorted[end].key - sorted[first].key : LAST_SIZE;
    pk_symbol_list_add(kallsyms->list, sorted[first].key, size, PK_STR(""));
    PK_LAST(kallsyms->list->symbols) = best->listed;
  }
}

struct pk_error *pk_read_kallsyms(struct pk_symbol_list *list, const char *path, const char *anchor,
                                  uint64_t *anchor_address) {
  PK_AUTO(kallsyms) kallsyms = {list, anchor, anchor_address};
  PK_TRY(pk_read_lines(path, add_kallsyms_line, &kallsyms));
  pk_sort_keyed(kallsyms.by_address.data, kallsyms.by_address.size);
  list_kernel_symbols(&kallsyms);
  pk_symbol_list_finish(list);
  return NULL;
}

void pk_list_module_symbols(struct pk_symbol_list *list, const struct pk_object *object) {
  const struct pk_section *text = pk_object_find_section(object, ".text");
  PK_FOR_EACH (symbol, object->symbols)
    if (&object->sections.data[symbol->section] == text && symbol->type == PK_SYMBOL_FUNCTION)
      pk_symbol_list_add(list, symbol->address, symbol->size, pk_str_of(symbol->name));
  pk_symbol_list_finish(list);
}
