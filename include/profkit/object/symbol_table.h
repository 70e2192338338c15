// The symbol at an address. Of several at one address a single one is kept, and each ends where the
// next starts or before. Any number of threads may look up at once. Memory: the symbols.
#ifndef PROFKIT_OBJECT_SYMBOL_TABLE_H
#define PROFKIT_OBJECT_SYMBOL_TABLE_H

#include "profkit/object/address_index.h"
#include "profkit/object/object.h"

// Each reference tool has rules of its own.
struct pk_symbol_rules {
  // Null takes the symbols in code sections.
  bool (*is_wanted)(const struct pk_object *object, const struct pk_symbol *symbol);
  // Of aliases, the one with the highest rank is kept. Null ranks them all alike.
  uint64_t (*rank)(const struct pk_symbol *symbol);
  bool last_wins_ties; // in the order of the file
  // With this a symbol holds as many bytes as its size says, and at least one. Otherwise it holds
  // as many as its largest alias, or if none has a size, the rest of its section.
  bool keeps_own_size;
};

struct pk_symbol_range {
  const struct pk_symbol *symbol;
  uint64_t start, end; // as from pk_object_place
};

struct pk_symbol_table {
  PK_VECTOR(struct pk_symbol_range) ranges; // ascending
  struct pk_address_index starts;
};

// The symbols are in the object's sections, and must outlive the table.
struct pk_symbol_table pk_symbol_table_build(const struct pk_object *object,
                                             const struct pk_symbol *symbols, size_t count,
                                             const struct pk_symbol_rules *rules);
void pk_symbol_table_cleanup(struct pk_symbol_table *table);

// Null if no symbol holds the place.
static inline const struct pk_symbol *pk_symbol_table_find(const struct pk_symbol_table *table,
                                                           uint64_t place) {
  size_t count = pk_count_addresses_up_to(&table->starts, place);
  const struct pk_symbol_range *range = count ? &table->ranges.data[count - 1] : NULL;
  return range && place < range->end ? range->symbol : NULL;
}

#endif
