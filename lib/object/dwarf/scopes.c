#include "scopes.h"

#include <dwarf.h>

enum { MAX_DEPTH = 1000 };

bool pk_add_die_ranges(const struct pk_unit_view *unit, Dwarf_Die *die, uint32_t number,
                       struct pk_range_map *map) {
  if (!dwarf_hasattr(die, DW_AT_high_pc) && !dwarf_hasattr(die, DW_AT_ranges))
    return false;
  size_t known = map->added.size;
  Dwarf_Addr base, start, end;
  for (ptrdiff_t next = 0;;) {
    next = unit->split ? pk_split_unit_ranges(unit->split, die, next, &base, &start, &end)
                       : dwarf_ranges(die, next, &base, &start, &end);
    if (next <= 0)
      return map->added.size > known;
    if (start < end && pk_code_span_holds(unit->code, start))
      PK_PUSH(map->added, (struct pk_numbered_range){start, end, number});
  }
}

// Goes through the entries below one, and reads each only once.
struct walk {
  Dwarf *handle;
  Dwarf_Die die;
  unsigned depth; // 0 at the entry that it starts from
};

// Goes to the first child if `descends`, and else to what follows the children. False at the end.
static bool walk_on(struct walk *walk, bool descends) {
  Dwarf_Die next;
  if (descends && walk->depth < MAX_DEPTH && dwarf_child(&walk->die, &next) == 0) {
    walk->die = next;
    walk->depth++;
    return true;
  }
  int status = walk->depth ? dwarf_siblingof(&walk->die, &next) : -1;
  // After the last sibling, libdw points at the zero byte that ends their list.
  while (status == 1) {
    if (!--walk->depth || !next.addr ||
        !dwarf_die_addr_die(walk->handle, (char *)next.addr + 1, &next) || next.cu != walk->die.cu)
      return false;
    status = *(const char *)next.addr == 0;
  }
  if (status == 0)
    walk->die = next;
  return status == 0;
}

static void list_functions(struct pk_unit_scopes *scopes, const struct pk_unit_view *unit) {
  scopes->function_dies.size = 0;
  pk_range_map_cleanup(&scopes->function_ranges);
  scopes->function_ranges = (struct pk_range_map){0};
  struct walk walk = {.handle = unit->handle, .die = unit->die};
  for (bool descends = true; walk_on(&walk, descends);) {
    int tag = dwarf_tag(&walk.die);
    if (tag == DW_TAG_subprogram &&
        pk_add_die_ranges(unit, &walk.die, (uint32_t)scopes->function_dies.size,
                          &scopes->function_ranges))
      PK_PUSH(scopes->function_dies, dwarf_dieoffset(&walk.die));
    descends = scopes->depth == PK_SEARCHED_ALL || tag == DW_TAG_namespace || tag == DW_TAG_module;
  }
  pk_range_map_finish(&scopes->function_ranges);
}

// Few functions lie inside types or other functions, where most of the entries are, so those are
// searched only when it is necessary.
uint32_t pk_find_unit_function(struct pk_unit_scopes *scopes, const struct pk_unit_view *unit,
                               uint64_t address) {
  for (;;) {
    uint32_t function = pk_range_map_find(&scopes->function_ranges, address);
    if (function != PK_NO_ID || scopes->depth == PK_SEARCHED_ALL)
      return function;
    scopes->depth++;
    list_functions(scopes, unit);
  }
}

static bool is_block(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static struct pk_function_scopes list_inlined_calls(const struct pk_unit_view *unit,
                                                    Dwarf_Off function_die) {
  struct pk_function_scopes function = {0};
  struct pk_scope scope = {.die = function_die, .parent = PK_NO_ID, .description = PK_NO_ID};
  PK_PUSH(function.scopes, scope);
  struct walk walk = {.handle = unit->handle};
  if (!dwarf_offdie(unit->handle, function_die, &walk.die))
    return function;
  uint32_t open[MAX_DEPTH + 1]; // the innermost scope at each depth
  open[0] = 0;
  for (bool descends = true; walk_on(&walk, descends);) {
    int tag = dwarf_tag(&walk.die);
    open[walk.depth] = open[walk.depth - 1];
    descends = tag == DW_TAG_inlined_subroutine || is_block(tag);
    if (tag != DW_TAG_inlined_subroutine)
      continue;
    scope.die = dwarf_dieoffset(&walk.die);
    scope.parent = open[walk.depth];
    open[walk.depth] = (uint32_t)function.scopes.size;
    pk_add_die_ranges(unit, &walk.die, open[walk.depth], &function.ranges);
    PK_PUSH(function.scopes, scope);
  }
  pk_range_map_finish(&function.ranges);
  return function;
}

struct pk_scope *pk_find_scopes(struct pk_unit_scopes *scopes, const struct pk_unit_view *unit,
                                uint64_t address, uint32_t *innermost) {
  uint32_t listed = pk_find_unit_function(scopes, unit, address);
  if (listed == PK_NO_ID)
    return NULL;
  Dwarf_Off die = scopes->function_dies.data[listed];
  uint32_t id = pk_idmap_intern(&scopes->hit_dies, die);
  if (id == scopes->hit.size)
    PK_PUSH(scopes->hit, list_inlined_calls(unit, die));
  uint32_t call = pk_range_map_find(&scopes->hit.data[id].ranges, address);
  *innermost = call == PK_NO_ID ? 0 : call;
  return scopes->hit.data[id].scopes.data;
}

void pk_unit_scopes_cleanup(struct pk_unit_scopes *scopes) {
  pk_u64_vector_cleanup(&scopes->function_dies);
  pk_range_map_cleanup(&scopes->function_ranges);
  pk_idmap_cleanup(&scopes->hit_dies);
  PK_FOR_EACH (function, scopes->hit) {
    free(function->scopes.data);
    pk_range_map_cleanup(&function->ranges);
  }
  free(scopes->hit.data);
}
