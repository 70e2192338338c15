// Stacks are estimated as gprof divides time: each caller gets its share of the calls. Callers come
// before callees, and a function passes the paths that reach it on to those it calls. A cycle acts
// as one function, whose other members hang below the one that was entered.
#include "profkit/gmon/analysis/costs.h"

#include <math.h>

// Further paths to a function, and light ones, are added to its heaviest.
enum { PATH_LIMIT = 32, LIGHTEST_PATH = 20000 }; // the latter as a fraction of the whole

struct path {
  uint32_t parent, entry; // a node, and the symbol that it calls
  double weight;          // in calls
};

struct paths {
  PK_VECTOR(struct path) heavy;
  struct path light; // the heaviest of the rest
  double light_weight, weight;
};

struct estimate {
  const struct pk_gmon_analysis *analysis;
  struct pk_profile *profile;
  double scale;        // from samples to costs
  uint32_t *names;     // by symbol
  uint64_t *selves;    // by symbol
  struct paths *paths; // by unit
  uint32_t column, calls_column;
};

static uint64_t to_cost(double amount) {
  return amount < 1.8e19 ? (uint64_t)round(amount) : UINT64_MAX;
}

static uint64_t calls_of(const struct pk_gmon_node *node) {
  return pk_add_capped(node->calls, node->self_calls);
}

static bool is_used(const struct estimate *estimate, uint32_t symbol) {
  return estimate->names[symbol] != PK_NO_ID;
}

static void add_functions(struct estimate *estimate) {
  const struct pk_gmon_analysis *analysis = estimate->analysis;
  double time = 0;
  for (uint32_t symbol = 0; symbol < analysis->symbols.size; symbol++) {
    const struct pk_gmon_node *node = &analysis->nodes.data[symbol];
    estimate->names[symbol] = PK_NO_ID;
    if (node->time <= 0 && !calls_of(node) && !pk_id_list(&analysis->graph.outgoing, symbol).size &&
        !pk_id_list(&analysis->graph.incoming, symbol).size)
      continue;
    const char *name =
        pk_object_source_name(analysis->symbols.object, analysis->symbols.data[symbol].name);
    uint32_t function = pk_functions_add(estimate->profile->functions,
                                         &(struct pk_function_key){.symbol = pk_str_of(name)});
    estimate->names[symbol] = pk_profile_add_entry(estimate->profile, function);
    // Rounding the running sum keeps the total exact.
    uint64_t before = to_cost(time * estimate->scale);
    time += node->time;
    estimate->selves[symbol] = to_cost(time * estimate->scale) - before;
  }
}

static void add_path(struct estimate *estimate, struct path path) {
  const struct pk_gmon_analysis *analysis = estimate->analysis;
  uint32_t unit = pk_gmon_unit(analysis, path.entry);
  const struct pk_gmon_node *node = &analysis->nodes.data[unit];
  struct paths *paths = &estimate->paths[unit];
  paths->weight += path.weight;
  if ((node->time + node->child_time) * path.weight * (double)LIGHTEST_PATH >
      analysis->total_time * (double)node->calls) {
    PK_PUSH(paths->heavy, path);
    if (paths->heavy.size <= PATH_LIMIT)
      return;
    struct path *lightest = paths->heavy.data;
    PK_FOR_EACH (other, paths->heavy)
      lightest = other->weight < lightest->weight ? other : lightest;
    path = *lightest;
    *lightest = paths->heavy.data[--paths->heavy.size];
  }
  paths->light = path.weight > paths->light.weight ? path : paths->light;
  paths->light_weight += path.weight;
}

// The part of `whole` between two fractions of it. Adjoining parts add up exactly.
static uint64_t part_of(uint64_t whole, double from, double to) {
  return (to >= 1 ? whole : PK_MIN(whole, to_cost((double)whole * to))) -
         PK_MIN(whole, to_cost((double)whole * from));
}

static void place_member(struct estimate *estimate, uint32_t symbol, uint32_t node, double from,
                         double to) {
  const struct pk_gmon_analysis *analysis = estimate->analysis;
  pk_profile_add(estimate->profile, node, estimate->column,
                 part_of(estimate->selves[symbol], from, to));
  if (estimate->calls_column != PK_NO_ID)
    pk_profile_add(estimate->profile, node, estimate->calls_column,
                   part_of(calls_of(&analysis->nodes.data[symbol]), from, to));
  struct pk_ids arcs = pk_id_list(&analysis->graph.outgoing, symbol);
  PK_FOR_EACH (id, arcs) {
    const struct pk_arc *arc = &analysis->graph.arcs.data[*id];
    if (arc->count && pk_gmon_unit(analysis, arc->callee) != pk_gmon_unit(analysis, symbol))
      add_path(estimate, (struct path){node, arc->callee, (double)arc->count * (to - from)});
  }
}

static void place_unit(struct estimate *estimate, struct pk_ids members) {
  struct paths *paths = &estimate->paths[pk_gmon_unit(estimate->analysis, members.data[0])];
  if (paths->weight <= 0)
    *paths = (struct paths){paths->heavy, {PK_NO_ID, members.data[0]}, 1, 1};
  if (!paths->heavy.size)
    PK_PUSH(paths->heavy, (struct path){paths->light.parent, paths->light.entry});
  struct path *heaviest = paths->heavy.data;
  PK_FOR_EACH (path, paths->heavy)
    heaviest = path->weight > heaviest->weight ? path : heaviest;
  heaviest->weight += paths->light_weight;

  double from = 0;
  PK_FOR_EACH (path, paths->heavy) {
    double to = path == &PK_LAST(paths->heavy) ? 1 : PK_MIN(1, from + path->weight / paths->weight);
    uint32_t entry =
        pk_profile_child(estimate->profile, path->parent, estimate->names[path->entry]);
    PK_FOR_EACH (member, members) {
      uint32_t node = *member == path->entry
                          ? entry
                          : pk_profile_child(estimate->profile, entry, estimate->names[*member]);
      place_member(estimate, *member, node, from, to);
    }
    from = to;
  }
  free(paths->heavy.data);
}

struct pk_error *pk_gmon_add_to_profile(const struct pk_gmon_analysis *analysis,
                                        struct pk_profile *profile) {
  const struct pk_gmon_clock *clock = &analysis->clock;
  bool is_time = clock->unit.abbreviation == 's', has_arcs = analysis->profile->arcs.size;
  profile->provenance.estimates |= has_arcs ? PK_ESTIMATED_STACKS | PK_ESTIMATED_TOTALS : 0;
  PK_AUTO_FREE uint32_t *names = PK_NEW(uint32_t, analysis->symbols.size);
  PK_AUTO_FREE uint64_t *selves = PK_NEW(uint64_t, analysis->symbols.size);
  PK_AUTO_FREE struct paths *paths = PK_NEW(struct paths, analysis->nodes.size);
  struct estimate estimate = {analysis, profile, is_time ? 1e9 / clock->rate : 1,
                              names,    selves,  paths};
  estimate.calls_column = has_arcs ? pk_profile_add_calls_column(profile) : PK_NO_ID;
  struct pk_column_key time = {PK_STR("time"), PK_UNIT_NANOSECONDS, "CPU", .is_default = true};
  struct pk_column_key samples = {PK_STR("samples"), .is_default = true};
  PK_TRY(pk_profile_add_column(profile, is_time ? time : samples, &estimate.column));
  add_functions(&estimate);
  for (uint32_t component = analysis->graph.component_count; component--;) {
    struct pk_ids members = pk_id_list(&analysis->graph.components, component);
    if (is_used(&estimate, members.data[0]))
      place_unit(&estimate, members);
  }
  return NULL;
}
