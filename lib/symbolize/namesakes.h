// Which symbols of a module would be shown under one name, as static functions of different files
// may be. Memory: the module's symbols.
#ifndef PROFKIT_LIB_SYMBOLIZE_NAMESAKES_H
#define PROFKIT_LIB_SYMBOLIZE_NAMESAKES_H

#include "profkit/object/symbol_table.h"

struct pk_namesakes;

// The table must outlive it.
struct pk_namesakes *pk_namesakes_find(const struct pk_symbol_table *table);
void pk_namesakes_free(struct pk_namesakes *namesakes);

// The symbol's place, from 1 and by address, among those of its name. It is 0 if it has no
// namesake.
uint32_t pk_namesake_number(const struct pk_namesakes *namesakes, const struct pk_symbol *symbol);

// Goes round those that also have the same `file`. It is the symbol itself if there is no other.
const struct pk_symbol *pk_next_namesake_in_file(const struct pk_namesakes *namesakes,
                                                 const struct pk_symbol *symbol);

// Whether any symbol, with a namesake or not, has this name.
bool pk_is_symbol_name(const struct pk_namesakes *namesakes, const char *name);

#endif
