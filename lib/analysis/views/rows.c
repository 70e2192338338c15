// Rows and their order.
#include "rows.h"

struct pk_row pk_cost_row(const struct pk_costs *costs, uint32_t function, struct pk_cost cost) {
  struct pk_row row = {.function = function,
                       .caller = PK_NO_ID,
                       .file = costs->profile->functions->data[function].file,
                       .cost = cost,
                       .unknown = costs->has_calls ? 0 : PK_CALLS_FIGURE};
  for (int metric = PK_METRIC_SELF; pk_costs_estimates(costs) && metric <= PK_METRIC_CALLS;
       metric++)
    if (pk_metric_is_estimate(metric, costs, cost))
      row.estimated |= (uint8_t)(1 << metric);
  return row;
}

struct pk_row pk_function_row(const struct pk_costs *costs, uint32_t function) {
  return pk_cost_row(costs, function, pk_costs_function(costs, function).cost);
}

static int compare_texts(const struct pk_costs *costs, uint32_t a, uint32_t b) {
  return a == b ? 0 : pk_strpool_compare(a, b, costs->profile->functions->texts);
}

static int compare_functions(const struct pk_costs *costs, uint32_t a, uint32_t b) {
  if (a == b || a == PK_NO_ID || b == PK_NO_ID)
    return PK_COMPARE(a, b);
  int order = pk_functions_compare(a, b, costs->profile->functions);
  return order ? order : PK_COMPARE(a, b);
}

static int compare_by(const struct pk_costs *costs, enum pk_sort_key key, const struct pk_row *a,
                      const struct pk_row *b) {
  switch (key) {
  case PK_SORT_SELF:
    return PK_COMPARE(b->cost.self, a->cost.self);
  case PK_SORT_TOTAL:
  case PK_SORT_DURATION:
    return PK_COMPARE(b->cost.total, a->cost.total);
  case PK_SORT_CALLS:
    return PK_COMPARE(b->cost.calls, a->cost.calls);
  case PK_SORT_NAME:
    if (a->function != PK_NO_ID)
      return compare_functions(costs, a->function, b->function);
    return compare_texts(costs, pk_profile_labels(costs->profile, a->root_set).thread_name,
                         pk_profile_labels(costs->profile, b->root_set).thread_name);
  case PK_SORT_FILE:
    return a->file != b->file ? compare_texts(costs, a->file, b->file)
                              : PK_COMPARE(a->line, b->line);
  case PK_SORT_THREAD:
    return PK_COMPARE(a->thread, b->thread);
  case PK_SORT_START:
    return PK_COMPARE(a->start, b->start);
  }
  return 0;
}

int pk_compare_rows(const struct pk_costs *costs, enum pk_sort_key key, const struct pk_row *a,
                    const struct pk_row *b) {
  static const enum pk_sort_key tie_breaks[] = {PK_SORT_SELF,   PK_SORT_TOTAL, PK_SORT_START,
                                                PK_SORT_THREAD, PK_SORT_NAME,  PK_SORT_FILE};
  int order = compare_by(costs, key, a, b);
  for (size_t i = 0; !order && i < PK_COUNT(tie_breaks); i++)
    order = compare_by(costs, tie_breaks[i], a, b);
  return order;
}

// The callers of a function stay together, and go by the total that they cause.
static int compare_arcs(const struct pk_report *report, const struct pk_row *a,
                        const struct pk_row *b) {
  const struct pk_costs *costs = report->costs;
  if (a->function != b->function) {
    struct pk_row left = pk_function_row(costs, a->function);
    struct pk_row right = pk_function_row(costs, b->function);
    return pk_compare_rows(costs, report->sort, &left, &right);
  }
  int order = report->options->sort < 0 ? 0 : compare_by(costs, report->sort, a, b);
  order = order ? order : compare_by(costs, PK_SORT_TOTAL, a, b);
  order = order || costs->has_calls ? order : compare_by(costs, PK_SORT_CALLS, a, b);
  return order ? order : compare_functions(costs, a->caller, b->caller);
}

static int compare_in_report(const struct pk_report *report, const struct pk_row *a,
                             const struct pk_row *b) {
  return report->options->view == PK_VIEW_CALLERS
             ? compare_arcs(report, a, b)
             : pk_compare_rows(report->costs, report->sort, a, b);
}

static int compare_places(uint32_t a, uint32_t b, const void *context) {
  const struct pk_report *report = context;
  return compare_in_report(report, &report->rows.data[a], &report->rows.data[b]);
}

static uint64_t figure_of_row(const struct pk_report *report, const struct pk_row *row) {
  bool is_arc = report->options->view == PK_VIEW_CALLERS;
  return pk_leading_figure(report, is_arc ? &report->costs->functions.data[row->function].cost
                                          : &row->cost);
}

// Only rows that agree in the leading figure are compared.
static uint32_t *order_rows(const struct pk_report *report) {
  size_t count = report->rows.size;
  PK_AUTO_FREE struct pk_keyed *keyed = pk_realloc(NULL, count, sizeof *keyed);
  for (size_t i = 0; i < count; i++)
    keyed[i] = (struct pk_keyed){~figure_of_row(report, &report->rows.data[i]), i};
  pk_sort_keyed(keyed, count);
  uint32_t *order = PK_NEW(uint32_t, count);
  for (size_t first = 0, end = 0; first < count; first = end) {
    for (; end < count && keyed[end].key == keyed[first].key; end++) {
      order[end] = (uint32_t)keyed[end].value;
      pk_prefetch(&report->rows.data[order[end]].cost);
    }
    pk_sort_ids(order + first, end - first, compare_places, report);
  }
  return order;
}

void pk_report_sort(struct pk_report *report) {
  PK_AUTO_FREE uint32_t *order = order_rows(report);
  PK_AUTO(pk_rows) unsorted = report->rows;
  size_t count = PK_MIN(unsorted.size, report->limit);
  report->rows = (struct pk_rows){0};
  PK_RESERVE(report->rows, count);
  for (size_t i = 0; i < count; i++)
    PK_PUSH(report->rows, unsorted.data[order[i]]);
  report->is_cut |= count < unsorted.size;
  if (report->is_cut)
    report->least = figure_of_row(report, &PK_LAST(report->rows));
}

void pk_report_offer(struct pk_report *report, struct pk_row row) {
  if (report->is_cut && compare_in_report(report, &row, &report->rows.data[report->limit - 1]) >= 0)
    return;
  PK_PUSH(report->rows, row);
  if (report->rows.size / 2 > report->limit)
    pk_report_sort(report);
}
