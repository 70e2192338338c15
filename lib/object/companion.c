#include "companion.h"

#include "formats.h"
#include "profkit/support/base/diagnostics.h"

#include <elf.h>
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

bool pk_warn_of(struct pk_error *error) {
  if (!error)
    return false;
  pk_warn("%.*s", (int)error->message.size, error->message.data);
  pk_error_free(error);
  return true;
}

struct pk_error *pk_input_from_bytes(const char *name, struct pk_str bytes,
                                     struct pk_input **input) {
  struct pk_spool *spool = pk_spool_new();
  struct pk_error *error = pk_spool_append(spool, bytes);
  *input = pk_input_from_spool(name, spool);
  pk_put_bytes(&(*input)->head, bytes.data, PK_MIN(bytes.size, sizeof(Elf64_Ehdr)));
  return error;
}
