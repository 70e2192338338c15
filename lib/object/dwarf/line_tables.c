#include "line_tables.h"

#include "line_program.h"
#include "profkit/object/source_path.h"
#include "range_map.h"

#include <dwarf.h>

enum { ROWS_PER_BLOCK = 32 };

struct pk_line_table {
  struct pk_line_tables *owner;
  struct pk_line_program program;
  const char *compiled_in; // may be null

  pthread_mutex_t lock; // for filling in the rest
  const char **paths;   // by file; null until one is needed
  bool is_indexed;
  // A lookup runs the program from the first row of a block. Unless that starts a sequence it has a
  // line, and is the first at its address that has one.
  PK_VECTOR(struct pk_line_row) first_rows;
  struct pk_range_map blocks;
};

void pk_line_tables_cleanup(struct pk_line_tables *tables) {
  for (size_t i = 0; i < tables->tables.size; i++) {
    struct pk_line_table *table = tables->tables.data[i];
    pk_line_program_cleanup(&table->program);
    free((void *)table->paths);
    free(table->first_rows.data);
    pk_range_map_cleanup(&table->blocks);
    free(table);
  }
  free((void *)tables->tables.data);
  pk_idmap_cleanup(&tables->places);
  pk_idmap_cleanup(&tables->keys);
  pk_strpool_free(tables->paths);
}

struct pk_line_table *pk_line_tables_get(struct pk_line_tables *tables,
                                         const struct pk_debug_info *info, Dwarf_Die *unit) {
  uint64_t offset =
      dwarf_hasattr(unit, DW_AT_stmt_list) ? pk_die_own_number(unit, DW_AT_stmt_list) : UINT64_MAX;
  struct pk_str section = info->sections[PK_DEBUG_LINE];
  const char *place = offset < section.size ? section.data + offset : NULL;
  const char *folder = pk_die_string(unit, DW_AT_comp_dir);
  uint32_t folder_id = folder ? pk_strpool_intern(tables->paths, pk_str_of(folder)) : PK_NO_ID;

  pthread_mutex_lock(&tables->lock);
  uint32_t place_id = pk_idmap_intern(&tables->places, (uintptr_t)place);
  uint32_t id = pk_idmap_intern(&tables->keys, pk_pair(place_id, folder_id));
  if (id == tables->tables.size) {
    PK_PUSH(tables->tables, PK_NEW(struct pk_line_table, 1));
    *PK_LAST(tables->tables) = (struct pk_line_table){.program = pk_line_program_read(info, offset),
                                                      .compiled_in = folder,
                                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                                      .owner = tables};
  }
  struct pk_line_table *table = tables->tables.data[id];
  pthread_mutex_unlock(&tables->lock);
  return table;
}

// Whether the folder of the compilation goes before a path that has the file's own folder. From
// DWARF 5 on, gprof repeats a folder that is just a dot.
static bool lacks_compilation_folder(const struct pk_line_table *table, struct pk_line_file file,
                                     const char *path) {
  if (table->owner->style == PK_PATHS_AS_LLVM)
    return file.folder != 0;
  if (table->program.version >= 5 && strcmp(table->compiled_in, ".") == 0)
    return true;
  size_t size = strlen(table->compiled_in);
  return strncmp(path, table->compiled_in, size) != 0 || path[size] != '/';
}

static const char *make_path(const struct pk_line_table *table, struct pk_line_file file) {
  const struct pk_line_program *program = &table->program;
  const char *folder = NULL;
  if (program->version < 5 && !file.folder)
    folder = table->compiled_in;
  else if (file.folder < program->folders.size)
    folder = program->folders.data[file.folder].name;
  PK_AUTO(pk_buffer) own = {0};
  pk_put_source_path(&own, folder, file.name);
  pk_put_char(&own, 0);
  bool is_partial = table->compiled_in && lacks_compilation_folder(table, file, own.data);
  PK_AUTO(pk_buffer) full = {0};
  pk_put_source_path(&full, is_partial ? table->compiled_in : NULL, own.data);
  struct pk_strpool *paths = table->owner->paths;
  return pk_strpool_get(paths, pk_strpool_intern(paths, pk_buffer_str(&full))).data;
}

const char *pk_line_table_path(struct pk_line_table *table, uint64_t file) {
  const struct pk_line_file_vector *files = &table->program.files;
  if (file >= files->size || !files->data[file].name)
    return NULL;
  pthread_mutex_lock(&table->lock);
  if (!table->paths)
    table->paths = PK_NEW(const char *, files->size);
  if (!table->paths[file])
    table->paths[file] = make_path(table, files->data[file]);
  const char *path = table->paths[file];
  pthread_mutex_unlock(&table->lock);
  return path;
}

static struct pk_source_location locate(struct pk_line_table *table,
                                        const struct pk_line_row *row) {
  const char *path = pk_line_table_path(table, row->file);
  if (!path)
    return (struct pk_source_location){0};
  return (struct pk_source_location){
      .path = path, .line = row->line, .column = row->column, .discriminator = row->discriminator};
}

// Goes from the sequence's first row to its end.
static void index_sequence(struct pk_line_table *table, struct pk_line_row *row) {
  bool is_kept = pk_code_span_holds(table->owner->code, row->address);
  struct pk_line_row first = *row;
  uint64_t latest_with_line = row->address;
  for (size_t count = 1; !row->ends_sequence && pk_line_program_step(&table->program, row);
       count++) {
    bool starts_block = count >= ROWS_PER_BLOCK && row->line && row->address > latest_with_line;
    if (row->line)
      latest_with_line = row->address;
    if (!is_kept || !(starts_block || row->ends_sequence))
      continue;
    PK_PUSH(table->blocks.added, (struct pk_numbered_range){first.address, row->address,
                                                            (uint32_t)table->first_rows.size});
    PK_PUSH(table->first_rows, first);
    first = *row;
    count = 0;
  }
}

static void index_once(struct pk_line_table *table) {
  pthread_mutex_lock(&table->lock);
  if (!table->is_indexed) {
    struct pk_line_row row = pk_line_program_start(&table->program);
    while (pk_line_program_step(&table->program, &row))
      index_sequence(table, &row);
    pk_range_map_finish(&table->blocks);
    table->is_indexed = true;
  }
  pthread_mutex_unlock(&table->lock);
}

// Sets the row that starts the address's block.
static bool find_block(struct pk_line_table *table, uint64_t address, struct pk_line_row *row) {
  index_once(table);
  uint32_t block = pk_range_map_find(&table->blocks, address);
  if (block == PK_NO_ID)
    return false;
  *row = table->first_rows.data[block];
  return true;
}

// Moves to the next row of the sequence, unless that lies after the address.
static bool step_up_to(const struct pk_line_table *table, struct pk_line_row *row,
                       uint64_t address) {
  struct pk_line_row next = *row;
  if (!pk_line_program_step(&table->program, &next) || next.ends_sequence || next.address > address)
    return false;
  *row = next;
  return true;
}

struct pk_source_location pk_line_table_find(struct pk_line_table *table, uint64_t address) {
  struct pk_line_row row;
  if (!find_block(table, address, &row))
    return (struct pk_source_location){0};
  while (step_up_to(table, &row, address))
    ;
  return locate(table, &row);
}

struct pk_source_location_vector pk_line_table_find_rows(struct pk_line_table *table,
                                                         uint64_t address) {
  struct pk_source_location_vector found = {0};
  struct pk_line_row row;
  if (!find_block(table, address, &row))
    return found;
  uint64_t found_at = row.address;
  do {
    struct pk_source_location location = locate(table, &row);
    if (!location.line)
      continue;
    if (row.address != found_at)
      found.size = 0;
    found_at = row.address;
    PK_PUSH(found, location);
  } while (step_up_to(table, &row, address));
  return found;
}

void pk_line_table_list(struct pk_line_table *table, struct pk_line_start_vector *starts) {
  bool is_kept = false;
  struct pk_line_row row = pk_line_program_start(&table->program);
  for (struct pk_line_row next = row; pk_line_program_step(&table->program, &next); row = next) {
    if (row.ends_sequence)
      is_kept = pk_code_span_holds(table->owner->code, next.address);
    else if (is_kept && next.address > row.address)
      PK_PUSH(*starts, (struct pk_line_start){row.address, locate(table, &row)});
  }
}
