#include "source_files.h"

#include "profkit/support/io/input.h"

#include <sys/stat.h>

enum { SIZE_LIMIT = 256 << 20 };

void pk_source_files_cleanup(struct pk_source_files *sources) {
  PK_FOR_EACH (file, sources->files) {
    pk_buffer_cleanup(&file->text);
    pk_str_vector_cleanup(&file->lines);
    pk_buffer_cleanup(&file->problem);
  }
  free(sources->files.data);
  pk_idmap_cleanup(&sources->ids);
}

// A profile may name anything, so only regular files count.
static bool try_path(const char *folder, const char *path, struct pk_buffer *found,
                     struct stat *status) {
  found->size = 0;
  pk_put_format(found, "%s%s%s", folder, *folder ? "/" : "", path);
  for (char *at = found->data + strlen(folder); (at = strchr(at, '\\'));)
    *at = '/';
  return stat(found->data, status) == 0 && S_ISREG(status->st_mode);
}

static bool locate(const struct pk_source_files *sources, const char *path, struct pk_buffer *found,
                   struct stat *status) {
  for (const char *end = path; *end; end += strcspn(end, "/\\")) {
    end += strspn(end, "/\\");
    PK_FOR_EACH (folder, sources->folders)
      if (try_path(*folder, end, found, status))
        return true;
  }
  return try_path(*path == '/' ? "" : ".", path, found, status);
}

static struct pk_error *read_text(const char *path, struct pk_source_file *file) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, false, &input));
  if (input->size > SIZE_LIMIT)
    return pk_error_new("%s is larger than %d MiB", path, SIZE_LIMIT >> 20);
  PK_TRY(pk_input_decode_text(input));
  PK_TRY(pk_input_read_all(input, &file->text));
  for (struct pk_str rest = pk_buffer_str(&file->text); rest.size;)
    PK_PUSH(file->lines, pk_str_trim_end(pk_str_take_until(&rest, input->newline)));
  return NULL;
}

static void load(const struct pk_source_files *sources, const char *path,
                 struct pk_source_file *file) {
  PK_AUTO(pk_buffer) found = {0};
  struct stat status, reference;
  if (!locate(sources, path, &found, &status)) {
    pk_put_format(&file->problem, "%s was not found; name its folder with --source-dir", path);
    return;
  }
  struct pk_error *error = read_text(found.data, file);
  if (error)
    pk_put_format(&file->problem, "%.*s", PK_EXCERPT(pk_buffer_str(&error->message)));
  else if (stat(sources->reference, &reference) == 0 && status.st_mtime > reference.st_mtime)
    pk_put_format(&file->problem, "%s is newer than %s, so its lines may have moved", path,
                  basename(sources->reference));
  pk_error_free(error);
}

const struct pk_source_file *pk_find_source(struct pk_source_files *sources, uint32_t path) {
  uint32_t id = pk_idmap_intern(&sources->ids, path);
  if (id == sources->files.size) {
    PK_PUSH(sources->files, (struct pk_source_file){0});
    if (path != PK_NO_TEXT)
      load(sources, pk_text(sources->functions, path).data, &PK_LAST(sources->files));
  }
  return &sources->files.data[id];
}
