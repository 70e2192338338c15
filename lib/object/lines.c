#include "profkit/object/lines.h"

#include "profkit/support/sort.h"

#include <elfutils/libdw.h>

struct unit_range {
  Dwarf_Die unit;
  uint64_t end;
};

struct pk_lines {
  Dwarf *dwarf;
  PK_VECTOR(struct unit_range) ranges;
  PK_VECTOR(struct pk_keyed) by_start;
};

// The units are asked for their ranges, because clang writes no .debug_aranges.
struct pk_lines *pk_lines_open(const struct pk_object *object) {
  struct pk_lines *lines = PK_NEW(struct pk_lines, 1);
  Elf *elf = (object->debug_file ? object->debug_file : object)->elf;
  if (!elf || !object->has_section_addresses)
    return lines;
  lines->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
  Dwarf_Die die;
  for (Dwarf_CU *unit = NULL;
       dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
      if (start >= end)
        continue;
      PK_PUSH(lines->by_start, (struct pk_keyed){start, lines->ranges.size});
      PK_PUSH(lines->ranges, (struct unit_range){die, end});
    }
  }
  pk_sort_keyed(lines->by_start.data, lines->by_start.size);
  return lines;
}

void pk_lines_close(struct pk_lines *lines) {
  if (!lines)
    return;
  dwarf_end(lines->dwarf);
  free(lines->ranges.data);
  free(lines->by_start.data);
  free(lines);
}

struct pk_source_location pk_lines_find(struct pk_lines *lines, uint64_t address) {
  size_t count = pk_count_keys_up_to(lines->by_start.data, lines->by_start.size, address);
  struct unit_range *range =
      count ? &lines->ranges.data[lines->by_start.data[count - 1].value] : NULL;
  Dwarf_Line *row = range && address < range->end ? dwarf_getsrc_die(&range->unit, address) : NULL;
  int line, column;
  if (!row || dwarf_lineno(row, &line) || dwarf_linecol(row, &column))
    return (struct pk_source_location){0};
  return (struct pk_source_location){dwarf_linesrc(row, NULL, NULL), (unsigned)line,
                                     (unsigned)column};
}
