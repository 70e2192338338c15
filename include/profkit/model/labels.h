// Tells apart functions that share a name, with as little as will do: `helper (a.c)`,
// `helper (x/a.c)`, `helper (libz.so.1)`, or where nothing else differs `helper (#2)`.
#ifndef PROFKIT_MODEL_LABELS_H
#define PROFKIT_MODEL_LABELS_H

#include "profkit/model/functions.h"

// Sets the labels of these functions, so that they differ from each other.
void pk_functions_label(struct pk_functions *functions, const struct pk_id_vector *ids);
void pk_functions_label_all(struct pk_functions *functions);

// A level says how much is added to a name. Level 0 adds nothing, and the last tells any two
// functions of one name apart.
enum { PK_LABEL_LEVELS = 12 };

// The id of the text that is added.
uint32_t pk_label_suffix(struct pk_functions *functions, uint32_t function, unsigned level);

// Whether the level tells apart as many of the functions as the last one does.
bool pk_label_level_suffices(struct pk_functions *functions, const uint32_t *ids, size_t count,
                             unsigned level);

#endif
