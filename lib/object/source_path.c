#include "profkit/object/source_path.h"

#include "profkit/support/base/vectors.h"

#include <ctype.h>

static bool is_windows_root(const char *path) {
  return (isalpha((unsigned char)path[0]) && path[1] == ':' && pk_is_path_separator(path[2])) ||
         (path[0] == '\\' && path[1] == '\\');
}

bool pk_is_windows_path(const char *path) { return is_windows_root(path) || strchr(path, '\\'); }

const char *pk_source_base_name(const char *path) {
  const char *name = path + strlen(path);
  while (name > path && !pk_is_path_separator(name[-1]))
    name--;
  return name;
}

void pk_put_source_path(struct pk_buffer *out, const char *folder, const char *path) {
  for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
    if (is_windows_root(slash + 1))
      path = slash + 1;
  if (folder && *folder && path[0] != '/' && !is_windows_root(path))
    pk_put_format(out, "%s/", folder);
  pk_put(out, path);
}

void pk_put_plain_path(struct pk_buffer *out, const char *path) {
  PK_AUTO(pk_str_vector) parts = {0};
  for (struct pk_str rest = pk_str_of(path); rest.size;) {
    struct pk_str part = pk_str_take_until(&rest, '/');
    if (pk_str_equal(part, PK_STR("..")) && parts.size && !pk_str_equal(PK_LAST(parts), part))
      parts.size--;
    else if (part.size && !pk_str_equal(part, PK_STR(".")))
      PK_PUSH(parts, part);
  }
  pk_put(out, path[0] == '/' ? "" : ".");
  PK_FOR_EACH (part, parts) {
    pk_put_char(out, '/');
    pk_put_str(out, *part);
  }
}
