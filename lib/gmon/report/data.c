// The flat profile and the arcs as rows of one table.
#include "reports.h"

#include "profkit/support/table/table.h"

#include <math.h>

enum { KIND, NAME, CALLER, CALLS, SELF_CALLS, SELF, CHILDREN, PERCENTAGE, CYCLE, ADDRESS };
static const struct pk_column columns[] = {
    [KIND] = {"kind", "Kind", PK_COLUMN_NAME},
    [NAME] = {"name", "Name", PK_COLUMN_NAME},
    [CALLER] = {"caller", "Caller", PK_COLUMN_NAME},
    [CALLS] = {"calls", "Calls", PK_COLUMN_COUNT},
    [SELF_CALLS] = {"self_calls", "Self calls", PK_COLUMN_COUNT},
    [SELF] = {"self_ns", "Self", PK_COLUMN_NANOSECONDS},
    [CHILDREN] = {"children_ns", "Children", PK_COLUMN_NANOSECONDS},
    [PERCENTAGE] = {"percentage", "Share", PK_COLUMN_PERCENT},
    [CYCLE] = {"cycle", "Cycle", PK_COLUMN_COUNT},
    [ADDRESS] = {"address", "Address", PK_COLUMN_COUNT},
};

struct data_rows {
  const struct pk_gmon_report *report;
  struct pk_id_vector symbols, arcs;
};

static void data_rows_cleanup(struct data_rows *rows) {
  pk_id_vector_cleanup(&rows->symbols);
  pk_id_vector_cleanup(&rows->arcs);
}

static __int128 nanoseconds(const struct pk_gmon_report *report, double samples) {
  return (__int128)round(samples * 1e9 / report->rate);
}

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct data_rows *rows = context;
  const struct pk_gmon_report *report = rows->report;
  const struct pk_gmon_analysis *analysis = report->analysis;
  bool is_arc = row >= rows->symbols.size;
  uint32_t id = is_arc ? rows->arcs.data[row - rows->symbols.size] : rows->symbols.data[row];
  uint32_t symbol = is_arc ? analysis->graph.arcs.data[id].callee : id;
  const struct pk_gmon_node *node = &analysis->nodes.data[symbol];
  struct pk_gmon_share share =
      is_arc ? analysis->shares[id] : (struct pk_gmon_share){node->time, node->child_time};
  cells[KIND].name = is_arc ? PK_STR("arc") : PK_STR("function");
  cells[NAME].name = report->names[symbol];
  cells[CALLS].integer = is_arc ? analysis->graph.arcs.data[id].count : node->calls;
  cells[SELF].integer = nanoseconds(report, share.time);
  cells[CHILDREN].integer = nanoseconds(report, share.child_time);
  cells[CYCLE] = (struct pk_cell){.integer = node->cycle, .is_missing = !node->cycle};
  cells[ADDRESS].integer = analysis->symbols.data[symbol].address;
  bool has_samples = analysis->profile->histograms.size, has_calls = analysis->profile->arcs.size;
  cells[CALLER].is_missing = !is_arc;
  cells[CALLS].is_missing = !is_arc && (!has_calls || analysis->symbols.data[symbol].is_joint);
  cells[SELF_CALLS].is_missing = is_arc || cells[CALLS].is_missing;
  cells[SELF].is_missing = cells[CHILDREN].is_missing = !has_samples || analysis->clock.lacks_rate;
  cells[PERCENTAGE].is_missing = is_arc || !has_samples;
  if (is_arc) {
    cells[CALLER].name = report->names[analysis->graph.arcs.data[id].caller];
  } else {
    cells[SELF_CALLS].integer = node->self_calls;
    cells[PERCENTAGE].real = analysis->total_time > 0 ? 100 * node->time / analysis->total_time : 0;
  }
}

struct pk_error *pk_gmon_write_data(struct pk_gmon_report *report) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  const char *unit = analysis->clock.unit.name;
  if (!analysis->clock.lacks_rate && *unit && strcmp(unit, "seconds") != 0)
    return pk_error_new("the profile counts %s, not time; only the text reports can show that",
                        unit);
  PK_AUTO(data_rows) rows = {report};
  if (report->options->reports & PK_GMON_FLAT_REPORT)
    rows.symbols = pk_gmon_list_flat_rows(report);
  for (size_t i = 0; report->options->reports & PK_GMON_GRAPH_REPORT && i < analysis->nodes.size;
       i++) {
    uint32_t caller = report->by_graph_time[i];
    if (caller < analysis->symbols.size && analysis->nodes.data[caller].is_shown) {
      struct pk_ids arcs = pk_id_list(&analysis->graph.outgoing, caller);
      PK_APPEND(rows.arcs, arcs.data, arcs.size);
    }
  }
  return pk_table_write(&(struct pk_table){columns, PK_COUNT(columns),
                                           rows.symbols.size + rows.arcs.size, fill_row, &rows},
                        report->options->format, report->output);
}
