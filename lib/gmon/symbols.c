#include "profkit/gmon/symbols.h"

// gprof's symbols, and the clones such as `f.isra.0` that it drops. Those that cannot hold samples
// stay too, because every symbol takes an index number.
static bool is_wanted(const struct pk_object *object, const struct pk_symbol *symbol) {
  if (!object->sections.data[symbol->section].is_code)
    return symbol->binding == PK_SYMBOL_WEAK && symbol->type != PK_SYMBOL_DATA;
  if (symbol->binding == PK_SYMBOL_WEAK && symbol->type == PK_SYMBOL_DATA)
    return false;
  if (symbol->binding != PK_SYMBOL_LOCAL || symbol->type == PK_SYMBOL_FUNCTION)
    return true;
  const char *mark = strpbrk(symbol->name, ".$");
  return !mark || (*mark == '.' && mark[1] && !mark[strspn(mark, ".0123456789")]);
}

// Of several names for one address, the lowest rank is shown.
static unsigned rank_alias(const struct pk_symbol *symbol) {
  unsigned underscores = symbol->name[0] != '_' ? 0 : symbol->name[1] != '_' ? 1 : 2;
  return (symbol->binding == PK_SYMBOL_LOCAL ? 8U : 0) +
         (symbol->type != PK_SYMBOL_FUNCTION ? 4U : 0) + underscores;
}

static struct pk_gmon_symbol choose_alias(const struct pk_object *object,
                                          const struct pk_keyed *aliases, size_t count) {
  const struct pk_symbol *best = &object->symbols.data[aliases[0].value];
  uint64_t size = 0, section_end = 0;
  for (size_t i = 0; i < count; i++) {
    const struct pk_symbol *alias = &object->symbols.data[aliases[i].value];
    const struct pk_section *section = &object->sections.data[alias->section];
    best = rank_alias(alias) < rank_alias(best) ? alias : best;
    size = PK_MAX(size, alias->size);
    if (section->is_code)
      section_end = PK_MAX(section_end, section->address + section->size);
  }
  return (struct pk_gmon_symbol){
      .name = best->name,
      .address = best->address,
      .end = size ? pk_add_capped(best->address, size) : PK_MAX(section_end, best->address),
      .section = best->section,
      .is_local = best->binding == PK_SYMBOL_LOCAL,
      .is_function = best->type == PK_SYMBOL_FUNCTION,
  };
}

static void slice_addresses(struct pk_gmon_symbols *symbols) {
  size_t count = symbols->sorted_count;
  uint64_t low = symbols->addresses[0].key;
  while ((symbols->addresses[count - 1].key - low) >> symbols->slice_bits > count)
    symbols->slice_bits++;
  symbols->slice_starts = PK_NEW(uint32_t, count + 2);
  for (size_t i = 0; i < count; i++)
    symbols->slice_starts[((symbols->addresses[i].key - low) >> symbols->slice_bits) + 1]++;
  for (size_t slice = 0; slice <= count; slice++)
    symbols->slice_starts[slice + 1] += symbols->slice_starts[slice];
}

struct pk_error *pk_gmon_symbols_read(const struct pk_object *object,
                                      struct pk_gmon_symbols *symbols) {
  symbols->object = object;
  PK_VECTOR(struct pk_keyed) order = {0};
  for (size_t i = 0; !object->is_stripped && i < object->symbols.size; i++)
    if (is_wanted(object, &object->symbols.data[i]))
      PK_PUSH(order, (struct pk_keyed){object->symbols.data[i].address, i});
  if (!order.size) {
    struct pk_error *error = pk_error_new("%s: no symbols", object->input->name);
    error->hint = "give the executable as it was before `strip`, or its separate debug file";
    return error;
  }
  pk_sort_keyed(order.data, order.size);

  for (size_t first = 0, end = 0; first < order.size; first = end) {
    while (end < order.size && order.data[end].key == order.data[first].key)
      end++;
    struct pk_gmon_symbol symbol = choose_alias(object, order.data + first, end - first);
    if (end < order.size)
      symbol.end = PK_MIN(symbol.end, order.data[end].key);
    order.data[symbols->size].key = symbol.address;
    PK_PUSH(*symbols, symbol);
  }
  symbols->addresses = order.data;
  symbols->sorted_count = symbols->size;
  slice_addresses(symbols);
  return NULL;
}

void pk_gmon_symbols_cleanup(struct pk_gmon_symbols *symbols) {
  free(symbols->data);
  free(symbols->addresses);
  free(symbols->slice_starts);
  pk_idmap_cleanup(&symbols->unnamed_sections);
  pk_arena_cleanup(&symbols->names);
}

uint32_t pk_gmon_unnamed_code(struct pk_gmon_symbols *symbols, uint64_t begin, uint64_t end) {
  const struct pk_object *object = symbols->object;
  for (uint32_t index = 0; index < object->sections.size; index++) {
    const struct pk_section *section = &object->sections.data[index];
    if (!section->is_code || section->address >= end || section->address + section->size <= begin)
      continue;
    size_t row = symbols->sorted_count + pk_idmap_intern(&symbols->unnamed_sections, index);
    if (row == symbols->size) {
      PK_AUTO(pk_buffer) name = {0};
      pk_put_format(&name, "<%s>", section->name);
      PK_PUSH(*symbols, (struct pk_gmon_symbol){
                            .name = pk_arena_copy(&symbols->names, pk_buffer_str(&name)).data,
                            .address = section->address,
                            .end = section->address,
                            .section = index,
                            .is_function = true,
                        });
    }
    return (uint32_t)row;
  }
  return PK_NO_ID;
}
