#include "reports.h"

#include "profkit/support/escape.h"

enum { COLUMNS = 3 };

struct index {
  const struct pk_gmon_report *report;
  PK_VECTOR(uint32_t) nodes;
};

static void index_cleanup(struct index *index) { free(index->nodes.data); }

static void list_nodes(struct index *index) {
  const struct pk_gmon_report *report = index->report;
  const struct pk_gmon_analysis *analysis = report->analysis;
  for (uint32_t rank = 0; rank < analysis->nodes.size; rank++) {
    bool is_cycle = rank >= analysis->symbols.size;
    uint32_t id = is_cycle ? rank : report->by_name[rank];
    const struct pk_gmon_node *node = &analysis->nodes.data[id];
    if (is_cycle || report->options->show_unused || node->calls || node->time != 0)
      PK_PUSH(index->nodes, id);
  }
}

// Local symbols of different files may share a name.
static void put_file(struct pk_buffer *out, const struct pk_gmon_report *report, uint32_t symbol) {
  const char *path = pk_gmon_locate(&report->analysis->symbols, symbol)->path;
  if (!path)
    return;
  pk_put(out, " (");
  pk_gmon_put_file_name(out, report, path);
  pk_put_char(out, ')');
}

static void put_label(struct pk_buffer *out, struct index *index, uint32_t id) {
  const struct pk_gmon_analysis *analysis = index->report->analysis;
  if (id >= analysis->symbols.size) {
    pk_put_format(out, "<cycle %u>", analysis->nodes.data[id].cycle);
    return;
  }
  pk_put_str(out, index->report->names[id]);
  const struct pk_gmon_report_options *options = index->report->options;
  if (analysis->symbols.data[id].is_local && !options->by_line && !options->traditional)
    put_file(out, index->report, id);
}

static void put_traditional_cell(struct pk_buffer *out, struct index *index, uint32_t id,
                                 struct pk_str number) {
  const struct pk_gmon_symbols *symbols = &index->report->analysis->symbols;
  PK_AUTO(pk_buffer) label = {0};
  if (id < symbols->size)
    pk_put_printable(&label, pk_str_of(symbols->data[id].name), "");
  else
    put_label(&label, index, id);
  pk_put_format(out, "%6.*s %-19.*s", (int)number.size, number.data,
                (int)pk_utf8_prefix(pk_buffer_str(&label), 19).size, label.data);
}

// As in gprof, `used` counts the number once and the spaces around it not at all.
static void put_row(struct pk_buffer *out, struct index *index, size_t row, size_t row_count) {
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
    put_label(out, index, id);
    used = padded + out->size - label_start;
  }
  pk_put_char(out, '\n');
}

struct pk_error *pk_gmon_write_index(struct pk_gmon_report *report) {
  PK_AUTO(index) index = {report};
  list_nodes(&index);
  pk_put(&report->output->pending, "\f\nIndex by function name\n\n");
  size_t row_count = (index.nodes.size + COLUMNS - 1) / COLUMNS;
  for (size_t row = 0; row < row_count; row++) {
    put_row(&report->output->pending, &index, row, row_count);
    PK_TRY(pk_output_drain(report->output));
  }
  return NULL;
}
