#include "steps.h"

static bool is_profiler_routine(const char *name) {
  static const char *const routines[] = {"mcount",        "_mcount",           "__mcount",
                                         "_gprof_mcount", "__mcount_internal", "__mcleanup"};
  for (size_t i = 0; i < PK_COUNT(routines); i++)
    if (strcmp(name, routines[i]) == 0)
      return true;
  return false;
}

struct pk_error *pk_gmon_analyze(const struct pk_gmon *profile, const struct pk_object *object,
                                 struct pk_gmon_analysis *analysis) {
  struct pk_gmon_symbols *symbols = &analysis->symbols;
  analysis->profile = profile;
  PK_TRY(pk_gmon_symbols_read(object, symbols));
  PK_COVER(analysis->nodes, symbols->size - 1);
  for (size_t i = 0; i < symbols->size; i++)
    analysis->nodes.data[i].is_profiler = is_profiler_routine(symbols->data[i].name);
  pk_gmon_assign_arcs(analysis);
  pk_gmon_assign_samples(analysis);
  PK_COVER(analysis->nodes, symbols->size - 1);
  pk_callgraph_link(&analysis->graph, (uint32_t)symbols->size);
  pk_gmon_propagate(analysis);
  return NULL;
}

void pk_gmon_analysis_cleanup(struct pk_gmon_analysis *analysis) {
  pk_gmon_symbols_cleanup(&analysis->symbols);
  pk_callgraph_cleanup(&analysis->graph);
  free(analysis->nodes.data);
  free(analysis->cycle_components.data);
  free(analysis->shares);
}
