#include "importer.h"

#define ADDRESS(name) &pk_##name##_importer,
const struct pk_importer *const pk_importers[] = {PK_IMPORTER_TABLE(ADDRESS)};

const struct pk_importer *pk_find_importer(const struct pk_probe *probe,
                                           enum pk_confidence *confidence) {
  const struct pk_importer *surest = NULL;
  *confidence = PK_NOT_MINE;
  for (size_t i = 0; i < PK_IMPORTERS && *confidence < PK_SURE; i++) {
    enum pk_confidence own = pk_importers[i]->probe(probe);
    if (own > *confidence) {
      *confidence = own;
      surest = pk_importers[i];
    }
  }
  return surest;
}
