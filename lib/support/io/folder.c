#include "profkit/support/io/folder.h"

#include "profkit/support/io/file.h"

#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_backup(struct pk_str name) {
  static const char *const suffixes[] = {"~", ".bak", ".orig", ".old", ".save"};
  for (size_t i = 0; i < PK_COUNT(suffixes); i++)
    if (pk_str_ends_with(name, suffixes[i]))
      return true;
  return name.data[0] == '#' && pk_str_ends_with(name, "#");
}

// macOS puts its metadata into archives under the second name, and Excel's lock files have the
// third.
static bool is_hidden(const char *name) {
  return name[0] == '.' || strcmp(name, "__MACOSX") == 0 || strncmp(name, "~$", 2) == 0;
}

static int compare_entries(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

static enum pk_found classify(const FTSENT *entry, const struct stat *output) {
  if (pk_is_same_file(entry->fts_statp, output))
    return PK_FOUND_OUTPUT;
  for (; entry->fts_level > FTS_ROOTLEVEL; entry = entry->fts_parent)
    if (is_backup(pk_str_of(entry->fts_name)))
      return PK_FOUND_BACKUP;
  return PK_FOUND_INSIDE;
}

struct pk_error *pk_folder_walk(const char *path, const char *output, pk_folder_visitor *visit,
                                void *context) {
  struct stat status, output_status = {0};
  if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
    return visit(context, path, PK_FOUND_NAMED);
  if (output)
    pk_stat_or_stream(output, STDOUT_FILENO, &output_status);
  FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
  if (!walk)
    return pk_error_from_errno("%s", path);
  struct pk_error *error = NULL;
  for (FTSENT *entry; !error && (entry = fts_read(walk));) {
    if (entry->fts_level > FTS_ROOTLEVEL && is_hidden(entry->fts_name))
      fts_set(walk, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_F)
      error = visit(context, entry->fts_path, classify(entry, &output_status));
    else if (entry->fts_info == FTS_SLNONE)
      error = pk_error_new("%s: a symbolic link to nothing", entry->fts_path);
    else if (entry->fts_errno)
      error = pk_error_new("%s: %s", entry->fts_path, strerror(entry->fts_errno));
  }
  fts_close(walk);
  return error;
}

const char *pk_temporary_folder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/tmp";
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

void pk_folder_remove(const char *path) {
  enum { OPEN_FOLDERS = 16 };
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
