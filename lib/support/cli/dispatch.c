#include "profkit/support/cli/dispatch.h"

#include "profkit/support/io/file.h"

#include <sys/stat.h>
#include <unistd.h>

bool pk_find_next_on_path(const char *name, struct pk_buffer *next) {
  struct stat own, other;
  if (stat("/proc/self/exe", &own) != 0)
    return false;
  PK_AUTO(pk_buffer) path = {0};
  bool met_self = false;
  const char *folders = getenv("PATH");
  for (struct pk_str rest = pk_str_of(folders ? folders : ""); rest.size;) {
    struct pk_str folder = pk_str_take_until(&rest, ':');
    path.size = 0;
    pk_put_format(&path, "%.*s/%s", (int)folder.size, folder.data, name);
    if (stat(path.data, &other) != 0 || !S_ISREG(other.st_mode) || access(path.data, X_OK) != 0)
      continue;
    bool is_self = pk_is_same_file(&other, &own);
    if (is_self && !met_self)
      next->size = 0;
    else if (!is_self && !next->size)
      pk_put_format(next, "%s", path.data);
    met_self |= is_self;
  }
  return next->size;
}
