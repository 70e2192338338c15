// A program or library on disk, opened to see how it was built.
#ifndef PROFKIT_LIB_RECORD_PROGRAM_H
#define PROFKIT_LIB_RECORD_PROGRAM_H

#include "profkit/object/object.h"

// All zeros for what is no object file, such as a script.
struct pk_program {
  struct pk_input *input;
  struct pk_object *object;
};

struct pk_program pk_program_open(const char *path);
void pk_program_cleanup(struct pk_program *program);

bool pk_program_has_section(const struct pk_program *program, const char *name);
// Whether it defines the symbol, or takes it from a library.
bool pk_program_has_symbol(const struct pk_program *program, const char *name);

#endif
