// Tells which files are left out, and why.
#include "sources.h"

#include "profkit/support/base/diagnostics.h"

enum { LISTED_LIMIT = 5 };

static void put_omission(struct pk_buffer *out, const struct pk_roc_file *file) {
  pk_put_format(out, "%s%s (%s)", file->is_used ? "a part of " : "",
                strcmp(file->path, "-") == 0 ? "<stdin>" : file->path, file->omission.data);
}

static bool is_found_with(const struct pk_roc_file *file, enum pk_roc_omission_weight weight) {
  return file->omission.size && !file->is_named && file->omission_weight == weight;
}

static void report_named(const struct pk_roc_sources *sources) {
  PK_FOR_EACH (file, sources->files)
    if ((*file)->omission.size && (*file)->is_named) {
      PK_AUTO(pk_buffer) text = {0};
      put_omission(&text, *file);
      pk_note("left out %s", text.data);
    }
}

// A note for each packing, since each has its own command.
static void report_packed(const struct pk_roc_sources *sources) {
  PK_AUTO(pk_strpool) *reasons = pk_strpool_new();
  struct group {
    const struct pk_roc_file *first;
    size_t others;
  };
  PK_AUTO_VECTOR(struct group) groups = {0};
  PK_FOR_EACH (file, sources->files) {
    if (!is_found_with(*file, PK_ROC_MAY_BE_LOSS))
      continue;
    uint32_t id = pk_strpool_intern(reasons, pk_buffer_str(&(*file)->omission));
    if (id < groups.size)
      groups.data[id].others++;
    else
      PK_PUSH(groups, (struct group){*file});
  }
  PK_FOR_EACH (group, groups) {
    PK_AUTO(pk_buffer) text = {0};
    put_omission(&text, group->first);
    if (group->others)
      pk_put_format(&text, " and %zu more like it", group->others);
    pk_note("left out %s", text.data);
  }
}

// The routine ones come last, in a list that may be cut.
static void report_others(const struct pk_roc_sources *sources) {
  PK_AUTO(pk_buffer) list = {0};
  size_t count = 0;
  for (enum pk_roc_omission_weight weight = PK_ROC_NOTABLE; weight <= PK_ROC_ROUTINE; weight++)
    PK_FOR_EACH (file, sources->files)
      if (is_found_with(*file, weight) && ++count <= LISTED_LIMIT) {
        pk_put(&list, count > 1 ? ", " : "");
        put_omission(&list, *file);
      }
  if (count > LISTED_LIMIT)
    pk_put_format(&list, " and %zu more", count - LISTED_LIMIT);
  if (count)
    pk_note("left out %zu file%s: %s", count, pk_plural(count), list.data);
}

static void report_by_products(const struct pk_roc_sources *sources) {
  size_t count = 0;
  PK_FOR_EACH (file, sources->files)
    count += is_found_with(*file, PK_ROC_BY_PRODUCT);
  if (count)
    pk_note("left out %zu file%s of rocprof-compute's copies, analyses and logs", count,
            pk_plural(count));
}

void pk_roc_report_omissions(const struct pk_roc_sources *sources) {
  report_named(sources);
  report_packed(sources);
  report_others(sources);
  report_by_products(sources);
}
