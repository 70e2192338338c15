// libdw before 0.191 reads no packages, and before 0.189 no .dwo files with zstd. So it gets a unit
// as if that were a whole program's DWARF, with the skeleton's part of the address and range
// tables.
//
// A package's index has version columns units slots:u32, and then four tables: each slot's unit
// id:u64; each slot's row:u32, from 1; rows of offsets:u32, led by one that names each column's
// section; and rows of sizes:u32.
#include "split_dwarf.h"

#include "../companion.h"
#include "../compression.h"
#include "profkit/support/base/diagnostics.h"

#include <dwarf.h>

enum { INDEX_HEADER_SIZE = 16, MAX_COLUMNS = 16 };
enum { COLUMNS_FIELD = 4, UNITS_FIELD = 8, SLOTS_FIELD = 12 };

static void pk_split_file_cleanup(struct pk_split_file *split_file) {
  pk_debug_info_cleanup(&split_file->info);
  pk_companion_close(&split_file->file);
  *split_file = (struct pk_split_file){0};
}

static bool open_file(struct pk_split_file *split_file, const char *path) {
  pk_split_file_cleanup(split_file);
  return pk_companion_open(&split_file->file, path) &&
         !pk_warn_of(pk_debug_info_load(&split_file->info, split_file->file.object, ".dwo"));
}

static uint64_t index_number(const struct pk_split_dwarf *split, uint64_t offset) {
  return pk_load32(split->index.data + offset, split->program->word.big_endian);
}

static struct pk_error *read_index(struct pk_split_dwarf *split) {
  const struct pk_object *package = split->package.file.object;
  const struct pk_section *section = pk_object_find_section(package, ".debug_cu_index");
  if (section)
    PK_TRY(pk_section_unpack(package, section, &split->package.info.memory, &split->index));
  if (split->index.size < INDEX_HEADER_SIZE)
    return pk_error_new("%s: the package has no index of its units", package->input->name);
  // Version 5 has only 16 bits for its number.
  bool big_endian = split->program->word.big_endian;
  if (index_number(split, 0) != 2 && pk_load16(split->index.data, big_endian) != 5)
    return pk_error_new("%s: the package's version, %u, is not 2 or 5", package->input->name,
                        pk_load16(split->index.data, big_endian));
  uint64_t columns = index_number(split, COLUMNS_FIELD), units = index_number(split, UNITS_FIELD);
  uint64_t slots = index_number(split, SLOTS_FIELD);
  if (columns > MAX_COLUMNS ||
      INDEX_HEADER_SIZE + 12 * slots + 4 * columns * (2 * units + 1) > split->index.size)
    return pk_error_new("%s: the package's index is damaged", package->input->name);
  for (uint64_t slot = 0; slot < slots; slot++) {
    uint64_t id = pk_load64(split->index.data + INDEX_HEADER_SIZE + 8 * slot, big_endian);
    uint64_t row = index_number(split, INDEX_HEADER_SIZE + 8 * slots + 4 * slot);
    if (row && row <= units && pk_idmap_intern(&split->unit_ids, id) == split->rows.size)
      PK_PUSH(split->rows, (uint32_t)row);
  }
  return NULL;
}

static void find_package(struct pk_split_dwarf *split) {
  const char *program = split->program->input->name;
  PK_AUTO_FREE char *real_path = realpath(program, NULL);
  const char *stems[] = {program, real_path ? real_path : program};
  for (size_t i = 0; i < PK_COUNT(stems) && !split->package.file.object; i++) {
    PK_AUTO(pk_buffer) path = {0};
    pk_put_format(&path, "%s.dwp", stems[i]);
    if (open_file(&split->package, split->package_path ? split->package_path : path.data))
      pk_warn_of(read_index(split));
  }
  split->has_sought_package = true;
}

static struct pk_str skip_up_to(struct pk_str bytes, uint64_t count) {
  return count < bytes.size ? pk_str_skip(bytes, count) : PK_STR("");
}

// Cuts the package's sections down to one unit's parts. Version 2 has macros in column 8, but then
// there are no range lists to cut.
static void cut_sections(const struct pk_split_dwarf *split, uint32_t row,
                         struct pk_str *sections) {
  static const struct {
    unsigned column_name;
    enum pk_debug_section section;
  } parts[] = {
      {1, PK_DEBUG_INFO}, {3, PK_DEBUG_ABBREV}, {6, PK_DEBUG_STR_OFFSETS}, {8, PK_DEBUG_RNGLISTS}};
  uint64_t row_size = 4 * index_number(split, COLUMNS_FIELD);
  uint64_t table = INDEX_HEADER_SIZE + 12 * index_number(split, SLOTS_FIELD);
  uint64_t size_row = index_number(split, UNITS_FIELD) + row;
  for (uint64_t column = table; column < table + row_size; column += 4) {
    for (size_t i = 0; i < PK_COUNT(parts); i++) {
      if (index_number(split, column) != parts[i].column_name)
        continue;
      struct pk_str *bytes = &sections[parts[i].section];
      *bytes = skip_up_to(*bytes, index_number(split, column + row * row_size));
      bytes->size = PK_MIN(bytes->size, index_number(split, column + size_row * row_size));
    }
  }
}

static uint64_t read_unit_id(Dwarf_Die *die) {
  uint64_t id = 0;
  dwarf_cu_info(die->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
  return id;
}

// Keeps a copy of the unit's sections in place of those of its .dwo file.
static void copy_sections(struct pk_debug_info *info) {
  for (size_t i = 0; i < PK_DEBUG_FRAME; i++)
    info->sections[i] = pk_arena_copy(&info->memory, info->sections[i]);
}

// `row` is the unit's if the file is the package, and else 0.
static bool begin_unit(const struct pk_split_dwarf *split, const struct pk_split_file *file,
                       uint32_t row, Dwarf_Die *skeleton, struct pk_split_unit *unit) {
  pk_split_unit_cleanup(unit);
  *unit = (struct pk_split_unit){.info.big_endian = split->program->word.big_endian};
  struct pk_str *sections = unit->info.sections;
  memcpy(sections, file->info.sections, sizeof unit->info.sections);
  if (row)
    cut_sections(split, row, sections);
  else
    copy_sections(&unit->info);
  const struct pk_str *shared = split->skeletons->sections;
  sections[PK_DEBUG_ADDR] =
      skip_up_to(shared[PK_DEBUG_ADDR], pk_die_own_number(skeleton, DW_AT_addr_base) +
                                            pk_die_own_number(skeleton, DW_AT_GNU_addr_base));
  sections[PK_DEBUG_RANGES] =
      skip_up_to(shared[PK_DEBUG_RANGES], pk_die_own_number(skeleton, DW_AT_GNU_ranges_base));
  unit->handle = pk_debug_info_new_handle(&unit->info);
  dwarf_lowpc(skeleton, &unit->base);
  for (Dwarf_CU *next = NULL;
       dwarf_get_units(unit->handle, next, &next, NULL, NULL, &unit->die, NULL) == 0;)
    if (read_unit_id(&unit->die) == read_unit_id(skeleton))
      return true;
  return false;
}

// Looks where the compiler wrote it, and next to the program in case both have moved.
static bool find_dwo(const struct pk_split_dwarf *split, Dwarf_Die *skeleton, const char *name,
                     struct pk_split_unit *unit) {
  const char *compiled_in = pk_die_string(skeleton, DW_AT_comp_dir);
  PK_AUTO_FREE char *folder = pk_object_folder(split->program);
  const char *places[][2] = {
      {name[0] == '/' ? "" : compiled_in, name}, {folder, name}, {folder, basename(name)}};
  for (size_t i = 0; i < PK_COUNT(places); i++) {
    PK_AUTO(pk_buffer) path = {0};
    pk_put_format(&path, "%s/%s", places[i][0] ? places[i][0] : ".", places[i][1]);
    PK_AUTO(pk_split_file) dwo = {0};
    if (open_file(&dwo, path.data) && begin_unit(split, &dwo, 0, skeleton, unit))
      return true;
  }
  return false;
}

bool pk_split_unit_open(struct pk_split_dwarf *split, Dwarf_Die *skeleton,
                        struct pk_split_unit *unit) {
  const char *name = pk_die_string(skeleton, DW_AT_dwo_name);
  if (!name)
    name = pk_die_string(skeleton, DW_AT_GNU_dwo_name);
  if (!name)
    return false;
  if (!split->has_sought_package)
    find_package(split);
  uint32_t id = pk_idmap_find(&split->unit_ids, read_unit_id(skeleton));
  if ((id != PK_NO_ID &&
       begin_unit(split, &split->package, split->rows.data[id], skeleton, unit)) ||
      find_dwo(split, skeleton, name, unit))
    return true;
  if (!split->missing_count++ || strcmp(name, split->first_missing) < 0)
    split->first_missing = name;
  return false;
}

void pk_split_unit_cleanup(struct pk_split_unit *unit) {
  dwarf_end(unit->handle);
  pk_debug_info_cleanup(&unit->info);
}

void pk_split_dwarf_report(struct pk_split_dwarf *split) {
  if (split->missing_count)
    pk_warn("%s is missing or from another build (%zu such file%s in all), so inlined code has the "
            "name of the function that it is in; put the .dwo files or %s.dwp next to the program",
            split->first_missing, split->missing_count, pk_plural(split->missing_count),
            basename(split->program->input->name));
  split->missing_count = 0;
}

void pk_split_dwarf_cleanup(struct pk_split_dwarf *split) {
  pk_split_file_cleanup(&split->package);
  pk_idmap_cleanup(&split->unit_ids);
  pk_id_vector_cleanup(&split->rows);
}

// Where a DWARF 5 range list starts, or 0. The section's header is followed by a table of offsets.
static uint64_t find_range_list(const struct pk_split_unit *unit, Dwarf_Attribute *attribute,
                                unsigned offset_size) {
  struct pk_str lists = unit->info.sections[PK_DEBUG_RNGLISTS];
  uint64_t table = offset_size == 8 ? 20 : 12;
  Dwarf_Word value;
  if (dwarf_formudata(attribute, &value) != 0)
    return 0;
  if (dwarf_whatform(attribute) != DW_FORM_rnglistx)
    return value;
  if (value >= skip_up_to(lists, table).size / offset_size)
    return 0;
  struct pk_word_layout word = {offset_size, unit->info.big_endian};
  return table + pk_load_word(lists.data + table + value * offset_size, word);
}

// Without the skeleton, libdw would start each list with a base address of 0.
ptrdiff_t pk_split_unit_ranges(const struct pk_split_unit *unit, Dwarf_Die *die, ptrdiff_t next,
                               Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end) {
  Dwarf_Attribute attribute;
  if (next || !dwarf_attr(die, DW_AT_ranges, &attribute))
    return dwarf_ranges(die, next, base, start, end);
  Dwarf_Half version = 0;
  uint8_t offset_size = 4;
  dwarf_cu_info(die->cu, &version, NULL, NULL, NULL, NULL, NULL, &offset_size);
  *base = unit->base;
  if (version >= 5)
    return dwarf_ranges(die, (ptrdiff_t)find_range_list(unit, &attribute, offset_size), base, start,
                        end);
  // An older list may be at offset 0, which cannot be asked for. All its entries add to the base.
  next = dwarf_ranges(die, 0, base, start, end);
  if (next > 0 && !*base) {
    *base = unit->base;
    *start += *base;
    *end += *base;
  }
  return next;
}
