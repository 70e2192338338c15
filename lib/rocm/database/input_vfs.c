#include "input_vfs.h"

#include <sqlite3.h>
#include <stdio.h>

struct input_vfs {
  sqlite3_vfs vfs;
  sqlite3_vfs *system; // keeps SQLite's temporary files
  const struct pk_input *input;
  char name[32];
};

struct input_file {
  sqlite3_file file;
  const struct pk_input *input;
};

static int read_file(sqlite3_file *file, void *into, int size, sqlite3_int64 offset) {
  const struct pk_input *input = ((struct input_file *)file)->input;
  uint64_t start = PK_MIN((uint64_t)offset, input->size);
  size_t given = PK_MIN((uint64_t)size, input->size - start);
  struct pk_error *error = pk_input_read(input, start, into, given);
  if (error) {
    pk_error_free(error);
    return SQLITE_IOERR_READ;
  }
  memset((char *)into + given, 0, (size_t)size - given);
  return given < (size_t)size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size) {
  *size = (sqlite3_int64)((struct input_file *)file)->input->size;
  return SQLITE_OK;
}

static int close_file(sqlite3_file *file) {
  (void)file;
  return SQLITE_OK;
}

static int control_file(sqlite3_file *file, int operation, void *argument) {
  (void)file, (void)operation, (void)argument;
  return SQLITE_NOTFOUND;
}

static int describe_device(sqlite3_file *file) {
  (void)file;
  return SQLITE_IOCAP_IMMUTABLE;
}

// SQLite neither locks nor writes an immutable file.
static const sqlite3_io_methods methods = {.iVersion = 1,
                                           .xClose = close_file,
                                           .xRead = read_file,
                                           .xFileSize = measure_file,
                                           .xFileControl = control_file,
                                           .xDeviceCharacteristics = describe_device};

static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted_flags) {
  const struct input_vfs *own = (const struct input_vfs *)vfs;
  if (!(flags & SQLITE_OPEN_MAIN_DB))
    return own->system->xOpen(own->system, name, file, flags, granted_flags);
  *(struct input_file *)file = (struct input_file){{&methods}, own->input};
  if (granted_flags)
    *granted_flags = flags;
  return SQLITE_OK;
}

sqlite3_vfs *pk_input_vfs_new(const struct pk_input *input) {
  sqlite3_vfs *system = sqlite3_vfs_find(NULL);
  if (!system)
    return NULL;
  struct input_vfs *own = PK_NEW(struct input_vfs, 1);
  *own = (struct input_vfs){.vfs = *system, .system = system, .input = input};
  snprintf(own->name, sizeof own->name, "profkit-%p", (void *)own);
  own->vfs.zName = own->name;
  own->vfs.szOsFile = PK_MAX(system->szOsFile, (int)sizeof(struct input_file));
  own->vfs.xOpen = open_file;
  sqlite3_vfs_register(&own->vfs, false);
  return &own->vfs;
}

void pk_input_vfs_free(sqlite3_vfs *vfs) {
  if (vfs)
    sqlite3_vfs_unregister(vfs);
  free(vfs);
}
