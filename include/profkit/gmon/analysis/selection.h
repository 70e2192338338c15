// gprof's symspecs, which pick symbols by `name`, `file`, `line`, `file:name` or `file:line`, and
// arcs by `FROM/TO`. Including beats excluding.
#ifndef PROFKIT_GMON_ANALYSIS_SELECTION_H
#define PROFKIT_GMON_ANALYSIS_SELECTION_H

#include "profkit/gmon/read/symbols.h"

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

struct pk_gmon_specs {
  struct pk_gmon_spec *data;
  size_t size, capacity;
};

// Sets of lists, a bit each.
struct pk_gmon_marks {
  uint8_t included, excluded;
};

struct pk_gmon_arc_rule {
  bool *callers, *callees; // by symbol
  bool excludes;
};

// All zeros is empty.
struct pk_gmon_selection {
  size_t symbol_count; // later rows are in no list
  struct pk_gmon_marks *marks;
  unsigned restricted; // the lists that include anything
  PK_VECTOR(struct pk_gmon_arc_rule) arc_rules;
};

// Also excludes the profiler's own routines. A spec that matches nothing is an error if it
// includes, and a warning if it excludes.
struct pk_error *pk_gmon_select(struct pk_gmon_symbols *symbols, const struct pk_gmon_specs *specs,
                                struct pk_gmon_selection *selection);
void pk_gmon_selection_cleanup(struct pk_gmon_selection *selection);

static inline struct pk_gmon_marks pk_gmon_marks(const struct pk_gmon_selection *selection,
                                                 size_t symbol) {
  return symbol < selection->symbol_count ? selection->marks[symbol] : (struct pk_gmon_marks){0};
}

// Whether the symbol is in on its own account.
static inline bool pk_gmon_is_selected(const struct pk_gmon_selection *selection,
                                       enum pk_gmon_list list, size_t symbol) {
  struct pk_gmon_marks marks = pk_gmon_marks(selection, symbol);
  return (marks.included | ~(selection->restricted | marks.excluded)) >> list & 1;
}

// Whether it is out even if a caller is in.
static inline bool pk_gmon_is_rejected(const struct pk_gmon_selection *selection,
                                       enum pk_gmon_list list, size_t symbol) {
  struct pk_gmon_marks marks = pk_gmon_marks(selection, symbol);
  return (marks.excluded & ~marks.included) >> list & 1;
}

bool pk_gmon_is_arc_selected(const struct pk_gmon_selection *selection, size_t caller,
                             size_t callee);

#endif
