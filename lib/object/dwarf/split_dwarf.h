// With -gsplit-dwarf a program keeps its line tables, but only a skeleton of each unit. The rest is
// in a .dwo file, or in a package named PROGRAM.dwp that holds them all.
// Memory: the .dwo files that were needed, which are copied so that they need not stay open.
#ifndef PROFKIT_LIB_OBJECT_DWARF_SPLIT_DWARF_H
#define PROFKIT_LIB_OBJECT_DWARF_SPLIT_DWARF_H

#include "profkit/object/debug_info.h"
#include "profkit/support/base/vectors.h"

struct pk_split_file {
  struct pk_companion file;
  struct pk_debug_info info;
};

// Starts as all zeros but for the first two fields.
struct pk_split_dwarf {
  const struct pk_object *program;
  const struct pk_debug_info *skeletons;
  const char *package_path; // null to look beside the program
  bool has_sought_package;
  struct pk_split_file package;
  struct pk_str index;
  struct pk_idmap unit_ids;
  struct pk_id_vector rows; // of the index, by id in `unit_ids`
  size_t missing_count;
  const char *first_missing; // in the order of the alphabet
};

// Warns of the units that were not found since the last call.
void pk_split_dwarf_report(struct pk_split_dwarf *split);
void pk_split_dwarf_cleanup(struct pk_split_dwarf *split);

// Starts as all zeros.
struct pk_split_unit {
  struct pk_debug_info info;
  Dwarf *handle;
  Dwarf_Die die;
  Dwarf_Addr base; // of its range lists
};

// False if the unit is no skeleton, or its other half is not found.
bool pk_split_unit_open(struct pk_split_dwarf *split, Dwarf_Die *skeleton,
                        struct pk_split_unit *unit);
void pk_split_unit_cleanup(struct pk_split_unit *unit);

// dwarf_ranges for an entry of the unit.
ptrdiff_t pk_split_unit_ranges(const struct pk_split_unit *unit, Dwarf_Die *die, ptrdiff_t next,
                               Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end);

#endif
