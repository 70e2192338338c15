// gprof's symspecs, which pick symbols by `name`, `file`, `line`, `file:name` or `file:line`, and
// arcs by `FROM/TO`. Each report has its own list, in which including beats excluding.
// Memory: two bytes per symbol, and two more for each spec of arcs.
#ifndef PROFKIT_GMON_ANALYSIS_SELECTION_H
#define PROFKIT_GMON_ANALYSIS_SELECTION_H

#include "profkit/gmon/read/symbols.h"
#include "profkit/support/base/vectors.h"

enum pk_gmon_list {
  PK_GMON_FLAT,
  PK_GMON_GRAPH,
  PK_GMON_SOURCE,
  PK_GMON_COUNTS,
  PK_GMON_TIME,
  PK_GMON_ARCS,
};

struct pk_gmon_spec {
  const char *text;
  enum pk_gmon_list list;
  bool excludes;
};

PK_DEFINE_VECTOR(pk_gmon_spec_vector, struct pk_gmon_spec)

// The lists that include a symbol and those that exclude it, with a bit for each list.
struct pk_gmon_marks {
  uint8_t included, excluded;
};

struct pk_gmon_arc_rule {
  bool *callers, *callees; // by symbol
  bool excludes;
};

// All zeros is empty.
struct pk_gmon_selection {
  size_t symbol_count; // that the specs were matched against; no arc rule holds a later row
  PK_VECTOR(struct pk_gmon_marks) marks; // by symbol; rows past its end are in no list
  unsigned restricted;                   // the lists that include anything
  PK_VECTOR(struct pk_gmon_arc_rule) arc_rules;
};

// Also excludes the profiler's own routines. A spec that matches nothing is an error if it
// includes, and a warning if it excludes.
struct pk_error *pk_gmon_select(struct pk_gmon_symbols *symbols,
                                const struct pk_gmon_spec_vector *specs,
                                struct pk_gmon_selection *selection);
// The row stands for the symbols from `first` to `last`. A list includes it if it includes any of
// them, and excludes it if it excludes them all.
void pk_gmon_select_joint_row(struct pk_gmon_selection *selection,
                              const struct pk_gmon_symbols *symbols, uint32_t row, size_t first,
                              size_t last);
void pk_gmon_selection_cleanup(struct pk_gmon_selection *selection);

static inline struct pk_gmon_marks pk_gmon_marks(const struct pk_gmon_selection *selection,
                                                 size_t symbol) {
  return symbol < selection->marks.size ? selection->marks.data[symbol] : (struct pk_gmon_marks){0};
}

// Whether the list selects the symbol, whatever its callers are.
static inline bool pk_gmon_is_selected(const struct pk_gmon_selection *selection,
                                       enum pk_gmon_list list, size_t symbol) {
  struct pk_gmon_marks marks = pk_gmon_marks(selection, symbol);
  return (marks.included | ~(selection->restricted | marks.excluded)) >> list & 1;
}

// Whether the list leaves the symbol out even if it selects a caller.
static inline bool pk_gmon_is_rejected(const struct pk_gmon_selection *selection,
                                       enum pk_gmon_list list, size_t symbol) {
  struct pk_gmon_marks marks = pk_gmon_marks(selection, symbol);
  return (marks.excluded & ~marks.included) >> list & 1;
}

bool pk_gmon_is_arc_selected(const struct pk_gmon_selection *selection, size_t caller,
                             size_t callee);

#endif
