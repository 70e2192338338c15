// From an address in one module to its symbol and its frames, inlined ones included. Addresses are
// those of the file, not of a process that has loaded it. Any number of threads may use it at once,
// and all that it returns lives until it is closed.
// Memory: the symbols. Once frames are asked for, also the addresses that were, and what
// object/dwarf.h needs for them.
#ifndef PROFKIT_SYMBOLIZE_SYMBOLIZER_H
#define PROFKIT_SYMBOLIZE_SYMBOLIZER_H

#include "profkit/object/dwarf.h"
#include "profkit/object/symbol_table.h"

struct pk_symbolizer;

// The object must outlive it. Without rules, the name among aliases is the one that perf shows.
struct pk_symbolizer *pk_symbolizer_open(const struct pk_object *object,
                                         const struct pk_symbol_rules *rules);
void pk_symbolizer_close(struct pk_symbolizer *symbolizer);

const struct pk_object *pk_symbolizer_object(const struct pk_symbolizer *symbolizer);

// Looking up a symbol takes no lock, and reads no debug information.
const struct pk_symbol_table *pk_symbolizer_symbols(const struct pk_symbolizer *symbolizer);

// Innermost first; all but the last were inlined. The last has the name that the debug information
// gives it, where its symbol may be that of a clone or a part, such as `f.cold`. There are none for
// an address that the debug information does not cover.
struct pk_source_frames {
  const struct pk_source_frame *data;
  size_t size;
};

// For a return address, pass one less.
struct pk_source_frames pk_symbolize(struct pk_symbolizer *symbolizer, uint64_t address);

#endif
