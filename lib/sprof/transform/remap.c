#include "remap.h"

#include "profkit/support/io/reader.h"

static struct pk_str take_word(struct pk_str *rest) {
  struct pk_str word = {rest->data, 0};
  while (word.size < rest->size && !pk_is_blank(rest->data[word.size]))
    word.size++;
  *rest = pk_str_trim(pk_str_skip(*rest, word.size));
  return word;
}

// The first rule for a name wins.
static struct pk_error *add_rule(void *context, struct pk_str line) {
  struct pk_sprof_remapping *remapping = context;
  if (line.data[0] == '#')
    return NULL;
  struct pk_str old_name = take_word(&line), new_name = take_word(&line);
  if (!new_name.size || line.size) {
    struct pk_error *error = pk_error_new("unexpected line in remapping file");
    error->hint = "expected 'old_symbol new_symbol'";
    return error;
  }
  uint32_t old = pk_strpool_intern(remapping->names->symbols, old_name);
  if (pk_remap_get(&remapping->new_names, old) == PK_NO_ID)
    pk_remap_set(&remapping->new_names, old,
                 pk_strpool_intern(remapping->names->symbols, new_name));
  remapping->has_rules = true;
  return NULL;
}

struct pk_error *pk_sprof_remapping_read(struct pk_sprof_remapping *remapping, const char *path) {
  return pk_read_lines(path, add_rule, remapping);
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
