#include "profkit/object/symbol_table.h"

static bool replaces(const struct pk_symbol *later, const struct pk_symbol *earlier,
                     const struct pk_symbol_rules *rules) {
  uint64_t rank = rules->rank ? rules->rank(later) : 0;
  uint64_t best = rules->rank ? rules->rank(earlier) : 0;
  return rank > best || (rank == best && rules->last_wins_ties);
}

// The values of `aliases` are indexes of symbols.
static struct pk_symbol_range choose_alias(const struct pk_object *object,
                                           const struct pk_symbol *symbols,
                                           const struct pk_keyed *aliases, size_t count,
                                           const struct pk_symbol_rules *rules) {
  struct pk_symbol_range range = {.symbol = &symbols[aliases->value], .start = aliases->key};
  uint64_t size = 0, rest_of_section = 0;
  for (size_t i = 0; i < count; i++) {
    const struct pk_symbol *alias = &symbols[aliases[i].value];
    if (i && replaces(alias, range.symbol, rules))
      range.symbol = alias;
    size = PK_MAX(size, alias->size);
    const struct pk_section *section = &object->sections.data[alias->section];
    uint64_t section_end = section->address + section->size;
    if (section->is_code && section_end > alias->address)
      rest_of_section = PK_MAX(rest_of_section, section_end - alias->address);
  }
  if (rules->keeps_own_size)
    size = PK_MAX(range.symbol->size, 1);
  range.end = pk_add_capped(range.start, size ? size : rest_of_section);
  return range;
}

struct pk_symbol_table pk_symbol_table_build(const struct pk_object *object,
                                             const struct pk_symbol *symbols, size_t count,
                                             const struct pk_symbol_rules *rules) {
  PK_AUTO_VECTOR(struct pk_keyed) order = {0};
  for (size_t i = 0; i < count; i++) {
    const struct pk_symbol *symbol = &symbols[i];
    if (rules->is_wanted ? rules->is_wanted(object, symbol)
                         : object->sections.data[symbol->section].is_code)
      PK_PUSH(order,
              (struct pk_keyed){pk_object_place(object, symbol->section, symbol->address), i});
  }
  pk_sort_keyed(order.data, order.size);
  struct pk_symbol_table table = {0};
  for (size_t first = 0, end = 0; first < order.size; first = end) {
    while (end < order.size && order.data[end].key == order.data[first].key)
      end++;
    struct pk_symbol_range range =
        choose_alias(object, symbols, order.data + first, end - first, rules);
    if (end < order.size)
      range.end = PK_MIN(range.end, order.data[end].key);
    PK_PUSH(table.ranges, range);
    PK_PUSH(table.starts.addresses, (struct pk_keyed){.key = range.start});
  }
  pk_address_index_finish(&table.starts);
  return table;
}

void pk_symbol_table_cleanup(struct pk_symbol_table *table) {
  free(table->ranges.data);
  pk_address_index_cleanup(&table->starts);
}
