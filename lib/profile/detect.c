#include "profkit/profile/detect.h"

#include "profkit/gmon/profile.h"
#include "profkit/rocm/trace.h"
#include "profkit/sprof/read.h"
#include "profkit/xray/log.h"

static bool is_elf(struct pk_str head) { return pk_str_starts_with(head, PK_STR("\177ELF")); }

static bool is_instrumentation_profile(struct pk_str head) {
  return pk_str_starts_with(head, PK_STR("\x81rforpl\xff")) ||
         pk_str_starts_with(head, PK_STR("\xfflprofi\x81"));
}

// Those with a magic number come first.
static const struct {
  bool (*recognize)(struct pk_str head);
  const char *hint;
} kinds[] = {
    {is_elf, "this is an ELF file; it gives names to gprof-report as the first argument, to the "
             "xray-* tools through -m, and to the prof-* tools through --exe"},
    {pk_roc_is_database, "this is an SQLite database; roc-csv reads those of the ROCm profilers"},
    {is_instrumentation_profile, "this is an instrumentation profile; llvm-profdata reads it"},
    {pk_gmon_recognize,
     "this is gprof data; gprof-report reads it, after the program that wrote it"},
    {pk_roc_recognize, "this is ROCm profiler output; roc-csv reads it"},
    {pk_sprof_recognize, "this is a sample profile; sprof-merge reads it"},
    {pk_xray_recognize,
     "this is an XRay log; xray-convert reads it, as do xray-account and xray-stack"},

};

int pk_tool_exit_status(struct pk_error *error) {
  for (size_t i = 0; error && error->unrecognized.size && !error->hint && i < PK_COUNT(kinds); i++)
    if (kinds[i].recognize(pk_buffer_str(&error->unrecognized)))
      error->hint = kinds[i].hint;
  return pk_exit_status(error);
}
