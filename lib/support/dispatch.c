#include "profkit/support/dispatch.h"

#include <libgen.h>
#include <unistd.h>

struct pk_error *pk_dispatch(const char *tool, char **argv) {
  PK_AUTO_FREE char *own_path = realpath("/proc/self/exe", NULL);
  if (!own_path)
    return pk_error_from_errno("cannot find the folder of this program");
  PK_AUTO(pk_buffer) path = {0};
  pk_put_format(&path, "%s/../../bin/%s", dirname(own_path), tool);
  argv[1] = argv[0];
  execv(path.data, argv + 1);
  return pk_error_from_errno("%s", path.data);
}
