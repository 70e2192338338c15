#include "companion.h"

#include "formats.h"
#include "profkit/support/base/diagnostics.h"

#include <sys/stat.h>

static struct pk_error *read_companion(struct pk_companion *companion, const char *path) {
  PK_TRY(pk_input_open(path, false, &companion->input));
  return pk_object_read(companion->input, &companion->object);
}

bool pk_companion_open(struct pk_companion *companion, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return false;
  struct pk_error *error = read_companion(companion, path);
  if (error)
    pk_companion_close(companion);
  pk_error_free(error);
  return companion->object;
}

char *pk_object_folder(const struct pk_object *object) {
  char *path = realpath(object->input->name, NULL);
  if (path)
    *strrchr(path, '/') = 0;
  return path;
}
