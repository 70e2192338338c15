// The functions of one compilation unit and the calls that were inlined into them, by address. The
// functions are listed when the unit is first hit, and a function's calls when that is. One thread
// at a time may use a unit's scopes.
// Memory: the unit's functions, and the inlined calls of those that were hit.
#ifndef PROFKIT_LIB_OBJECT_DWARF_SCOPES_H
#define PROFKIT_LIB_OBJECT_DWARF_SCOPES_H

#include "profkit/support/base/vectors.h"
#include "range_map.h"
#include "split_dwarf.h"

// A unit as one thread sees it.
struct pk_unit_view {
  Dwarf *handle;
  Dwarf_Die die;
  const struct pk_split_unit *split; // that the entries are in, or null
  struct pk_code_span code;
};

// Adds the entry's address ranges under that number, and says whether it has any.
bool pk_add_die_ranges(const struct pk_unit_view *unit, Dwarf_Die *die, uint32_t number,
                       struct pk_range_map *map);

// A function, or a call that was inlined.
struct pk_scope {
  Dwarf_Off die;
  uint32_t parent;      // PK_NO_ID for the function
  uint32_t description; // for the user of this module; it starts as PK_NO_ID
};

struct pk_function_scopes {
  PK_VECTOR(struct pk_scope) scopes; // a parent comes before its children
  struct pk_range_map ranges;
};

enum pk_search_depth { PK_NOT_SEARCHED, PK_SEARCHED_NAMESPACES, PK_SEARCHED_ALL };

// All zeros has not been searched yet.
struct pk_unit_scopes {
  enum pk_search_depth depth;
  struct pk_u64_vector function_dies;
  struct pk_range_map function_ranges;
  struct pk_idmap hit_dies;
  PK_VECTOR(struct pk_function_scopes) hit; // by id in `hit_dies`
};

void pk_unit_scopes_cleanup(struct pk_unit_scopes *scopes);

// Lists the unit's functions as deeply as it takes to find one at the address. Returns its index in
// `function_dies`, or PK_NO_ID.
uint32_t pk_find_unit_function(struct pk_unit_scopes *scopes, const struct pk_unit_view *unit,
                               uint64_t address);

// The scopes of the function at the address, or null. `innermost` is an index into them.
struct pk_scope *pk_find_scopes(struct pk_unit_scopes *scopes, const struct pk_unit_view *unit,
                                uint64_t address, uint32_t *innermost);

#endif
