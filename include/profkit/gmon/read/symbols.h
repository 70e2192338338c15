// The pieces of code that a report has rows for: functions, or source lines.
#ifndef PROFKIT_GMON_READ_SYMBOLS_H
#define PROFKIT_GMON_READ_SYMBOLS_H

#include "profkit/object/address_index.h"
#include "profkit/object/dwarf.h"

struct pk_gmon_symbol {
  const char *name;
  uint64_t address, end;
  const char *path; // with `line`, set by pk_gmon_locate; null if unknown
  uint32_t line;
  uint32_t section, table_index;
  bool is_local, is_function, is_located;
  bool is_joint; // it stands for all the symbols in a wide bin
};

struct pk_gmon_symbol_options {
  bool by_line, drops_locals, drops_local_labels;
  bool may_lack_lines;    // without a warning
  int demangling;         // for joint rows
  const char *table_path; // nm's output, to use instead of the executable's symbols; may be null
};

struct pk_gmon_symbols {
  const struct pk_object *object;
  // Disjoint and by address. After `sorted_count` come the rows added for code without a symbol
  // and for wide bins.
  struct pk_gmon_symbol *data;
  size_t size, capacity;
  size_t sorted_count;
  struct pk_address_index starts;
  struct pk_idmap added_rows; // by section, or by first symbol plus one and last symbol
  int demangling;
  bool by_line;
  struct pk_arena names;
  struct pk_dwarf *dwarf; // opened on first use
};

struct pk_error *pk_gmon_symbols_read(const struct pk_object *object,
                                      const struct pk_gmon_symbol_options *options,
                                      struct pk_gmon_symbols *symbols);
void pk_gmon_symbols_cleanup(struct pk_gmon_symbols *symbols);

// Looks up the symbol's file and line, once. One thread at a time may call it.
const struct pk_gmon_symbol *pk_gmon_locate(struct pk_gmon_symbols *symbols, size_t index);

// How many symbols start at or below the address.
static inline size_t pk_gmon_symbols_up_to(const struct pk_gmon_symbols *symbols,
                                           uint64_t address) {
  return pk_count_addresses_up_to(&symbols->starts, address);
}

// The symbol that holds the address, or PK_NO_ID.
static inline uint32_t pk_gmon_symbol_at(const struct pk_gmon_symbols *symbols, uint64_t address) {
  size_t count = pk_gmon_symbols_up_to(symbols, address);
  return count && address < symbols->data[count - 1].end ? (uint32_t)count - 1 : PK_NO_ID;
}

// The row for code in [begin, end) that no symbol holds, such as `<.plt>`, added on first use.
// PK_NO_ID if there is no code.
uint32_t pk_gmon_unnamed_code(struct pk_gmon_symbols *symbols, uint64_t begin, uint64_t end);

// The row for the symbols from `first` to `last` together, added on first use.
uint32_t pk_gmon_joint_row(struct pk_gmon_symbols *symbols, uint32_t first, uint32_t last);

// For those two: adds a row that holds no address.
uint32_t pk_gmon_add_row(struct pk_gmon_symbols *symbols, struct pk_str name, uint32_t section,
                         uint64_t address);

#endif
