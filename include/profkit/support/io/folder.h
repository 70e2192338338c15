// The files that a folder on the command line stands for.
#ifndef PROFKIT_SUPPORT_IO_FOLDER_H
#define PROFKIT_SUPPORT_IO_FOLDER_H

#include "profkit/support/base/error.h"

// Only the first two are meant to be read. The others are reported, so that a caller can name a
// backup that it leaves out, or refuse an output that would replace a recording.
enum pk_found {
  PK_FOUND_NAMED,  // the path itself, which is no folder
  PK_FOUND_INSIDE, // a regular file below the folder
  PK_FOUND_BACKUP, // NAME~, #NAME#, NAME.bak, NAME.orig, NAME.old, NAME.save or NAME.~1~
  PK_FOUND_OUTPUT, // the file that this run writes
};

typedef struct pk_error *pk_folder_visitor(void *context, const char *path, enum pk_found found);

// Visits `path`, or if that is a folder each regular file below it in the order of their names, up
// to the first error. Hidden files and folders are passed over. `output` is the path that the run
// writes, "-" for standard output, or null.
struct pk_error *pk_folder_walk(const char *path, const char *output, pk_folder_visitor *visit,
                                void *context);

// What TMPDIR names, or /tmp.
const char *pk_temporary_folder(void);

// Removes the folder and all in it, as far as that is possible. Symbolic links are not followed.
void pk_folder_remove(const char *path);

#endif
