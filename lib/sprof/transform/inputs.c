#include "profkit/sprof/transform/inputs.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/folder.h"
#include "profkit/support/io/reader.h"

#include <unistd.h>

void pk_sprof_inputs_cleanup(struct pk_sprof_inputs *inputs) {
  free(inputs->data);
  pk_arena_cleanup(&inputs->paths);
}

static struct pk_error *add_file(void *context, const char *path, enum pk_found found) {
  struct pk_sprof_inputs *inputs = context;
  path = pk_arena_copy(&inputs->paths, pk_str_of(path)).data;
  if (found == PK_FOUND_OUTPUT)
    inputs->skipped_output = path;
  else if (found != PK_FOUND_BACKUP)
    PK_PUSH(*inputs, (struct pk_sprof_input){path});
  else if (!inputs->backups++)
    inputs->first_backup = path;
  return NULL;
}

struct pk_error *pk_sprof_inputs_add(struct pk_sprof_inputs *inputs, const char *path,
                                     uint64_t weight) {
  if (strcmp(path, "-") != 0 && access(path, F_OK) != 0)
    return pk_error_from_errno("%s", path);
  size_t first = inputs->size;
  PK_TRY(pk_folder_walk(path, inputs->output, add_file, inputs));
  if (inputs->size == first)
    pk_warn("%s: the folder has no files to merge", path);
  for (size_t i = first; i < inputs->size; i++)
    inputs->data[i].weight = weight;
  return NULL;
}

struct pk_error *pk_sprof_inputs_add_weighted(struct pk_sprof_inputs *inputs, struct pk_str text) {
  struct pk_str path = text;
  uint64_t weight;
  if (!pk_parse_u64(pk_str_trim(pk_str_take_until(&path, ',')), &weight) || !weight)
    return pk_error_new("input weight must be a positive integer, in '%.*s'", PK_EXCERPT(text));
  if (!pk_str_trim(path).size)
    return pk_error_new("no file follows the weight in '%.*s'", PK_EXCERPT(text));
  return pk_sprof_inputs_add(inputs, pk_arena_copy(&inputs->paths, pk_str_trim(path)).data, weight);
}

static struct pk_error *add_line(void *context, struct pk_str line) {
  struct pk_sprof_inputs *inputs = context;
  if (line.data[0] == '#')
    return NULL;
  const char *path = pk_arena_copy(&inputs->paths, line).data;
  // A comma may also be part of a file's name.
  const char *comma = strchr(path, ',');
  uint64_t weight;
  if (comma && (pk_parse_u64(pk_str_between(path, comma), &weight) || access(path, F_OK) != 0))
    return pk_sprof_inputs_add_weighted(inputs, line);
  return pk_sprof_inputs_add(inputs, path, 1);
}

struct pk_error *pk_sprof_inputs_add_list(struct pk_sprof_inputs *inputs, const char *path) {
  size_t first = inputs->size;
  PK_TRY(pk_read_lines(path, add_line, inputs));
  if (inputs->size == first)
    pk_warn("%s: the list names no files to merge", path);
  return NULL;
}

void pk_sprof_inputs_report_skipped(const struct pk_sprof_inputs *inputs) {
  PK_AUTO(pk_buffer) list = {0};
  if (inputs->skipped_output)
    pk_put_format(&list, "%s, which is the output%s", inputs->skipped_output,
                  inputs->backups ? ", and " : "");
  if (inputs->backups)
    pk_put_format(&list, "%zu backup%s, such as %s", inputs->backups, pk_plural(inputs->backups),
                  inputs->first_backup);
  if (list.size)
    pk_note("left out %s; name a file to merge it too", list.data);
}
