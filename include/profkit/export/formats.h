// The viewer formats. Each is one file in lib/export, which defines pk_NAME_export, and one row
// here.
#ifndef PROFKIT_EXPORT_FORMATS_H
#define PROFKIT_EXPORT_FORMATS_H

#include "profkit/export/timelines.h"
#include "profkit/model/costs.h"

#define PK_EXPORT_TABLE(ROW)                                                                       \
  ROW(perfetto)                                                                                    \
  ROW(chrome)                                                                                      \
  ROW(pprof)                                                                                       \
  ROW(folded)                                                                                      \
  ROW(speedscope)                                                                                  \
  ROW(callgrind)                                                                                   \
  ROW(dot)                                                                                         \
  ROW(svg)

// Has one of the two writers.
struct pk_export {
  const char *extensions[4]; // the last is null
  const struct pk_timeline_writer *timeline_writer;
  struct pk_error *(*write_costs)(const struct pk_costs *costs, struct pk_output *output);
  enum pk_output_kind kind;
  unsigned details;   // that it needs of the profile
  bool shows_stacks;  // of costs; else only functions and arcs
  bool shows_caveats; // to whoever views it; else a warning tells of estimates
};

#define PK_DECLARE_EXPORT(name) extern const struct pk_export pk_##name##_export;
#define PK_NUMBER_EXPORT(name) PK_EXPORT_##name,
PK_EXPORT_TABLE(PK_DECLARE_EXPORT)
enum { PK_EXPORT_TABLE(PK_NUMBER_EXPORT) PK_EXPORTS };

extern const struct pk_export *const pk_exports[PK_EXPORTS];
extern const char *const pk_export_names[PK_EXPORTS + 1]; // the last is null

// Copies those names, and the null.
void pk_list_exports(const char **names);

// By the extension; -1 if that is no format's.
int pk_export_for_path(const char *path);

// For a message: the formats that are timelines, or the others, as `a, b and c`.
void pk_put_export_names(struct pk_buffer *out, bool are_timelines);

#endif
