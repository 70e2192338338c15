#include "reports.h"

#include "profkit/object/lines.h"
#include "profkit/support/escape.h"

enum { COLUMNS = 3 };

struct index {
  const struct pk_gmon_report *report;
  struct pk_lines *lines; // opened for the first local symbol
  PK_VECTOR(uint32_t) nodes;
};

static void index_cleanup(struct index *index) {
  pk_lines_close(index->lines);
  free(index->nodes.data);
}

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
static void put_file(struct pk_buffer *out, struct index *index, uint64_t address) {
  if (!index->lines)
    index->lines = pk_lines_open(index->report->analysis->symbols.object);
  struct pk_source_location location = pk_lines_find(index->lines, address);
  if (!location.path || !location.line)
    return;
  pk_put(out, " (");
  pk_put_printable(out, pk_str_of(basename(location.path)), "");
  pk_put_char(out, ')');
}

static void put_label(struct pk_buffer *out, struct index *index, uint32_t id) {
  const struct pk_gmon_analysis *analysis = index->report->analysis;
  if (id >= analysis->symbols.size) {
    pk_put_format(out, "<cycle %u>", analysis->nodes.data[id].cycle);
    return;
  }
  pk_put_str(out, index->report->names[id]);
  if (analysis->symbols.data[id].is_local)
    put_file(out, index, analysis->symbols.data[id].address);
}

// As in gprof, `used` counts the number once and the spaces around it not at all.
static void put_row(struct pk_buffer *out, struct index *index, size_t row, size_t row_count) {
  size_t column_width = (PK_MAX(index->report->options->index_width, 1) - 1) / COLUMNS, used = 0;
  for (size_t column = 0; row + column * row_count < index->nodes.size; column++) {
    uint32_t id = index->nodes.data[row + column * row_count];
    char digits[PK_NUMBER_ROOM];
    struct pk_str number = pk_str_between(digits, pk_gmon_format_number(digits, index->report, id));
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

struct pk_error *pk_gmon_write_index(const struct pk_gmon_report *report) {
  PK_AUTO(index) index = {report};
  list_nodes(&index);
  pk_put(&report->output->pending, "Index by function name\n\n");
  size_t row_count = (index.nodes.size + COLUMNS - 1) / COLUMNS;
  for (size_t row = 0; row < row_count; row++) {
    put_row(&report->output->pending, &index, row, row_count);
    PK_TRY(pk_output_drain(report->output));
  }
  return NULL;
}
