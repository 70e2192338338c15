// A module's symbols and addresses as the functions and locations of a profile. Debug information
// is read only for the details that were asked for, and to tell apart functions that share a name.
// One thread at a time may use it.
// Memory: the module's symbols, and the addresses that were asked for.
#ifndef PROFKIT_SYMBOLIZE_MODULE_H
#define PROFKIT_SYMBOLIZE_MODULE_H

#include "profkit/model/profile.h"
#include "profkit/symbolize/symbolizer.h"

struct pk_module;

// It borrows the first two. `name` is the module's in the profile, and `details` are pk_detail's.
struct pk_module *pk_module_open(struct pk_symbolizer *symbolizer, struct pk_functions *functions,
                                 struct pk_str name, unsigned details);
void pk_module_close(struct pk_module *module);

// For large programs, whose debug information takes a second to unpack. Unless the details need it,
// code without a symbol then has no name, and only the symbol table tells namesakes apart.
void pk_module_prefer_symbols(struct pk_module *module);

// Finds or adds the function that starts at the symbol, which need not be one of the symbolizer's.
// It hashes and demangles, so a reader keeps the ids of what it has met.
uint32_t pk_module_add_function(struct pk_module *module, const struct pk_symbol *symbol);
// The same, where pk_put_demangled has made `name` of the symbol's source name already.
uint32_t pk_module_add_demangled(struct pk_module *module, const struct pk_symbol *symbol,
                                 struct pk_str name);

// Ids of locations, outermost first. They are valid until the next call.
struct pk_location_ids {
  const uint32_t *data;
  size_t size;
};

// Finds or adds the locations of an address, always in the same profile. Without PK_KEEP_INLINING
// there is only one, and where neither a symbol nor debug information names the code, none.
struct pk_location_ids pk_module_add_locations(struct pk_module *module, struct pk_profile *profile,
                                               uint64_t address);

#endif
