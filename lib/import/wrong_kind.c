#include "profkit/import/wrong_kind.h"

#include "importer.h"

// The files that no importer reads.
static const struct {
  struct pk_str magic;
  const char *advice;
} others[] = {
    {PK_STR_INIT("\177ELF"),
     "this is an ELF file; it gives names to gprof-report as the first argument, to the "
     "xray-* tools through -m, and to the prof-* tools through --exe"},
    {PK_STR_INIT("SQLite format 3"),
     "this is an SQLite database; roc-csv reads those of the ROCm profilers"},
};

static const char *advise(struct pk_str head) {
  for (size_t i = 0; i < PK_COUNT(others); i++)
    if (pk_str_starts_with(head, others[i].magic))
      return others[i].advice;
  enum pk_confidence confidence;
  const struct pk_importer *importer =
      pk_find_importer(&(struct pk_probe){head, head.size}, &confidence);
  return confidence >= PK_LIKELY ? importer->advice : NULL;
}

int pk_tool_exit_status(struct pk_error *error) {
  if (error && error->unrecognized.size && !error->hint)
    error->hint = advise(pk_buffer_str(&error->unrecognized));
  return pk_exit_status(error);
}
