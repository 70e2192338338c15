// The flat profile: a row for each symbol, with the most time first.
#include "reports.h"

#include <math.h>

static const struct prefix {
  char letter;
  double scale;
} prefixes[] = {{'T', 1e-12}, {'G', 1e-9}, {'M', 1e-6}, {'K', 1e-3}, {' ', 1},   {'m', 1e3},
                {'u', 1e6},   {'n', 1e9},  {'p', 1e12}, {'f', 1e15}, {'a', 1e18}};

enum { MILLI = 5 };

struct row {
  uint32_t symbol;
  double cumulative_time;
};

struct flat_profile {
  const struct pk_gmon_report *report;
  PK_VECTOR(struct row) rows;
  const struct prefix *prefix; // of the times per call
};

static void flat_profile_cleanup(struct flat_profile *flat) { free(flat->rows.data); }

static uint64_t by_most_time(uint32_t id, const void *nodes) {
  return pk_descending_key(((const struct pk_gmon_node *)nodes)[id].time);
}

struct pk_id_vector pk_gmon_list_flat_rows(const struct pk_gmon_report *report) {
  const struct pk_gmon_node *nodes = report->analysis->nodes.data;
  struct pk_id_vector symbols = {0};
  for (size_t rank = 0; rank < report->analysis->symbols.size; rank++) {
    uint32_t symbol = report->by_calls[rank];
    if ((report->options->show_unused || nodes[symbol].time != 0 || nodes[symbol].calls) &&
        pk_gmon_is_selected(&report->analysis->selection, PK_GMON_FLAT, symbol))
      PK_PUSH(symbols, symbol);
  }
  pk_sort_ids_by_key(symbols.data, symbols.size, by_most_time, nodes);
  return symbols;
}

static const struct prefix *choose_prefix(const struct pk_gmon_report *report) {
  if (report->options->traditional)
    return &prefixes[MILLI];
  double longest = 0;
  for (size_t symbol = 0; symbol < report->analysis->symbols.size; symbol++) {
    const struct pk_gmon_node *node = &report->analysis->nodes.data[symbol];
    if (node->calls)
      longest = PK_MAX(longest, (node->time + node->child_time) / (double)node->calls);
  }
  longest /= report->rate;
  size_t choice = 0;
  while (longest > 0 && choice + 1 < PK_COUNT(prefixes) && longest * prefixes[choice].scale < 1)
    choice++;
  return &prefixes[choice];
}

static void put_row(const void *context, size_t item, struct pk_buffer *out) {
  const struct flat_profile *flat = context;
  const struct pk_gmon_report *report = flat->report;
  struct row row = flat->rows.data[item];
  const struct pk_gmon_node *node = &report->analysis->nodes.data[row.symbol];
  if (item + 8 < flat->rows.size) {
    pk_prefetch(&report->analysis->nodes.data[flat->rows.data[item + 8].symbol]);
    pk_prefetch(report->names[flat->rows.data[item + 8].symbol].data);
  }
  double total = report->analysis->total_time, rate = report->rate, scale = flat->prefix->scale;
  bool is_bsd = report->options->traditional;
  pk_put_fixed(out, total > 0 ? 100 * node->time / total : 0, is_bsd ? 5 : 6, is_bsd ? 1 : 2);
  pk_put_char(out, ' ');
  pk_put_fixed(out, row.cumulative_time / rate, is_bsd ? 10 : 9, 2);
  pk_put_char(out, ' ');
  pk_put_fixed(out, node->time / rate, 8, 2);
  if (node->calls) {
    pk_put_char(out, ' ');
    pk_put_u64_padded(out, node->calls, 8);
    pk_put_char(out, ' ');
    pk_put_fixed(out, scale * node->time / rate / (double)node->calls, 8, 2);
    pk_put_char(out, ' ');
    pk_put_fixed(out, scale * (node->time + node->child_time) / rate / (double)node->calls, 8, 2);
  }
  pk_put_repeated(out, ' ', node->calls ? 2 : 29);
  if (is_bsd && report->graph_numbers) {
    pk_gmon_put_reference(out, report->references[row.symbol]);
    return;
  }
  pk_put_str(out, report->names[row.symbol]);
  pk_put_char(out, '\n');
}

static void put_heading(const struct flat_profile *flat, struct pk_buffer *out) {
  const struct pk_gmon_analysis *analysis = flat->report->analysis;
  const char *unit = analysis->clock.unit.name;
  const char per_call[] = {
      flat->prefix->letter, analysis->clock.unit.abbreviation, '/', 'c', 'a', 'l', 'l', 0};
  double total = analysis->total_time, rate = flat->report->rate;
  if (!flat->report->options->traditional)
    pk_put_format(out, "Flat profile:\n\nEach sample counts as %g %s.\n", 1 / rate, unit);
  else
    pk_put_format(out, "\ngranularity: each sample hit covers %.0f byte(s)",
                  round(analysis->bin_width));
  if (flat->report->options->traditional && total > 0)
    pk_put_format(out, " for %.2f%% of %.2f %s\n\n", 100 / total, total / rate, unit);
  pk_put(out, analysis->total_time > 0 ? "" : " no time accumulated\n\n");
  pk_put(out, "  %   cumulative   self              self     total           \n");
  pk_put_format(out, " time %9.9s  %8.8s    calls %8.8s %8.8s  name    \n", unit, unit, per_call,
                per_call);
}

struct pk_error *pk_gmon_write_flat(struct pk_gmon_report *report) {
  const struct pk_gmon_report_options *options = report->options;
  struct pk_buffer *out = &report->output->pending;
  PK_AUTO(flat_profile) flat = {report, .prefix = choose_prefix(report)};
  PK_AUTO(pk_id_vector) symbols = pk_gmon_list_flat_rows(report);
  double cumulative_time = 0;
  PK_FOR_EACH (symbol, symbols)
    PK_PUSH(flat.rows,
            (struct row){*symbol, cumulative_time += report->analysis->nodes.data[*symbol].time});
  pk_gmon_start_page(report);
  if (!options->brief && options->traditional)
    pk_put_format(out, "\n\n\nflat profile:\n%s", pk_gmon_flat_legend);
  put_heading(&flat, out);
  PK_TRY(pk_output_items(report->output, flat.rows.size, put_row, &flat, options->threads));
  pk_put(out, options->brief || options->traditional ? "" : pk_gmon_flat_legend);
  return NULL;
}
