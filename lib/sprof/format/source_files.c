// GCC's version 3 gives names a source file, so that static functions of one name stay apart.
#include "profkit/sprof/profile.h"

struct renamer {
  const struct pk_sprof_names *names;
  enum pk_sprof_file_rule rule;
  // By the id of a symbol.
  PK_VECTOR(struct {
    uint32_t file_count;
    uint32_t name; // with one of those files
  }) symbols;
};

static uint32_t find_symbol(struct renamer *renamer, uint32_t name) {
  uint32_t symbol = pk_strpool_intern(renamer->names->symbols,
                                      pk_sprof_symbol(pk_sprof_name(renamer->names, name)));
  PK_GROW_TO(renamer->symbols, symbol);
  return symbol;
}

static uint32_t apply_rule(void *context, uint32_t name) {
  struct renamer *renamer = context;
  uint32_t symbol = find_symbol(renamer, name);
  if (renamer->rule == PK_SPROF_DROP_FILES)
    return symbol;
  if (renamer->symbols.data[symbol].file_count != 1)
    return name;
  return renamer->rule == PK_SPROF_COMPLETE_FILES ? renamer->symbols.data[symbol].name : symbol;
}

void pk_sprof_settle_source_files(struct pk_sprof *profile, enum pk_sprof_file_rule rule) {
  struct renamer renamer = {profile->names, rule};
  for (uint32_t name = pk_strpool_size(profile->names->symbols); name--;) {
    if (!pk_sprof_has_source_file(pk_sprof_name(profile->names, name)))
      continue;
    uint32_t symbol = find_symbol(&renamer, name);
    renamer.symbols.data[symbol].file_count++;
    renamer.symbols.data[symbol].name = name;
  }
  PK_AUTO(pk_sprof_batch) batch = {0};
  pk_sprof_unfold(profile, &batch);
  pk_sprof_batch_rename(&batch, apply_rule, &renamer);
  pk_sprof_refold(profile, &batch);
  free(renamer.symbols.data);
}
