#include "explanation.h"

#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/base/sort.h"

#include <math.h>

enum { LONGEST_PATH = 8, MOST_RISES = 3 };

static double weigh_arc(const struct pk_verdict *verdict, const struct pk_arc_change *arc) {
  struct pk_arc_average old = isnan(verdict->baseline) ? (struct pk_arc_average){0} : arc->old;
  if (verdict->metric == PK_METRIC_CALLS && arc->callee == verdict->function)
    return arc->new.calls - old.calls;
  return arc->has_total ? arc->new.outermost - old.outermost : 0;
}

static bool is_among(const uint32_t *path, size_t length, uint32_t function) {
  for (size_t i = 0; i < length; i++)
    if (path[i] == function)
      return true;
  return false;
}

// PK_NO_ID if the path, which runs from the function outward, ends here. In a sample profile every
// function is a root, and its callers are known only by their calls.
static uint32_t find_caller(const struct pk_verdict *verdict, const struct pk_arc_changes *arcs,
                            const uint32_t *path, size_t length) {
  const struct pk_arc_change *best = NULL;
  struct pk_callers callers = pk_callers_of(arcs, path[length - 1]);
  double gone = 0, most = 0;
  PK_FOR_EACH (arc, callers)
    gone += arc->new.is_present ? 0 : weigh_arc(verdict, arc);
  PK_FOR_EACH (arc, callers) {
    if (!arc->new.is_present || arc->caller == PK_NO_ID || is_among(path, length, arc->caller))
      continue;
    // A new caller may be one that is gone, under another name.
    double rise = weigh_arc(verdict, arc) + (arc->old.is_present ? 0 : gone);
    int order = best ? PK_COMPARE(rise, most) : 1;
    if (order > 0 || (!order && arc->new.calls > best->new.calls)) {
      best = arc;
      most = rise;
    }
  }
  return best ? best->caller : PK_NO_ID;
}

// A walk along arcs could join parts of two stacks, so it serves only inputs that record arcs.
static void find_path(const struct pk_verdict *verdict, struct pk_explainer *explainer,
                      struct pk_id_vector *path) {
  const struct pk_costs *input = explainer->new->data;
  if (!(pk_costs_estimates(input) & PK_ESTIMATED_STACKS) && !input->profile->arcs.size) {
    pk_stack_changes_fill(&explainer->stacks, explainer->old, explainer->new);
    pk_find_rising_stack(&explainer->stacks, verdict, LONGEST_PATH + 1, path);
    return;
  }
  PK_PUSH(*path, verdict->function);
  pk_arc_changes_fill(explainer->arcs, explainer->old, explainer->new);
  for (uint32_t caller;
       path->size <= LONGEST_PATH &&
       (caller = find_caller(verdict, explainer->arcs, path->data, path->size)) != PK_NO_ID;)
    PK_PUSH(*path, caller);
}

static void put_function(struct pk_buffer *out, const struct pk_functions *functions, uint32_t id,
                         size_t name_width) {
  PK_AUTO(pk_buffer) name = {0};
  pk_put_fitted_name(&name, pk_function_label(functions, id), name_width);
  pk_put_printable(out, pk_buffer_str(&name), "");
}

// What lies above `main` explains nothing.
static void put_callers(struct pk_buffer *out, const struct pk_verdict *verdict,
                        struct pk_explainer *explainer, size_t name_width) {
  const struct pk_functions *functions = explainer->new->data->profile->functions;
  PK_AUTO(pk_id_vector) path = {0};
  find_path(verdict, explainer, &path);
  size_t length = 1;
  while (length < path.size &&
         !pk_str_equal(pk_function_name(functions, path.data[length - 1]), PK_STR("main")))
    length++;
  if (length > LONGEST_PATH)
    pk_put(out, "... > ");
  for (size_t i = PK_MIN(length, LONGEST_PATH); length > 1 && i--;) {
    put_function(out, functions, path.data[i], name_width);
    pk_put(out, i ? " > " : "");
  }
}

static uint64_t rise_key(uint32_t function, const void *rises) {
  return pk_descending_key(((const double *)rises)[function]);
}

static void put_rises(struct pk_buffer *out, const struct pk_verdict *verdict,
                      const struct pk_explainer *explainer, size_t name_width) {
  const struct pk_side *old = explainer->old, *new = explainer->new;
  const struct pk_functions *functions = new->data->profile->functions;
  int metric = verdict->metric == PK_METRIC_CALLS ? PK_METRIC_CALLS : PK_METRIC_SELF;
  PK_AUTO_FREE double *rises = PK_NEW(double, functions->size);
  PK_AUTO(pk_id_vector) risen = {0};
  PK_FOR_EACH (row, *explainer->verdicts)
    if (row->function != PK_NO_ID && row->metric == metric)
      rises[row->function] -= row->moved;
  for (uint32_t id = 0; id < functions->size; id++) {
    rises[id] += pk_side_mean(new, metric, id) - pk_side_mean(old, metric, id);
    if (rises[id] > 0 && rises[id] >= (verdict->value - verdict->baseline) / 100)
      PK_PUSH(risen, id);
  }
  pk_sort_ids_by_key(risen.data, risen.size, rise_key, rises);
  for (size_t i = 0; i < PK_MIN(risen.size, MOST_RISES); i++) {
    pk_put(out, i ? ", " : "");
    put_function(out, functions, risen.data[i], name_width);
    pk_put(out, " (+");
    pk_put_amount(out, verdict->unit, rises[risen.data[i]]);
    pk_put_char(out, ')');
  }
}

void pk_put_explanation(struct pk_buffer *out, const struct pk_verdict *verdict,
                        struct pk_explainer *explainer, size_t name_width) {
  if (verdict->function != PK_NO_ID)
    put_callers(out, verdict, explainer, name_width);
  else if (verdict->value > verdict->limit)
    put_rises(out, verdict, explainer, name_width);
}
