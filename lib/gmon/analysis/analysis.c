#include "steps.h"

struct pk_error *pk_gmon_analyze(const struct pk_gmon *profile, const struct pk_object *object,
                                 const struct pk_gmon_analysis_options *options,
                                 struct pk_gmon_analysis *analysis) {
  struct pk_gmon_symbols *symbols = &analysis->symbols;
  analysis->profile = profile;
  PK_TRY(pk_gmon_symbols_read(object, &options->symbols, symbols));
  PK_TRY(pk_gmon_select(symbols, &options->specs, &analysis->selection));
  pk_gmon_assign_arcs(analysis, options->adds_static_calls);
  pk_gmon_assign_samples(analysis);
  PK_GROW_TO(analysis->nodes, symbols->size - 1);
  return NULL;
}

void pk_gmon_analysis_cleanup(struct pk_gmon_analysis *analysis) {
  pk_gmon_symbols_cleanup(&analysis->symbols);
  pk_gmon_selection_cleanup(&analysis->selection);
  pk_callgraph_cleanup(&analysis->graph);
  free(analysis->nodes.data);
  pk_id_vector_cleanup(&analysis->cycle_components);
  free(analysis->shares);
  free(analysis->is_arc_dropped);
}
