// Names for code that has no ELF file to symbolize: the kernel's from kallsyms, a JIT compiler's
// from its map, and the stubs of a PLT. Memory: the names.
#ifndef PROFKIT_LIB_PERF_SYMBOLS_SYMBOL_LIST_H
#define PROFKIT_LIB_PERF_SYMBOLS_SYMBOL_LIST_H

#include "../process/space.h"
#include "profkit/symbolize/symbolizer.h"

struct pk_listed_symbol {
  const char *name;
  const char *module; // in kallsyms, of a kernel module; else null
};

// All zeros is empty. A later symbol hides an earlier one that it overlaps.
struct pk_symbol_list {
  PK_VECTOR(struct pk_listed_symbol) symbols;
  struct pk_perf_space *space; // its maps name symbols in place of modules
  struct pk_arena names;
};

void pk_symbol_list_cleanup(struct pk_symbol_list *list);

// Null if none holds the address.
const struct pk_listed_symbol *pk_symbol_list_find(const struct pk_symbol_list *list,
                                                   uint64_t address);

// Each of these fills an empty list.

// Lines of `START SIZE NAME`, in hexadecimal.
struct pk_error *pk_read_jit_map(struct pk_symbol_list *list, const char *path);

// Lines of `ADDRESS TYPE NAME [MODULE]`. The address of the symbol `anchor` goes to
// `anchor_address`. The list stays empty if the kernel hides its addresses.
struct pk_error *pk_read_kallsyms(struct pk_symbol_list *list, const char *path, const char *anchor,
                                  uint64_t *anchor_address);

// The functions in a kernel module's `.text`, by their offset in that.
void pk_list_module_symbols(struct pk_symbol_list *list, const struct pk_object *object);

// Named `FUNCTION@plt`.
void pk_list_plt_stubs(struct pk_symbol_list *list, const struct pk_symbolizer *symbolizer);

// For those four: adds a symbol, and makes the list ready after the last.
void pk_symbol_list_add(struct pk_symbol_list *list, uint64_t start, uint64_t size,
                        struct pk_str name);
void pk_symbol_list_finish(struct pk_symbol_list *list);

bool pk_is_plt(const struct pk_section *section);

#endif
