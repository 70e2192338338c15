// Functions as users name them: by a name, a hash, or a context with or without its brackets.
#ifndef PROFKIT_SPROF_QUERY_H
#define PROFKIT_SPROF_QUERY_H

#include "profkit/sprof/profile.h"

// The innermost function of the query.
struct pk_str pk_sprof_query_leaf(const char *query);
// A plain name matches every context of that function.
bool pk_sprof_key_matches(const struct pk_sprof *profile, const struct pk_sprof_entry *frame,
                          const char *query);

#endif
