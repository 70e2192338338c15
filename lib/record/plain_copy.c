#include "plain_copy.h"

#include "profkit/support/io/file.h"
#include "profkit/support/io/reader.h"

#include <dirent.h>
#include <fcntl.h>
#include <gelf.h>
#include <libgen.h>
#include <unistd.h>

static bool needs_copy(const struct pk_program *program) {
  return pk_program_has_section(program, ".debug_str_offsets");
}

// The name that is changed is the one in the table of section names.
static struct pk_error *write_copy(const struct pk_program *program, const char *path) {
  size_t size, names_index;
  const char *bytes = elf_rawfile(program->object->elf, &size);
  GElf_Shdr names;
  if (!bytes || elf_getshdrstrndx(program->object->elf, &names_index) != 0 ||
      !gelf_getshdr(elf_getscn(program->object->elf, names_index), &names) ||
      names.sh_offset > size)
    return pk_error_new("%s: %s", program->input->name, elf_errmsg(-1));
  static const char name[] = ".debug_info";
  const char *found = memmem(bytes + names.sh_offset, size - names.sh_offset, name, sizeof name);
  int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
  if (copy < 0)
    return pk_error_from_errno("%s", path);
  struct pk_error *error =
      pk_error_within(pk_file_write(copy, (struct pk_str){bytes, size}), "%s", path);
  if (!error && found && pwrite(copy, "_", 1, found - bytes) != 1)
    error = pk_error_from_errno("%s", path);
  close(copy);
  return error;
}

// What has a name in `copy` already stays.
static void link_entries(struct pk_recording *recording, const char *folder, const char *copy) {
  DIR *entries = opendir(folder);
  if (!entries)
    return;
  for (const struct dirent *entry; (entry = readdir(entries));)
    (void)!symlink(pk_recording_text(recording, "%s/%s", folder, entry->d_name),
                   pk_recording_text(recording, "%s/%s", copy, entry->d_name));
  closedir(entries);
}

// A program may look for files beside itself or one folder up, so links to those surround its copy.
static struct pk_error *copy_program(struct pk_recording *recording) {
  PK_AUTO_FREE char *real = realpath(recording->path, NULL);
  if (!real)
    return pk_error_from_errno("%s", recording->path);
  const char *name = pk_recording_text(recording, "%s", basename(real));
  char *folder = dirname(real);
  const char *outer = pk_recording_text(recording, "%s/program", recording->folder);
  const char *inner = pk_recording_text(recording, "%s/%s", outer, strrchr(folder, '/') + 1);
  const char *path = pk_recording_text(recording, "%s/%s", inner, name);
  pk_file_make_parents(path);
  PK_TRY(write_copy(&recording->program, path));
  link_entries(recording, folder, inner);
  link_entries(recording, dirname(folder), outer);
  recording->launch.words.data[recording->path_word] = path;
  return NULL;
}

struct libraries {
  struct pk_recording *recording;
  const char *folder;
  bool has_copies;
};

// The loader lists each as `NAME => PATH (ADDRESS)`.
static struct pk_error *copy_library(void *context, struct pk_str line) {
  struct libraries *libraries = context;
  const char *arrow = memmem(line.data, line.size, " => ", 4);
  const char *address = memrchr(line.data, '(', line.size);
  if (!arrow || !address || address < arrow + 5)
    return NULL;
  PK_AUTO(pk_program) library = pk_program_open(
      pk_recording_text(libraries->recording, "%.*s", (int)(address - arrow - 5), arrow + 4));
  if (!needs_copy(&library))
    return NULL;
  const char *path = pk_recording_text(libraries->recording, "%s/%.*s", libraries->folder,
                                       (int)(arrow - line.data), line.data);
  libraries->has_copies = true;
  pk_file_make_parents(path);
  return write_copy(&library, path);
}

static struct pk_error *copy_libraries(struct pk_recording *recording, bool *has_copies) {
  if (!pk_program_has_section(&recording->program, ".interp"))
    return NULL;
  PK_AUTO(pk_launch) query = {0};
  PK_PUSH(query.words, recording->path);
  PK_PUSH(query.variables, "LD_TRACE_LOADED_OBJECTS=1");
  const char *list = pk_recording_text(recording, "%s/libraries.txt", recording->folder);
  struct libraries libraries = {recording,
                                pk_recording_text(recording, "%s/libraries", recording->folder)};
  int status;
  PK_TRY(pk_launch_run_quietly(&query, list, &status));
  PK_TRY(pk_read_lines(list, copy_library, &libraries));
  *has_copies = libraries.has_copies;
  const char *others = getenv("LD_LIBRARY_PATH");
  if (libraries.has_copies)
    PK_PUSH(recording->launch.variables,
            pk_recording_text(recording, "LD_LIBRARY_PATH=%s%s%s", libraries.folder,
                              others && *others ? ":" : "", others ? others : ""));
  return NULL;
}

struct pk_error *pk_run_plain_copies(struct pk_recording *recording, bool *is_done) {
  PK_TRY(copy_libraries(recording, is_done));
  if (!needs_copy(&recording->program))
    return NULL;
  *is_done = true;
  return copy_program(recording);
}
