#include "remap.h"

#include "profkit/pgo/names.h"

// The first rule for a name wins.
static void add_rule(void *context, struct pk_str old_name, struct pk_str new_name) {
  struct pk_sprof_remapping *remapping = context;
  uint32_t old = pk_strpool_intern(remapping->names->symbols, old_name);
  if (pk_remap_get(&remapping->new_names, old) == PK_NO_ID)
    pk_remap_set(&remapping->new_names, old,
                 pk_strpool_intern(remapping->names->symbols, new_name));
  remapping->has_rules = true;
}

struct pk_error *pk_sprof_remapping_read(struct pk_sprof_remapping *remapping, const char *path) {
  return pk_read_remapping(path, add_rule, remapping);
}

void pk_sprof_remapping_cleanup(struct pk_sprof_remapping *remapping) {
  pk_remap_cleanup(&remapping->new_names);
}

static uint32_t find_new_name(void *context, uint32_t name) {
  const struct pk_sprof_remapping *remapping = context;
  struct pk_str text = pk_sprof_name(remapping->names, name);
  bool has_file = pk_sprof_has_source_file(text);
  uint32_t old =
      has_file ? pk_strpool_intern(remapping->names->symbols, pk_sprof_symbol(text)) : name;
  uint32_t renamed = pk_remap_get(&remapping->new_names, old);
  if (renamed == PK_NO_ID)
    return name;
  return has_file ? pk_sprof_intern_name(remapping->names, pk_sprof_name(remapping->names, renamed),
                                         pk_sprof_source_file(text))
                  : renamed;
}

void pk_sprof_remap(const struct pk_sprof_remapping *remapping, struct pk_sprof_batch *batch) {
  if (!remapping->has_rules)
    return;
  pk_sprof_batch_rename(batch, find_new_name, (void *)remapping);
  pk_sprof_batch_normalize(batch, PK_SPROF_FIRST_ATTRIBUTES);
}
