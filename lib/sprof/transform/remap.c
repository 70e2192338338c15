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
  PK_GROW_TO(remapping->new_name_plus_one, old);
  if (!remapping->new_name_plus_one.data[old])
    remapping->new_name_plus_one.data[old] =
        pk_strpool_intern(remapping->names->symbols, new_name) + 1;
  return NULL;
}

struct pk_error *pk_sprof_remapping_read(struct pk_sprof_remapping *remapping, const char *path) {
  return pk_read_lines(path, add_rule, remapping);
}

void pk_sprof_remapping_cleanup(struct pk_sprof_remapping *remapping) {
  free(remapping->new_name_plus_one.data);
}

static uint32_t find_new_name(void *context, uint32_t name) {
  const struct pk_sprof_remapping *remapping = context;
  struct pk_str text = pk_sprof_name(remapping->names, name);
  bool has_file = pk_sprof_has_source_file(text);
  uint32_t old =
      has_file ? pk_strpool_intern(remapping->names->symbols, pk_sprof_symbol(text)) : name;
  if (old >= remapping->new_name_plus_one.size || !remapping->new_name_plus_one.data[old])
    return name;
  uint32_t renamed = remapping->new_name_plus_one.data[old] - 1;
  return has_file ? pk_sprof_intern_name(remapping->names, pk_sprof_name(remapping->names, renamed),
                                         pk_sprof_source_file(text))
                  : renamed;
}

void pk_sprof_remap(const struct pk_sprof_remapping *remapping, struct pk_sprof_batch *batch) {
  if (!remapping->new_name_plus_one.size)
    return;
  pk_sprof_batch_rename(batch, find_new_name, (void *)remapping);
  pk_sprof_batch_normalize(batch, PK_SPROF_FIRST_ATTRIBUTES);
}
