#include "profkit/object/lines.h"

#include "profkit/object/source_path.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/base/strpool.h"
#include "split_dwarf.h"

#include <dwarf.h>
#include <errno.h>

enum { MAX_SCOPE_DEPTH = 1000 };

struct die_range {
  Dwarf_Die die;
  uint64_t end;
};

struct die_ranges {
  const struct pk_split_unit *split; // that the entries are in, or null
  PK_VECTOR(struct die_range) ranges;
  PK_VECTOR(struct pk_keyed) by_start;
};

static void die_ranges_cleanup(struct die_ranges *list) {
  free(list->ranges.data);
  free(list->by_start.data);
}

static void add_ranges(struct die_ranges *list, Dwarf_Die *die) {
  Dwarf_Addr base, start, end;
  for (ptrdiff_t next = 0;;) {
    next = list->split ? pk_split_unit_ranges(list->split, die, next, &base, &start, &end)
                       : dwarf_ranges(die, next, &base, &start, &end);
    if (next <= 0)
      return;
    if (start >= end)
      continue;
    PK_PUSH(list->by_start, (struct pk_keyed){start, list->ranges.size});
    PK_PUSH(list->ranges, (struct die_range){*die, end});
  }
}

struct pk_lines {
  const struct pk_object *object;
  struct pk_debug_info info;
  PK_VECTOR(Dwarf_Die) units;
  struct die_ranges unit_ranges;
  struct pk_strpool *strings; // paths, and the names of inlined functions
  struct pk_idmap raw_paths;  // libdw's strings, by their address
  PK_VECTOR(const char *) full_paths;
};

static bool read_rows(Dwarf_Die *unit, Dwarf_Lines **rows, size_t *count) {
  errno = 0;
  if (dwarf_getsrclines(unit, rows, count) == 0)
    return true;
  pk_check_libdw_memory();
  return false;
}

// The units are asked for their ranges, because clang writes no .debug_aranges.
struct pk_lines *pk_lines_open(const struct pk_object *object) {
  struct pk_lines *lines = PK_NEW(struct pk_lines, 1);
  lines->object = object;
  lines->strings = pk_strpool_new();
  const struct pk_object *file = object->debug_file.object;
  if (!file || !pk_has_debug_info(file))
    file = object;
  if (!object->has_section_addresses || pk_warn_of(pk_debug_info_open(&lines->info, file)))
    return lines;
  Dwarf_Die die;
  for (Dwarf_CU *unit = NULL;
       dwarf_get_units(lines->info.dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
    size_t known = lines->unit_ranges.ranges.size;
    add_ranges(&lines->unit_ranges, &die);
    if (lines->unit_ranges.ranges.size > known)
      PK_PUSH(lines->units, die);
  }
  pk_sort_keyed(lines->unit_ranges.by_start.data, lines->unit_ranges.by_start.size);
  return lines;
}

void pk_lines_close(struct pk_lines *lines) {
  if (!lines)
    return;
  pk_debug_info_cleanup(&lines->info);
  free(lines->units.data);
  die_ranges_cleanup(&lines->unit_ranges);
  pk_strpool_free(lines->strings);
  pk_idmap_cleanup(&lines->raw_paths);
  free((void *)lines->full_paths.data);
  free(lines);
}

static const char *keep_string(struct pk_lines *lines, struct pk_str text) {
  return pk_strpool_get(lines->strings, pk_strpool_intern(lines->strings, text)).data;
}

// The folder that the unit was compiled in, or null if libdw has already put it before the path.
// From DWARF 5 on, gprof repeats a folder that is just a dot.
static const char *find_missing_folder(Dwarf_Die *unit, const char *path) {
  const char *folder = pk_die_string(unit, DW_AT_comp_dir);
  Dwarf_Half version = 0;
  dwarf_cu_info(unit->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
  if (!folder || (version >= 5 && strcmp(folder, ".") == 0))
    return folder;
  size_t size = strlen(folder);
  return strncmp(path, folder, size) == 0 && path[size] == '/' ? NULL : folder;
}

static struct pk_source_location locate(struct pk_lines *lines, Dwarf_Die *unit, Dwarf_Line *row) {
  const char *path = dwarf_linesrc(row, NULL, NULL);
  int line, column;
  if (!path || dwarf_lineno(row, &line) || dwarf_linecol(row, &column))
    return (struct pk_source_location){0};
  uint32_t id = pk_idmap_intern(&lines->raw_paths, (uintptr_t)path);
  if (id == lines->full_paths.size) {
    PK_AUTO(pk_buffer) full = {0};
    pk_put_source_path(&full, find_missing_folder(unit, path), path);
    PK_PUSH(lines->full_paths, keep_string(lines, pk_buffer_str(&full)));
  }
  return (struct pk_source_location){lines->full_paths.data[id], (unsigned)line, (unsigned)column};
}

static Dwarf_Die *find_unit(struct pk_lines *lines, uint64_t address) {
  struct die_ranges *units = &lines->unit_ranges;
  size_t count = pk_count_keys_up_to(units->by_start.data, units->by_start.size, address);
  struct die_range *range =
      count ? &units->ranges.data[units->by_start.data[count - 1].value] : NULL;
  return range && address < range->end ? &range->die : NULL;
}

struct pk_source_location pk_lines_find(struct pk_lines *lines, uint64_t address) {
  Dwarf_Die *unit = find_unit(lines, address);
  Dwarf_Lines *rows;
  size_t count;
  if (!unit || !read_rows(unit, &rows, &count))
    return (struct pk_source_location){0};
  return locate(lines, unit, dwarf_getsrc_die(unit, address));
}

static uint64_t row_address(Dwarf_Lines *rows, size_t index) {
  Dwarf_Addr address = 0;
  dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
  return address;
}

static size_t count_rows_up_to(Dwarf_Lines *rows, size_t count, uint64_t address) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (row_address(rows, middle) <= address)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

struct pk_source_locations pk_lines_find_all(struct pk_lines *lines, uint64_t address) {
  struct pk_source_locations found = {0};
  Dwarf_Die *unit = find_unit(lines, address);
  Dwarf_Lines *rows;
  size_t count;
  if (!unit || !read_rows(unit, &rows, &count))
    return found;
  for (size_t i = count_rows_up_to(rows, count, address); i--;) {
    Dwarf_Line *row = dwarf_onesrcline(rows, i);
    bool is_end;
    if (dwarf_lineendsequence(row, &is_end) || is_end ||
        (found.size && row_address(rows, i) != row_address(rows, i + 1)))
      break;
    struct pk_source_location location = locate(lines, unit, row);
    if (location.line)
      PK_PUSH(found, location);
  }
  for (size_t low = 0, high = found.size; low + 1 < high; low++) {
    struct pk_source_location location = found.data[low];
    found.data[low] = found.data[--high];
    found.data[high] = location;
  }
  return found;
}

// Outer ones come before those inside them.
static void find_inlined_code(struct die_ranges *inlined, Dwarf_Die *scope, unsigned depth) {
  Dwarf_Die child;
  for (int status = dwarf_child(scope, &child); status == 0 && depth < MAX_SCOPE_DEPTH;
       status = dwarf_siblingof(&child, &child)) {
    int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine)
      add_ranges(inlined, &child);
    if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram ||
        tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module)
      find_inlined_code(inlined, &child, depth + 1);
  }
}

struct open_range {
  uint64_t end;
  const char *name;
};

struct line_starts {
  struct pk_line_start *data;
  size_t size, capacity;
};

// A copy, because a split unit is closed once it is listed.
static const char *name_function(struct pk_lines *lines, Dwarf_Die *die) {
  const char *name = pk_die_string(die, DW_AT_linkage_name);
  if (!name)
    name = dwarf_diename(die);
  return name ? keep_string(lines, pk_str_of(name)) : NULL;
}

static void list_unit(struct pk_lines *lines, struct pk_split_dwarf *split_dwarf, Dwarf_Die *unit,
                      struct line_starts *starts) {
  Dwarf_Lines *rows;
  size_t count, next = 0, first = starts->size;
  if (!read_rows(unit, &rows, &count))
    return;
  PK_AUTO(pk_split_unit) split = {0};
  bool is_split = pk_split_unit_open(split_dwarf, unit, &split);
  PK_AUTO(die_ranges) inlined = {.split = is_split ? &split : NULL};
  find_inlined_code(&inlined, is_split ? &split.die : unit, 0);
  pk_sort_keyed(inlined.by_start.data, inlined.by_start.size);
  PK_AUTO_VECTOR(struct open_range) open = {0};
  for (size_t i = 0; i < count; i++) {
    Dwarf_Line *row = dwarf_onesrcline(rows, i);
    Dwarf_Addr address;
    bool is_end;
    if (dwarf_lineaddr(row, &address) || dwarf_lineendsequence(row, &is_end) || is_end)
      continue;
    for (; next < inlined.by_start.size && inlined.by_start.data[next].key <= address; next++) {
      struct die_range *range = &inlined.ranges.data[inlined.by_start.data[next].value];
      PK_PUSH(open, (struct open_range){range->end, name_function(lines, &range->die)});
    }
    while (open.size && PK_LAST(open).end <= address)
      open.size--;
    // Of several rows for one address, the last counts.
    starts->size -= starts->size > first && PK_LAST(*starts).address == address;
    PK_PUSH(*starts, (struct pk_line_start){address, locate(lines, unit, row),
                                            open.size ? PK_LAST(open).name : NULL});
  }
}

struct pk_line_start *pk_lines_list(struct pk_lines *lines, size_t *count) {
  PK_AUTO_FREE struct line_starts starts = {0};
  PK_AUTO(pk_split_dwarf) split_dwarf = {.program = lines->object, .skeletons = &lines->info};
  PK_FOR_EACH (unit, lines->units)
    list_unit(lines, &split_dwarf, unit, &starts);
  PK_AUTO_FREE struct pk_keyed *order = PK_NEW(struct pk_keyed, starts.size);
  for (size_t i = 0; i < starts.size; i++)
    order[i] = (struct pk_keyed){starts.data[i].address, i};
  pk_sort_keyed(order, starts.size);
  struct pk_line_start *sorted = PK_NEW(struct pk_line_start, starts.size);
  *count = 0;
  for (size_t i = 0; i < starts.size; i++)
    if (!i || order[i].key != order[i - 1].key)
      sorted[(*count)++] = starts.data[order[i].value];
  return sorted;
}
