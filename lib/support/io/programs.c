#include "profkit/support/io/programs.h"

#include "profkit/support/io/file.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_program(const char *path, struct stat *status) {
  return stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0;
}

struct path_walk {
  struct pk_str folders; // those not yet tried
  struct pk_buffer path;
  struct stat status;
};

static struct path_walk start_walk(void) {
  const char *folders = getenv("PATH");
  return (struct path_walk){.folders = pk_str_of(folders ? folders : "/usr/bin:/bin")};
}

static void path_walk_cleanup(struct path_walk *walk) { pk_buffer_cleanup(&walk->path); }

static bool find_next(struct path_walk *walk, const char *name) {
  while (walk->folders.size) {
    struct pk_str folder = pk_str_take_until(&walk->folders, ':');
    folder = folder.size ? folder : PK_STR(".");
    walk->path.size = 0;
    pk_put_format(&walk->path, "%.*s/%s", (int)folder.size, folder.data, name);
    if (is_program(walk->path.data, &walk->status))
      return true;
  }
  return false;
}

char *pk_find_program(const char *name) {
  PK_AUTO(path_walk) walk = start_walk();
  if (strchr(name, '/'))
    return is_program(name, &walk.status) ? pk_strdup(name) : NULL;
  return find_next(&walk, name) ? pk_strdup(walk.path.data) : NULL;
}

bool pk_find_next_on_path(const char *name, struct pk_buffer *next) {
  struct stat own;
  if (stat("/proc/self/exe", &own) != 0)
    return false;
  PK_AUTO(path_walk) walk = start_walk();
  bool met_self = false;
  while (find_next(&walk, name)) {
    bool is_self = pk_is_same_file(&walk.status, &own);
    if (is_self && !met_self)
      next->size = 0;
    else if (!is_self && !next->size)
      pk_put_format(next, "%s", walk.path.data);
    met_self |= is_self;
  }
  return next->size;
}
