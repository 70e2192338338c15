// The line programs of a module, with the paths of their files and an index of their rows. Any
// number of threads may use them at once.
// Memory: the headers that were asked for, and one row in 32 of those that were searched.
#ifndef PROFKIT_LIB_OBJECT_DWARF_LINE_TABLES_H
#define PROFKIT_LIB_OBJECT_DWARF_LINE_TABLES_H

#include "profkit/object/debug_info.h"
#include "profkit/object/dwarf.h"
#include "profkit/support/base/strpool.h"

#include <pthread.h>

struct pk_line_table;

// Starts as all zeros but for the first four.
struct pk_line_tables {
  enum pk_path_style style;
  struct pk_code_span code;
  struct pk_strpool *paths;
  pthread_mutex_t lock;
  struct pk_idmap places, keys;             // a table is known by its place and its unit's folder
  PK_VECTOR(struct pk_line_table *) tables; // by id in `keys`
};

void pk_line_tables_cleanup(struct pk_line_tables *tables);

// The one that a unit's first entry names; it is empty if there is none.
struct pk_line_table *pk_line_tables_get(struct pk_line_tables *tables,
                                         const struct pk_debug_info *info, Dwarf_Die *unit);

// Null if there is no such file.
const char *pk_line_table_path(struct pk_line_table *table, uint64_t file);

// These are pk_dwarf_find_line and pk_dwarf_find_rows for one table.
struct pk_source_location pk_line_table_find(struct pk_line_table *table, uint64_t address);
struct pk_source_location_vector pk_line_table_find_rows(struct pk_line_table *table,
                                                         uint64_t address);

// Appends the last row at each address of each sequence.
void pk_line_table_list(struct pk_line_table *table, struct pk_line_start_vector *starts);

#endif
