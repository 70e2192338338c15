#include "profkit/xray/log/dump.h"

#include "profkit/support/codec/yaml.h"

#include <inttypes.h>

struct pk_error *pk_xray_write_map(const struct pk_xray_names *names, struct pk_output *output) {
  const struct pk_xray_map *map = names->maps[0];
  struct pk_buffer *out = &output->pending;
  PK_AUTO(pk_buffer) name = {0};
  PK_AUTO(pk_buffer) scalar = {0};
  pk_put(out, map->sleds.size ? "---\n" : "---\n[]\n");
  PK_FOR_EACH (sled, map->sleds) {
    if (sled == map->sleds.data || sled->function != sled[-1].function) {
      name.size = scalar.size = 0;
      if (!names->as_numbers)
        pk_xray_put_name(&name, names, sled->function);
      pk_put_yaml_scalar(&scalar, pk_buffer_str(&name));
    }
    pk_put_format(out,
                  "- { id: %" PRId32 ", address: 0x%" PRIX64 ", function: 0x%" PRIX64
                  ", kind: %s, always-instrument: %s, function-name: %.*s",
                  sled->function, sled->address, sled->function_address,
                  pk_xray_sled_kind_names[sled->kind].data,
                  sled->always_instrument ? "true" : "false", (int)scalar.size, scalar.data);
    if (sled->version)
      pk_put_format(out, ", version: %u", sled->version);
    pk_put(out, " }\n");
    PK_TRY(pk_output_drain(output));
  }
  pk_put(out, "...\n");
  return NULL;
}
