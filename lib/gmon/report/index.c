// The index of the call graph: names and entry numbers, in three columns.
#include "reports.h"

#include "profkit/support/base/escape.h"

enum { COLUMNS = 3 };

struct index {
  const struct pk_gmon_report *report;
  struct pk_id_vector nodes;
  size_t row_count;
};

static void index_cleanup(struct index *index) { pk_id_vector_cleanup(&index->nodes); }

// Local symbols of different files may share a name.
static bool shows_file(const struct pk_gmon_report *report, uint32_t symbol) {
  return !report->options->by_line && !report->options->traditional &&
         report->analysis->symbols.data[symbol].is_local;
}

static void list_nodes(struct index *index) {
  const struct pk_gmon_report *report = index->report;
  struct pk_gmon_analysis *analysis = report->analysis;
  PK_AUTO_FREE bool *is_listed = PK_NEW(bool, analysis->symbols.size);
  for (uint32_t symbol = 0; symbol < analysis->symbols.size; symbol++) {
    const struct pk_gmon_node *node = &analysis->nodes.data[symbol];
    is_listed[symbol] = report->options->show_unused || node->calls || node->time != 0;
    if (is_listed[symbol] && shows_file(report, symbol))
      pk_gmon_locate(&analysis->symbols, symbol);
  }
  for (uint32_t rank = 0; rank < analysis->nodes.size; rank++)
    if (rank >= analysis->symbols.size)
      PK_PUSH(index->nodes, rank);
    else if (is_listed[report->by_name[rank]])
      PK_PUSH(index->nodes, report->by_name[rank]);
  index->row_count = (index->nodes.size + COLUMNS - 1) / COLUMNS;
}

static void put_label(struct pk_buffer *out, const struct pk_gmon_report *report, uint32_t id) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  if (id >= analysis->symbols.size) {
    pk_put_format(out, "<cycle %u>", analysis->nodes.data[id].cycle);
    return;
  }
  pk_put_str(out, report->names[id]);
  if (shows_file(report, id) && analysis->symbols.data[id].path) {
    pk_put(out, " (");
    pk_gmon_put_file_name(out, report, analysis->symbols.data[id].path);
    pk_put_char(out, ')');
  }
}

static void put_traditional_cell(struct pk_buffer *out, const struct index *index, uint32_t id,
                                 struct pk_str number) {
  const struct pk_gmon_symbols *symbols = &index->report->analysis->symbols;
  PK_AUTO(pk_buffer) label = {0};
  if (id < symbols->size)
    pk_put_printable(&label, pk_str_of(symbols->data[id].name), "");
  else
    put_label(&label, index->report, id);
  pk_put_format(out, "%6.*s %-19.*s", (int)number.size, number.data,
                (int)pk_utf8_prefix(pk_buffer_str(&label), 19).size, label.data);
}

// As in gprof, `used` counts the number once and the spaces around it not at all.
static void put_row(const void *context, size_t row, struct pk_buffer *out) {
  const struct index *index = context;
  size_t row_count = index->row_count;
  for (size_t ahead = row + 4; ahead < index->nodes.size; ahead += row_count)
    if (index->nodes.data[ahead] < index->report->analysis->symbols.size)
      pk_prefetch(index->report->names[index->nodes.data[ahead]].data);
  size_t column_width = (PK_MAX(index->report->options->index_width, 1) - 1) / COLUMNS, used = 0;
  for (size_t column = 0; row + column * row_count < index->nodes.size; column++) {
    uint32_t id = index->nodes.data[row + column * row_count];
    char digits[PK_NUMBER_ROOM];
    struct pk_str number = pk_str_between(digits, pk_gmon_format_number(digits, index->report, id));
    if (index->report->options->traditional) {
      put_traditional_cell(out, index, id, number);
      continue;
    }
    used += number.size;
    size_t padded = PK_MAX(used, column * column_width + 5);
    pk_put_repeated(out, ' ', padded - used + 1);
    pk_put_str(out, number);
    pk_put_char(out, ' ');
    size_t label_start = out->size;
    put_label(out, index->report, id);
    used = padded + out->size - label_start;
  }
  pk_put_char(out, '\n');
}

struct pk_error *pk_gmon_write_index(struct pk_gmon_report *report) {
  PK_AUTO(index) index = {report};
  list_nodes(&index);
  pk_put(&report->output->pending, "\f\nIndex by function name\n\n");
  return pk_output_items(report->output, index.row_count, put_row, &index,
                         report->options->threads);
}
