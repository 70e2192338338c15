#include "namesakes.h"

#include "profkit/support/base/number.h"
#include "profkit/support/base/vectors.h"

struct namesake {
  const struct pk_symbol *symbol;
  uint32_t number, next_in_file;
};

struct pk_namesakes {
  struct pk_idmap names;           // the hashes of all
  struct pk_idmap symbols;         // the addresses in memory of those that have a namesake
  PK_VECTOR(struct namesake) list; // by id in `symbols`
};

// FNV-1a, going on from `hash`.
static uint64_t hash_text(uint64_t hash, struct pk_str text) {
  for (size_t i = 0; i < text.size; i++)
    hash = (hash ^ (uint8_t)text.data[i]) * UINT64_C(0x100000001b3);
  return hash;
}

// A static C++ function's symbol has an L that its demangled name does not show. It stands among
// the first identifiers, each of which follows its length.
static uint64_t hash_name(const char *symbol) {
  const uint64_t basis = UINT64_C(0xcbf29ce484222325);
  struct pk_str name = pk_str_of(symbol);
  if (!pk_str_starts_with(name, PK_STR("_Z")))
    return hash_text(basis, name);
  struct pk_str rest = pk_str_skip(name, symbol[2] == 'N' ? 3 : 2);
  uint64_t length;
  for (const char *end;
       (end = pk_scan_u64(rest.data, &length)) && length <= (size_t)(pk_str_end(name) - end);)
    rest = pk_str_between(end + length, pk_str_end(name));
  return hash_text(hash_text(basis, pk_str_between(symbol, rest.data)),
                   pk_str_skip(rest, *rest.data == 'L'));
}

struct name_count {
  uint32_t all, numbered;
};

struct pk_namesakes *pk_namesakes_find(const struct pk_symbol_table *table) {
  struct pk_namesakes *namesakes = PK_NEW(struct pk_namesakes, 1);
  PK_AUTO_FREE uint32_t *name_ids = PK_NEW(uint32_t, table->ranges.size);
  PK_AUTO_FREE struct name_count *counts = PK_NEW(struct name_count, table->ranges.size);
  for (size_t i = 0; i < table->ranges.size; i++) {
    name_ids[i] = pk_idmap_intern(&namesakes->names, hash_name(table->ranges.data[i].symbol->name));
    counts[name_ids[i]].all++;
  }
  PK_AUTO(pk_idmap) names_with_files = {0};
  PK_AUTO(pk_id_vector) first_ids = {0}; // by id in `names_with_files`
  for (size_t i = 0; i < table->ranges.size; i++) {
    const struct pk_symbol *symbol = table->ranges.data[i].symbol;
    struct name_count *count = &counts[name_ids[i]];
    if (count->all == 1)
      continue;
    uint32_t id = pk_idmap_add(&namesakes->symbols, (uintptr_t)symbol);
    PK_PUSH(namesakes->list,
            (struct namesake){.symbol = symbol, .number = ++count->numbered, .next_in_file = id});
    uint64_t key = hash_text(namesakes->names.keys.data[name_ids[i]],
                             pk_str_of(symbol->file ? symbol->file : ""));
    uint32_t ring = pk_idmap_intern(&names_with_files, key);
    if (ring == first_ids.size)
      PK_PUSH(first_ids, id);
    struct namesake *first = &namesakes->list.data[first_ids.data[ring]];
    PK_LAST(namesakes->list).next_in_file = first->next_in_file;
    first->next_in_file = id;
  }
  return namesakes;
}

void pk_namesakes_free(struct pk_namesakes *namesakes) {
  if (!namesakes)
    return;
  pk_idmap_cleanup(&namesakes->names);
  pk_idmap_cleanup(&namesakes->symbols);
  free(namesakes->list.data);
  free(namesakes);
}

uint32_t pk_namesake_number(const struct pk_namesakes *namesakes, const struct pk_symbol *symbol) {
  uint32_t id = pk_idmap_find(&namesakes->symbols, (uintptr_t)symbol);
  return id == PK_NO_ID ? 0 : namesakes->list.data[id].number;
}

const struct pk_symbol *pk_next_namesake_in_file(const struct pk_namesakes *namesakes,
                                                 const struct pk_symbol *symbol) {
  uint32_t id = pk_idmap_find(&namesakes->symbols, (uintptr_t)symbol);
  const struct namesake *list = namesakes->list.data;
  return id == PK_NO_ID ? symbol : list[list[id].next_in_file].symbol;
}

bool pk_is_symbol_name(const struct pk_namesakes *namesakes, const char *name) {
  return pk_idmap_find(&namesakes->names, hash_name(name)) != PK_NO_ID;
}
