// The call graph: an entry for each function or cycle, with its callers above and its callees
// below.
#include "reports.h"

#include <math.h>

// The BSD style has a wider column for children.
static size_t extra_width(const struct pk_gmon_report *report) {
  return report->options->traditional ? 4 : 0;
}

static void put_times(struct pk_buffer *out, const struct pk_gmon_report *report, double time,
                      double child_time) {
  pk_put_char(out, ' ');
  pk_put_fixed(out, time / report->rate, 7, 2);
  pk_put_char(out, ' ');
  pk_put_fixed(out, child_time / report->rate, 7 + (int)extra_width(report), 2);
}

static void put_calls(struct pk_buffer *out, const struct pk_gmon_node *node) {
  pk_put_char(out, ' ');
  pk_put_u64_padded(out, node->calls, 7);
  if (node->self_calls) {
    pk_put_char(out, '+');
    pk_put_u64_padded(out, node->self_calls, -7);
  } else {
    pk_put_repeated(out, ' ', 8);
  }
}

enum arc_class { SELF_ARC, ARC_IN_CYCLE, ARC_WITH_TIME };

// A line about a caller or callee.
struct arc_line {
  struct pk_gmon_share share;
  uint64_t count, all_calls;
  const struct pk_gmon_reference *other;
  enum arc_class class;
};

// Callers are sorted by class, time and count, all ascending, and callees in the opposite order.
// Only ARC_WITH_TIME has time, so class and time fit in one key.
static struct pk_keyed *order_lines(const struct arc_line *lines, size_t count, bool are_callers) {
  struct pk_keyed *order = pk_realloc(NULL, count, sizeof *order);
  const uint64_t reversal = are_callers ? UINT64_MAX : 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t by_time = pk_descending_key(lines[i].share.time + lines[i].share.child_time);
    order[i] = (struct pk_keyed){(by_time - lines[i].class) ^ reversal, i};
  }
  pk_sort_keyed(order, count);
  for (size_t first = 0, end = 0; first < count; first = end) {
    for (uint64_t key = order[first].key; end < count && order[end].key == key; end++)
      order[end].key = ~lines[order[end].value].count ^ reversal;
    if (end - first > 1)
      pk_sort_keyed(order + first, end - first);
  }
  return order;
}

static void put_arc_line(struct pk_buffer *out, const struct pk_gmon_report *report,
                         const struct arc_line *line) {
  if (line->class == ARC_WITH_TIME) {
    pk_put_repeated(out, ' ', 12);
    put_times(out, report, line->share.time, line->share.child_time);
    pk_put_char(out, ' ');
    pk_put_u64_padded(out, line->count, 7);
    pk_put_char(out, '/');
    pk_put_u64_padded(out, line->all_calls, -7);
    pk_put_repeated(out, ' ', 5);
  } else {
    pk_put_repeated(out, ' ', 29 + extra_width(report));
    pk_put_u64_padded(out, line->count, 7);
    pk_put_repeated(out, ' ', 13);
  }
  pk_gmon_put_reference(out, line->other);
}

static void put_arcs(struct pk_buffer *out, const struct pk_gmon_report *report, uint32_t symbol,
                     bool are_callers) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  const struct pk_callgraph *graph = &analysis->graph;
  const struct pk_gmon_reference *own = report->references[symbol];
  struct pk_ids arcs = pk_id_list(are_callers ? &graph->incoming : &graph->outgoing, symbol);
  PK_AUTO_FREE struct arc_line *lines = pk_realloc(NULL, arcs.size, sizeof *lines);
  for (size_t i = 0; i < arcs.size; i++) {
    const struct pk_arc *arc = &graph->arcs.data[arcs.data[i]];
    const struct pk_gmon_reference *other =
        report->references[are_callers ? arc->caller : arc->callee];
    lines[i] = (struct arc_line){
        .share = analysis->shares[arcs.data[i]],
        .count = arc->count,
        .all_calls = (are_callers ? own : other)->unit_calls,
        .other = other,
        .class = (enum arc_class)((other != own) + (other->unit != own->unit)),
    };
  }
  PK_AUTO_FREE struct pk_keyed *order = order_lines(lines, arcs.size, are_callers);
  for (size_t i = 0; i < arcs.size; i++)
    put_arc_line(out, report, &lines[order[i].value]);
}

// The line that an entry is about, up to the name.
static void put_primary_figures(struct pk_buffer *out, const struct pk_gmon_report *report,
                                uint32_t id) {
  const struct pk_gmon_node *node = &report->analysis->nodes.data[id];
  double total = report->analysis->graph_total_time;
  char number[PK_NUMBER_ROOM];
  struct pk_str text = pk_str_between(number, pk_gmon_format_number(number, report, id));
  // gprof cuts the number to six characters. That is copied only where it loses no digit.
  text.size -= text.size == 7;
  pk_put_str(out, text);
  pk_put_repeated(out, ' ', 7 - PK_MIN(text.size, 6));
  pk_put_fixed(out, total > 0 ? 100 * pk_gmon_graph_time(node) / total : 0, 5, 1);
  put_times(out, report, node->graph_time, node->graph_child_time);
  if (node->calls || node->self_calls)
    put_calls(out, node);
  else
    pk_put_repeated(out, ' ', 16);
  pk_put_char(out, ' ');
}

static int compare_members(uint32_t a, uint32_t b, const void *context) {
  const struct pk_gmon_node *x = (const struct pk_gmon_node *)context + a;
  const struct pk_gmon_node *y = (const struct pk_gmon_node *)context + b;
  if (pk_gmon_graph_time(x) != pk_gmon_graph_time(y))
    return PK_COMPARE(pk_gmon_graph_time(y), pk_gmon_graph_time(x));
  return PK_COMPARE((pk_u128)y->calls + y->self_calls, (pk_u128)x->calls + x->self_calls);
}

static void put_cycle(struct pk_buffer *out, const struct pk_gmon_report *report, uint32_t id) {
  const struct pk_gmon_node *nodes = report->analysis->nodes.data;
  put_primary_figures(out, report, id);
  pk_put_format(out, "<cycle %u as a whole> [%u]\n", nodes[id].cycle, report->graph_numbers[id]);
  struct pk_ids members = pk_gmon_cycle_members(report->analysis, nodes[id].cycle);
  PK_AUTO(pk_id_vector) order = {0};
  PK_APPEND(order, members.data, members.size);
  pk_sort_ids(order.data, order.size, compare_members, nodes);
  PK_FOR_EACH (member, order) {
    pk_put_repeated(out, ' ', 12);
    put_times(out, report, nodes[*member].graph_time, nodes[*member].graph_child_time);
    put_calls(out, &nodes[*member]);
    pk_put_repeated(out, ' ', 5);
    pk_gmon_put_reference(out, report->references[*member]);
  }
}

static void put_function(struct pk_buffer *out, const struct pk_gmon_report *report,
                         uint32_t symbol) {
  if (!pk_id_list(&report->analysis->graph.incoming, symbol).size) {
    pk_put_repeated(out, ' ', 49 + extra_width(report));
    pk_put(out, "<spontaneous>\n");
  }
  put_arcs(out, report, symbol, true);
  put_primary_figures(out, report, symbol);
  pk_gmon_put_reference(out, report->references[symbol]);
  put_arcs(out, report, symbol, false);
}

static inline void prefetch_reference(const struct pk_gmon_reference *reference) {
  pk_prefetch(reference);
  pk_prefetch((const char *)reference + 64);
  pk_prefetch((const char *)reference + 128);
}

// Four dependent loads lead from an entry to its lines. This prefetches a different one of them for
// each of the next four entries, so that the cache misses overlap.
static void prefetch_ahead(const struct pk_gmon_report *report, const uint32_t *next) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  const struct pk_callgraph *graph = &analysis->graph;
  if (PK_MAX(PK_MAX(next[0], next[1]), PK_MAX(next[2], next[3])) >= graph->node_count)
    return;
  pk_prefetch(&analysis->nodes.data[next[3]]);
  prefetch_reference(report->references[next[0]]);
  for (int are_callers = 0; are_callers < 2; are_callers++) {
    const struct pk_id_lists *lists = are_callers ? &graph->incoming : &graph->outgoing;
    pk_prefetch(&lists->starts[next[3]]);
    pk_prefetch(pk_id_list(lists, next[2]).data);
    struct pk_ids later = pk_id_list(lists, next[1]), sooner = pk_id_list(lists, next[0]);
    PK_FOR_EACH (id, later) {
      pk_prefetch(&graph->arcs.data[*id]);
      pk_prefetch(&analysis->shares[*id]);
    }
    PK_FOR_EACH (id, sooner) {
      const struct pk_arc *arc = &graph->arcs.data[*id];
      prefetch_reference(report->references[are_callers ? arc->caller : arc->callee]);
    }
  }
}

static void put_entry(const void *context, size_t place, struct pk_buffer *out) {
  const struct pk_gmon_report *report = context;
  if (place + 4 < report->analysis->nodes.size)
    prefetch_ahead(report, report->by_graph_time + place + 1);
  uint32_t id = report->by_graph_time[place];
  const struct pk_gmon_node *node = &report->analysis->nodes.data[id];
  bool is_used = node->calls || node->self_calls || pk_gmon_graph_time(node) != 0;
  const struct pk_gmon_symbols *symbols = &report->analysis->symbols;
  bool is_line = report->options->by_line && id < symbols->size && !symbols->data[id].is_function;
  if (!node->is_shown || is_line || !(is_used || report->options->show_unused))
    return;
  if (id < symbols->size)
    put_function(out, report, id);
  else
    put_cycle(out, report, id);
  pk_put(out, report->options->traditional ? "\n" : "");
  pk_put_repeated(out, '-', 47);
  pk_put(out, report->options->traditional ? "\n\n" : "\n");
}

struct pk_error *pk_gmon_write_graph(struct pk_gmon_report *report) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  struct pk_buffer *out = &report->output->pending;
  bool brief = report->options->brief, is_bsd = report->options->traditional;
  pk_gmon_start_page(report);
  if (!is_bsd)
    pk_put(out, brief ? "\t\t\tCall graph\n\n" : "\t\t     Call graph (explanation follows)\n\n");
  else if (!brief)
    pk_put_format(out, "\n\n\ncall graph profile:\n%s", pk_gmon_graph_legend);
  pk_put_format(out, "\ngranularity: each sample hit covers %.0f byte(s)",
                round(analysis->bin_width));
  if (analysis->graph_total_time > 0)
    pk_put_format(out, " for %.2f%% of %.2f %s\n\n", 100 / analysis->graph_total_time,
                  analysis->graph_total_time / report->rate, analysis->clock.unit.name);
  else
    pk_put(out, " no time propagated\n\n");
  pk_put(out, is_bsd ? "                                  called/total       parents \n"
                       "index  %time    self descendants  called+self    name    \tindex\n"
                       "                                  called/total       children\n\n"
                     : "index % time    self  children    called     name\n");
  PK_TRY(pk_output_items(report->output, analysis->nodes.size, put_entry, report,
                         report->options->threads));
  pk_put(out, brief || is_bsd ? "" : pk_gmon_graph_legend);
  return NULL;
}
