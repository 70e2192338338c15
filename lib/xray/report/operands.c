#include "profkit/xray/report/reports.h"

#include "profkit/support/io/file.h"

#include <sys/stat.h>
#include <unistd.h>

void pk_xray_drop_repeated_logs(struct pk_common_options *common) {
  if (common->is_drop_in || common->operands.size < 2)
    return;
  PK_AUTO(pk_first_names) names = {0};
  size_t kept = 0;
  PK_FOR_EACH (path, common->operands) {
    struct stat status;
    const char *first_name = pk_stat_or_stream(*path, STDIN_FILENO, &status)
                                 ? pk_meet_file(&names, *path, &status)
                                 : NULL;
    if (first_name)
      pk_note_second_name(*path, first_name);
    else
      common->operands.data[kept++] = *path;
  }
  common->operands.size = kept;
}
