// Finds the importer for the paths on a command line, and the files that it is to read.
#include "importer.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/file.h"
#include "profkit/support/io/folder.h"

#include <sys/stat.h>

static void put_importer_names(struct pk_buffer *out) {
  for (size_t i = 0; i < PK_IMPORTERS; i++)
    pk_put_format(out, "%s %s", i ? "," : "", pk_importers[i]->name);
}

static struct pk_error *find_by_name(struct pk_import *import, const char *name) {
  for (size_t i = 0; i < PK_IMPORTERS; i++)
    if (strcasecmp(pk_importers[i]->name, name) == 0)
      import->importer = pk_importers[i];
  if (import->importer)
    return NULL;
  struct pk_error *error = pk_error_new("--input-format: '%s' is none of", name);
  put_importer_names(&error->message);
  return error;
}

static const struct pk_importer *find_for_folder(const char *path) {
  const struct pk_importer *surest = NULL;
  enum pk_confidence best = PK_NOT_MINE;
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
    return NULL;
  for (size_t i = 0; i < PK_IMPORTERS; i++) {
    enum pk_confidence own =
        pk_importers[i]->probe_folder ? pk_importers[i]->probe_folder(path) : PK_NOT_MINE;
    if (own > best) {
      best = own;
      surest = pk_importers[i];
    }
  }
  return surest;
}

static struct pk_error *open_and_probe(const struct pk_import *import, const char *path,
                                       struct pk_input **input, struct pk_probe *probe) {
  PK_TRY(pk_input_open(path, import->options->common->recover, input));
  PK_TRY(pk_input_decode_if_marked(*input));
  *probe = (struct pk_probe){pk_buffer_str(&(*input)->head), (*input)->size, import->has_executable,
                             *input};
  return NULL;
}

static struct pk_error *refuse_mixture(const struct pk_import *import, const char *path,
                                       const struct pk_importer *other) {
  return pk_error_new("%s is %s, and %s is %s; only inputs of one kind are added up",
                      import->paths.data[0], import->importer->description, path,
                      other->description);
}

// Probes the newest path, and swaps it to the front. An empty file, such as the one that callgrind
// leaves beside those of its threads, leaves the choice to the next.
static struct pk_error *find_by_content(struct pk_import *import, bool has_next) {
  const char *path = PK_LAST(import->paths);
  struct pk_probe probe;
  enum pk_confidence confidence;
  PK_TRY(open_and_probe(import, path, &import->first, &probe));
  import->importer = pk_find_importer(&probe, &confidence);
  if (!import->importer && !probe.size && has_next) {
    pk_input_close(import->first);
    import->first = NULL;
    return NULL;
  }
  PK_LAST(import->paths) = import->paths.data[0];
  import->paths.data[0] = path;
  if (import->importer)
    return NULL;
  PK_AUTO(pk_buffer) cause = {0};
  pk_put(&cause, "not a known kind of profile; --input-format can name one of");
  put_importer_names(&cause);
  return pk_input_unrecognized(import->first, cause.data);
}

struct search {
  struct pk_import *import;
  const char *last_folder; // that was one input, within the path that is being walked
  bool has_next;           // another path follows on the command line
  size_t left_out, second_names;
  const char *first_left_out;
  struct pk_first_names names;
};

static void search_cleanup(struct search *search) { pk_first_names_cleanup(&search->names); }

// Repeating a name is taken for the wish to count the file again.
static bool is_second_name(struct search *search, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  const char *first_name = pk_meet_file(&search->names, path, &status);
  bool is_second = first_name && strcmp(first_name, path) != 0;
  if (is_second)
    pk_note_second_name(path, first_name);
  search->second_names += is_second;
  return is_second;
}

// `kind` stays null for a file that is no profile, such as an archive or the program.
static struct pk_error *find_kind(const struct pk_import *import, const char *path,
                                  const struct pk_importer **kind) {
  PK_AUTO(pk_input) *input = NULL;
  struct pk_probe probe;
  struct pk_error *error = open_and_probe(import, path, &input, &probe);
  if (error && !error->unrecognized.size)
    return error;
  enum pk_confidence confidence = PK_NOT_MINE;
  const struct pk_importer *surest = error ? NULL : pk_find_importer(&probe, &confidence);
  *kind = confidence >= PK_LIKELY ? surest : NULL;
  pk_error_free(error);
  return NULL;
}

static bool takes_folders(const struct pk_import *import) {
  return import->importer && import->importer->probe_folder;
}

// Of the folders that lead to a file, the outermost that is one input. Null if there is none.
static const struct pk_importer *find_enclosing_input(const char *path, struct pk_buffer *folder) {
  for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
    folder->size = 0;
    pk_put_format(folder, "%.*s", (int)(slash - path), path);
    for (size_t i = 0; i < PK_IMPORTERS; i++)
      if (pk_importers[i]->is_one_input && pk_importers[i]->is_one_input(folder->data))
        return pk_importers[i];
  }
  return NULL;
}

// The walk comes here for each of the folder's files in a row.
static struct pk_error *add_folder(struct search *search, const struct pk_importer *kind,
                                   struct pk_str folder) {
  struct pk_import *import = search->import;
  if (search->last_folder && pk_str_equal(pk_str_of(search->last_folder), folder))
    return NULL;
  search->last_folder = pk_arena_copy(&import->path_texts, folder).data;
  if (import->importer && import->importer != kind && import->paths.size)
    return refuse_mixture(import, search->last_folder, kind);
  import->importer = import->importer ? import->importer : kind;
  PK_PUSH(import->paths, search->last_folder);
  return NULL;
}

static struct pk_error *visit(void *context, const char *path, enum pk_found found) {
  struct search *search = context;
  struct pk_import *import = search->import;
  PK_AUTO(pk_buffer) folder = {0};
  const struct pk_importer *enclosing =
      found == PK_FOUND_INSIDE ? find_enclosing_input(path, &folder) : NULL;
  if (enclosing)
    return add_folder(search, enclosing, pk_buffer_str(&folder));
  if (found == PK_FOUND_BACKUP || found == PK_FOUND_OUTPUT || takes_folders(import))
    return NULL;
  path = pk_arena_copy(&import->path_texts, pk_str_of(path)).data;
  if (is_second_name(search, path))
    return NULL;
  if (found == PK_FOUND_NAMED) {
    PK_PUSH(import->paths, path);
    return import->importer ? NULL : find_by_content(import, search->has_next);
  }
  const struct pk_importer *kind = NULL;
  PK_TRY(find_kind(import, path, &kind));
  import->importer = import->importer ? import->importer : kind;
  if (kind && kind == import->importer)
    PK_PUSH(import->paths, path);
  else if (kind && !import->options->format)
    return refuse_mixture(import, path, kind);
  else if (!search->left_out++)
    search->first_left_out = path;
  return NULL;
}

struct pk_error *pk_import_find_paths(struct pk_import *import, struct pk_arguments paths) {
  if (import->options->format)
    PK_TRY(find_by_name(import, import->options->format));
  else
    import->importer = find_for_folder(paths.data[0]);
  PK_AUTO(search) search = {import};
  for (size_t i = 0; i < paths.size && !takes_folders(import); i++) {
    size_t known = import->paths.size + search.second_names;
    search.has_next = i + 1 < paths.size;
    search.last_folder = NULL;
    PK_TRY(pk_folder_walk(paths.data[i], import->options->common->output, visit, &search));
    if (import->paths.size + search.second_names == known)
      return pk_error_new("%s: found no profile in this folder", paths.data[i]);
  }
  if (takes_folders(import)) {
    import->paths.size = 0;
    PK_APPEND(import->paths, paths.data, paths.size);
    for (size_t i = 0; i < PK_IMPORTERS && !import->options->format; i++)
      if (pk_importers[i]->settle)
        PK_TRY(pk_importers[i]->settle(import));
  } else if (search.left_out) {
    pk_note("left out %zu file%s of another kind, such as %s", search.left_out,
            pk_plural(search.left_out), search.first_left_out);
  }
  return NULL;
}

struct pk_error *pk_import_open(struct pk_import *import, size_t index, struct pk_input **input) {
  if (!index && import->first)
    return pk_input_take(&import->first, import->paths.data[0], false, input);
  struct pk_probe probe;
  PK_TRY(open_and_probe(import, import->paths.data[index], input, &probe));
  if (import->options->format || import->importer->probe(&probe))
    return NULL;
  enum pk_confidence confidence;
  const struct pk_importer *other = pk_find_importer(&probe, &confidence);
  return confidence < PK_LIKELY ? NULL : refuse_mixture(import, (*input)->name, other);
}

struct pk_error *pk_import_each(struct pk_import *import, pk_input_reader *read,
                                struct pk_profile *profile) {
  for (size_t i = 0; i < import->paths.size; i++) {
    PK_AUTO(pk_input) *input = NULL;
    PK_TRY(pk_import_open(import, i, &input));
    PK_TRY(pk_input_blame_change(input, read(import, input, profile)));
    PK_TRY(pk_profile_finish_input(profile, input->name));
    pk_input_report_loss(input);
  }
  return NULL;
}
