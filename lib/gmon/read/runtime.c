#include "runtime.h"

// Systems differ in how many underscores they put before these names.
static void note_symbol(struct pk_gmon_runtime *runtime, const struct pk_symbol *symbol) {
  size_t underscores = 0;
  while (symbol->name[underscores] == '_')
    underscores++;
  const char *name = symbol->name + underscores;
  if (name[0] == 'Z') // Most symbols of a C++ program end here.
    return;
  if (strcmp(name, "executable_start") == 0)
    runtime->image_start = symbol;
  else if (underscores == 1 && strcmp(name, "start") == 0)
    runtime->entry = symbol;
  else if (strcmp(name, "eprol") == 0)
    runtime->profiled_start = symbol;
  else if (strcmp(name, "stext") == 0)
    runtime->text_start = symbol;
  else if (underscores < PK_COUNT(runtime->text_ends) && strcmp(name, "etext") == 0)
    runtime->text_ends[underscores] = symbol;
  else if (strcmp(name, "IO_stdin_used") == 0)
    runtime->uses_glibc = true;
  else if (strcmp(name, "gmon_start__") == 0)
    runtime->starts_profiler = true;
  else if (strcmp(name, "mcount") == 0 || strcmp(name, "gnu_mcount_nc") == 0)
    runtime->has_mcount |= symbol->type != PK_SYMBOL_DATA;
}

struct pk_gmon_runtime pk_gmon_find_runtime(const struct pk_object *program) {
  struct pk_gmon_runtime runtime = {0};
  PK_FOR_EACH (symbol, program->symbols)
    note_symbol(&runtime, symbol);
  runtime.starts_profiler |= runtime.profiled_start != NULL;
  runtime.has_mcount |= runtime.starts_profiler;
  return runtime;
}

bool pk_gmon_is_from_glibc(const struct pk_gmon_histogram *histogram, unsigned word_size) {
  uint64_t range = histogram->high - histogram->low;
  return histogram->low % 4 == 0 && range % 4 == 0 &&
         2 * (uint64_t)histogram->bin_count == (range / 2 + word_size - 1) / word_size * word_size;
}
