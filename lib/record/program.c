#include "program.h"

void pk_program_cleanup(struct pk_program *program) {
  pk_object_close(program->object);
  pk_input_close(program->input);
}

struct pk_program pk_program_open(const char *path) {
  struct pk_program program = {0};
  struct pk_error *error = pk_input_open(path, false, &program.input);
  if (!error)
    error = pk_object_open(program.input, &program.object);
  if (!error)
    return program;
  pk_error_free(error);
  pk_program_cleanup(&program);
  return (struct pk_program){0};
}

bool pk_program_has_section(const struct pk_program *program, const char *name) {
  return program->object && pk_object_find_section(program->object, name);
}

bool pk_program_has_symbol(const struct pk_program *program, const char *name) {
  if (!program->object)
    return false;
  PK_FOR_EACH (symbol, program->object->symbols)
    if (strcmp(symbol->name, name) == 0)
      return true;
  // The linker may store a name as the end of a longer one.
  const struct pk_section *imports = pk_object_find_section(program->object, ".dynstr");
  return imports && pk_str_contains(imports->bytes, (struct pk_str){name, strlen(name) + 1});
}
