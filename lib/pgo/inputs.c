#include "profkit/pgo/inputs.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/base/strpool.h"
#include "profkit/support/cli/console.h"
#include "profkit/support/io/file.h"
#include "profkit/support/io/folder.h"
#include "profkit/support/io/reader.h"

#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const pk_failure_mode_names[] = {"any", "all", "warn", NULL};

void pk_merge_input_options_cleanup(struct pk_merge_input_options *options) {
  free((void *)options->weighted.data);
  free((void *)options->lists.data);
}

void pk_merge_inputs_cleanup(struct pk_merge_inputs *inputs) {
  free(inputs->list.data);
  pk_arena_cleanup(&inputs->paths);
  pk_strpool_cleanup(&inputs->files);
  free(inputs->sightings.data);
}

void pk_merge_inputs_skip(struct pk_merge_inputs *inputs, enum pk_skip_reason reason,
                          const char *path) {
  if (!inputs->skipped[reason].count++)
    inputs->skipped[reason].first = path;
}

// Gives the file an entry in `sightings`. PK_NO_ID if it is missing, which reading will report.
static uint32_t identify(struct pk_merge_inputs *inputs, const char *path) {
  struct stat status;
  if (!pk_stat_or_stream(path, STDIN_FILENO, &status))
    return PK_NO_ID;
  if (!inputs->files)
    inputs->files = pk_strpool_new();
  uint32_t file = pk_file_intern(inputs->files, &status);
  PK_GROW_TO(inputs->sightings, file);
  return file;
}

// A file that a later operand finds in the same folder again was asked for twice.
static bool is_second_name(struct pk_merge_inputs *inputs, const char *path) {
  PK_AUTO(pk_buffer) copy = {0};
  pk_put_format(&copy, "%s", path);
  uint32_t folder = identify(inputs, dirname(copy.data)), file = identify(inputs, path);
  if (file == PK_NO_ID)
    return false;
  struct pk_sighting *last = &inputs->sightings.data[file];
  if (last->walk && (last->walk == inputs->walks || last->folder != folder))
    return true;
  last->walk = inputs->walks;
  last->folder = folder;
  return false;
}

// A shell pattern may name both a link and its target, without the user meaning it.
static void note_second_name(struct pk_merge_inputs *inputs, const char *path) {
  uint32_t file = identify(inputs, path);
  if (file == PK_NO_ID)
    return;
  const char **earlier = &inputs->sightings.data[file].named_as;
  if (*earlier && strcmp(*earlier, path) != 0)
    pk_note("%s is the same file as %s; both were named, so it counts twice", path, *earlier);
  *earlier = path;
}

static struct pk_error *add_file(void *context, const char *path, enum pk_found found) {
  struct pk_merge_inputs *inputs = context;
  path = pk_arena_copy(&inputs->paths, pk_str_of(path)).data;
  if (found == PK_FOUND_NAMED)
    note_second_name(inputs, path);
  if (found == PK_FOUND_OUTPUT)
    pk_merge_inputs_skip(inputs, PK_SKIP_OUTPUT, path);
  else if (found == PK_FOUND_BACKUP)
    pk_merge_inputs_skip(inputs, PK_SKIP_BACKUP, path);
  else if (found == PK_FOUND_INSIDE && is_second_name(inputs, path))
    pk_merge_inputs_skip(inputs, PK_SKIP_SECOND_NAME, path);
  else
    PK_PUSH(inputs->list,
            (struct pk_merge_input){.path = path, .is_from_folder = found == PK_FOUND_INSIDE});
  return NULL;
}

static struct pk_error *add_path(struct pk_merge_inputs *inputs, const char *path,
                                 uint64_t weight) {
  if (strcmp(path, "-") != 0 && access(path, F_OK) != 0)
    return pk_error_from_errno("%s", path);
  size_t first = inputs->list.size;
  inputs->walks++;
  PK_TRY(pk_folder_walk(path, inputs->output, add_file, inputs));
  if (inputs->list.size == first)
    pk_warn("%s: the folder has no files to merge", path);
  for (size_t i = first; i < inputs->list.size; i++)
    inputs->list.data[i].weight = weight;
  return NULL;
}

static struct pk_error *add_weighted(struct pk_merge_inputs *inputs, struct pk_str text) {
  struct pk_str path = text;
  uint64_t weight;
  if (!pk_parse_u64(pk_str_trim(pk_str_take_until(&path, ',')), &weight) || !weight)
    return pk_error_new("input weight must be a positive integer, in '%.*s'", PK_EXCERPT(text));
  if (!pk_str_trim(path).size)
    return pk_error_new("no file follows the weight in '%.*s'", PK_EXCERPT(text));
  return add_path(inputs, pk_arena_copy(&inputs->paths, pk_str_trim(path)).data, weight);
}

static struct pk_error *add_line(void *context, struct pk_str line) {
  struct pk_merge_inputs *inputs = context;
  if (line.data[0] == '#')
    return NULL;
  const char *path = pk_arena_copy(&inputs->paths, line).data;
  // A comma may also be part of a file's name.
  const char *comma = strchr(path, ',');
  uint64_t weight;
  if (comma && (pk_parse_u64(pk_str_between(path, comma), &weight) || access(path, F_OK) != 0))
    return add_weighted(inputs, line);
  return add_path(inputs, path, 1);
}

static struct pk_error *add_list(struct pk_merge_inputs *inputs, const char *path) {
  size_t first = inputs->list.size;
  PK_TRY(pk_read_lines(path, add_line, inputs));
  if (inputs->list.size == first)
    pk_warn("%s: the list names no files to merge", path);
  return NULL;
}

struct pk_error *pk_merge_inputs_list(struct pk_merge_inputs *inputs,
                                      const struct pk_merge_input_options *options,
                                      const struct pk_common_options *common) {
  inputs->output = common->output;
  PK_FOR_EACH (path, common->operands)
    PK_TRY(add_path(inputs, *path, 1));
  PK_FOR_EACH (text, options->weighted)
    PK_TRY(add_weighted(inputs, pk_str_of(*text)));
  PK_FOR_EACH (path, options->lists)
    PK_TRY(add_list(inputs, *path));
  if (inputs->list.size)
    return NULL;
  pk_merge_inputs_report_skipped(inputs);
  return pk_error_new("no input files specified. See %s%s -help", pk_tool_name(),
                      common->is_drop_in ? " merge" : "");
}

struct pk_error *pk_merge_inputs_check_replacement(const struct pk_merge_inputs *inputs,
                                                   bool is_lossy) {
  PK_FOR_EACH (input, inputs->list)
    if (is_lossy || input->is_incomplete)
      PK_TRY(pk_output_check_spares(inputs->output, input->path));
  return NULL;
}

// llvm-profdata prints the list whatever -o says.
struct pk_error *pk_merge_inputs_dump(const struct pk_merge_inputs *inputs,
                                      const struct pk_common_options *common) {
  pk_merge_inputs_report_skipped(inputs);
  PK_AUTO(pk_output) *output = NULL;
  if (common->is_drop_in) {
    PK_TRY(pk_output_open("-", PK_OUTPUT_TEXT, &output));
  } else {
    PK_TRY(pk_merge_inputs_check_replacement(inputs, true));
    PK_TRY(pk_open_output(common, PK_OUTPUT_TEXT, &output));
  }
  PK_FOR_EACH (input, inputs->list)
    pk_put_format(&output->pending, "%" PRIu64 ",%s\n", input->weight, input->path);
  return pk_output_commit(output);
}

bool pk_has_any_extension(const char *path, const char *extensions) {
  struct pk_str rest = pk_str_base_name(pk_str_of(path));
  pk_str_take_until(&rest, '.');
  while (rest.size) {
    struct pk_str extension = pk_str_take_until(&rest, '.');
    for (struct pk_str listed = pk_str_of(extensions); listed.size;)
      if (pk_str_equal(extension, pk_str_take_word(&listed)))
        return true;
  }
  return false;
}

void pk_merge_inputs_report_skipped(const struct pk_merge_inputs *inputs) {
  static const char *const words[][2] = {
      [PK_SKIP_BACKUP] = {"backup", "backups"},
      [PK_SKIP_SECOND_NAME] = {"second name for an input", "second names for inputs"},
      [PK_SKIP_OTHER_KIND] = {"file that is no", "files that are no"},
  };
  PK_AUTO(pk_buffer) list = {0};
  for (int reason = 0; reason < PK_SKIP_REASONS; reason++) {
    size_t count = inputs->skipped[reason].count;
    const char *first = inputs->skipped[reason].first;
    if (!count)
      continue;
    pk_put(&list, list.size ? ", and " : "");
    if (reason == PK_SKIP_OUTPUT)
      pk_put_format(&list, "%s, which is the output", first);
    else if (reason == PK_SKIP_OTHER_KIND)
      pk_put_format(&list, "%zu %s %s%s, such as %s", count, words[reason][count > 1], inputs->kind,
                    pk_plural(count), first);
    else
      pk_put_format(&list, "%zu %s, such as %s", count, words[reason][count > 1], first);
  }
  if (list.size)
    pk_note("left out %s; name a file to merge it too", list.data);
}
