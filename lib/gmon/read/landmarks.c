#include "landmarks.h"

// Systems differ in how many underscores they put before these names.
static void note_symbol(struct pk_gmon_landmarks *marks, const struct pk_symbol *symbol) {
  size_t underscores = 0;
  while (symbol->name[underscores] == '_')
    underscores++;
  const char *name = symbol->name + underscores;
  if (name[0] == 'Z') // Most symbols of a C++ program end here.
    return;
  if (strcmp(name, "executable_start") == 0)
    marks->image_start = symbol;
  else if (underscores == 1 && strcmp(name, "start") == 0)
    marks->entry = symbol;
  else if (strcmp(name, "eprol") == 0)
    marks->profiled_start = symbol;
  else if (strcmp(name, "stext") == 0)
    marks->text_start = symbol;
  else if (underscores < PK_COUNT(marks->text_ends) && strcmp(name, "etext") == 0)
    marks->text_ends[underscores] = symbol;
  else if (strcmp(name, "IO_stdin_used") == 0)
    marks->uses_glibc = true;
  else if (strcmp(name, "gmon_start__") == 0)
    marks->starts_profiler = true;
  else if (strcmp(name, "mcount") == 0 || strcmp(name, "gnu_mcount_nc") == 0)
    marks->has_mcount |= symbol->type != PK_SYMBOL_DATA;
}

struct pk_gmon_landmarks pk_gmon_find_landmarks(const struct pk_object *program) {
  struct pk_gmon_landmarks marks = {0};
  PK_FOR_EACH (symbol, program->symbols)
    note_symbol(&marks, symbol);
  marks.starts_profiler |= marks.profiled_start != NULL;
  marks.has_mcount |= marks.starts_profiler;
  return marks;
}
