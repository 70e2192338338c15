// Tells which files are left out, and why.
#include "sources.h"

#include "profkit/support/base/diagnostics.h"

enum { LISTED_LIMIT = 5 };

// Every run leaves statistics and logs behind, so these come last in a list that may be cut.
static bool is_routine(const struct pk_roc_file *file) {
  return strcmp(file->omission.data, "statistics") == 0 ||
         strcmp(file->omission.data, "not a trace") == 0;
}

static void put_omission(struct pk_buffer *out, const struct pk_roc_file *file) {
  pk_put_format(out, "%s%s (%s)", file->is_used ? "a part of " : "",
                strcmp(file->path, "-") == 0 ? "<stdin>" : file->path, file->omission.data);
}

void pk_roc_report_omissions(const struct pk_roc_sources *sources) {
  PK_AUTO(pk_buffer) list = {0};
  PK_FOR_EACH (file, sources->files)
    if ((*file)->omission.size && (*file)->is_named) {
      put_omission(&list, *file);
      pk_note("left out %s", list.data);
      list.size = 0;
    }
  size_t count = 0;
  for (int routine = 0; routine < 2; routine++)
    PK_FOR_EACH (file, sources->files) {
      if (!(*file)->omission.size || (*file)->is_named || is_routine(*file) != routine)
        continue;
      if (++count <= LISTED_LIMIT) {
        pk_put(&list, count > 1 ? ", " : "");
        put_omission(&list, *file);
      }
    }
  if (count > LISTED_LIMIT)
    pk_put_format(&list, " and %zu more", count - LISTED_LIMIT);
  if (count)
    pk_note("left out %zu file%s: %s", count, pk_plural(count), list.data);
}
