#include "profkit/xray/unchanged.h"

struct pk_error *pk_xray_names_check(const struct pk_xray_names *names) {
  for (size_t object = 0; object < PK_XRAY_OBJECTS; object++)
    if (names->maps[object] && names->maps[object]->object)
      PK_TRY(pk_input_check(names->maps[object]->input));
  return NULL;
}
