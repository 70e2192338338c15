// An importer takes one kind of input into the shared models. It is one file in this folder, which
// defines pk_NAME_importer, and one row of the table here. Nothing else in the tree names it.
#ifndef PROFKIT_LIB_IMPORT_IMPORTER_H
#define PROFKIT_LIB_IMPORT_IMPORTER_H

#include "profkit/import/options.h"
#include "profkit/model/timeline.h"
#include "profkit/support/io/input.h"

// Of two that are equally sure of an input, the earlier one gets it.
#define PK_IMPORTER_TABLE(ROW)                                                                     \
  ROW(chrome)                                                                                      \
  ROW(callgrind)                                                                                   \
  ROW(gmon)                                                                                        \
  ROW(iprof)                                                                                       \
  ROW(perf)                                                                                        \
  ROW(perf_script)                                                                                 \
  ROW(pprof)                                                                                       \
  ROW(folded)                                                                                      \
  ROW(rocm)                                                                                        \
  ROW(rocm_stats)                                                                                  \
  ROW(sprof)                                                                                       \
  ROW(xray)

enum pk_confidence {
  PK_NOT_MINE,
  PK_MAYBE,  // nothing speaks against it
  PK_LIKELY, // it has the shape of the format
  PK_SURE,   // it has a magic number or the like
};

struct pk_probe {
  struct pk_str head; // up to 64 kB; UTF-8 if the file has a byte-order mark
  uint64_t size;
  bool has_executable;          // the user has named one
  const struct pk_input *input; // for a look beyond the head; may be null
};

// Flags and views that need one of these are refused for an importer that does not give it.
enum pk_import_ability {
  PK_GIVES_THREADS = 1,
  PK_GIVES_TIMES = 2,
};

struct pk_import;

struct pk_importer {
  const char *name;        // for --input-format
  const char *description; // completes `this is ...`
  const char *advice;      // for a tool that is given such a file, and does not read it
  enum pk_confidence (*probe)(const struct pk_probe *probe);
  enum pk_confidence (*probe_folder)(const char *path); // null unless it takes a whole folder
  // Null unless one input can be a folder. Other folders are searched for its inputs as usual.
  bool (*is_one_input)(const char *folder);
  // May be null. Once the paths are known, it may hand them to another importer that takes folders.
  struct pk_error *(*settle)(struct pk_import *import);
  unsigned gives;

  // Its own flags, whose destinations lie in a zeroed struct of this size. Importers may share one.
  size_t settings_size;
  void (*list_options)(void *settings, struct pk_option_vector *options);

  // Without the first, the timeline is added up. The second is null if there is no timeline; it
  // leaves the period to a sink.
  struct pk_error *(*read)(struct pk_import *import, struct pk_profile *profile);
  struct pk_error *(*emit)(struct pk_import *import, struct pk_timeline *timeline);
};

#define PK_DECLARE_IMPORTER(name) extern const struct pk_importer pk_##name##_importer;
#define PK_NUMBER_IMPORTER(name) PK_IMPORTER_##name,
PK_IMPORTER_TABLE(PK_DECLARE_IMPORTER)
enum { PK_IMPORTER_TABLE(PK_NUMBER_IMPORTER) PK_IMPORTERS };

extern const struct pk_importer *const pk_importers[PK_IMPORTERS];

// The one that is surest, or null.
const struct pk_importer *pk_find_importer(const struct pk_probe *probe,
                                           enum pk_confidence *confidence);

#define PK_EXE_OPTION(destination)                                                                 \
  {"exe", 0, "FILE", "the program, for its names and lines; or XRay's map in YAML", destination}
#define PK_FORCE_OPTION(destination)                                                               \
  {"force", 0, NULL, "go on even if the input does not fit the program", .on = &(destination)}

// One reading of some paths.
struct pk_import {
  struct pk_arguments paths; // folders stand in it only if the importer takes them whole
  const struct pk_import_options *options;
  const struct pk_importer *importer;
  void *settings; // the importer's own
  struct pk_period period;
  struct pk_thread_filter threads;

  struct pk_input *first; // opened to find the importer, until that takes it
  bool has_executable;
  bool shares_executable; // --exe is also for other profiles, so this one need not use it
  // Why --skip-steps or --step does not apply to this input, or null. A profile that was saved from
  // a GPU trace may still be compared with one.
  struct pk_error *step_refusal;
  struct pk_option_vector setting_options;
  struct pk_arena path_texts;
};

// Checks the options, and finds the importer. `executable` may be null; else it replaces --exe.
struct pk_error *pk_import_start(struct pk_import *import, struct pk_arguments paths,
                                 const struct pk_import_options *options, const char *executable);
// The part of that which sets the importer and the paths.
struct pk_error *pk_import_find_paths(struct pk_import *import, struct pk_arguments paths);
// Fails if --thread has matched nothing.
struct pk_error *pk_import_finish(const struct pk_import *import);
void pk_import_cleanup(struct pk_import *import);

// Opens one of the paths. It fails if that is of another kind than the first.
struct pk_error *pk_import_open(struct pk_import *import, size_t index, struct pk_input **input);

// Opens each path in turn for `read`, and reports what --recover has left out of it.
typedef struct pk_error *pk_input_reader(struct pk_import *import, struct pk_input *input,
                                         struct pk_profile *profile);
struct pk_error *pk_import_each(struct pk_import *import, pk_input_reader *read,
                                struct pk_profile *profile);

#endif
