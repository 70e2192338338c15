#include "profkit/xray/report/reports.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/strpool.h"
#include "profkit/support/io/file.h"

#include <sys/stat.h>
#include <unistd.h>

void pk_xray_drop_repeated_logs(struct pk_common_options *common) {
  if (common->is_drop_in || common->operands.size < 2)
    return;
  PK_AUTO(pk_strpool) *files = pk_strpool_new();
  PK_AUTO_VECTOR(const char *) first_paths = {0}; // by file
  size_t kept = 0;
  PK_FOR_EACH (path, common->operands) {
    struct stat status;
    if (pk_stat_or_stream(*path, STDIN_FILENO, &status)) {
      uint32_t file = pk_file_intern(files, &status);
      if (file < first_paths.size) {
        pk_note("%s is the same file as %s, and counts once", *path, first_paths.data[file]);
        continue;
      }
      PK_PUSH(first_paths, *path);
    }
    common->operands.data[kept++] = *path;
  }
  common->operands.size = kept;
}
