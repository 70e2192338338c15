// When functions of different builds are the same. Diffs, budgets and gates all go by this.
#ifndef PROFKIT_MODEL_MATCHING_H
#define PROFKIT_MODEL_MATCHING_H

#include "profkit/model/profile.h"

// The name without what compilers and profilers append to it, such as `.constprop.0`, `.part.1`,
// `.cold`, `.llvm.123`, `.__uniq.456` and `.kd`, also where a demangler has put that in brackets.
struct pk_str pk_name_across_builds(struct pk_str name);

// Whether it has a module but no symbol, so that callgrind calls it by its address.
bool pk_is_named_by_address(const struct pk_functions *functions, uint32_t id);

// The next two are for profiles that share their functions.

// Gives a function that is known only by an MD5 the name that any of the profiles has for it.
void pk_profiles_name_hashes(struct pk_profile *profiles, size_t count);

// Makes all functions with one such name one, in all the profiles. Only where a profile has several
// of them in different files or modules do those stay apart, and they then match by the ends of
// their paths, since builds lie in different folders. A name without parameters matches the only
// one that has them, unless some profile has both.
void pk_profiles_match(struct pk_profile *profiles, size_t count);

#endif
