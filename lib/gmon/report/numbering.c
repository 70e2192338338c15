// The orders of the reports' rows and entries, and how entries refer to each other.
#include "profkit/support/base/sort.h"
#include "reports.h"

static const char *raw_name(uint32_t id, const void *symbols) {
  return ((const struct pk_gmon_symbol *)symbols)[id].name;
}

static uint64_t by_most_calls(uint32_t id, const void *nodes) {
  return ~((const struct pk_gmon_node *)nodes)[id].calls;
}

void pk_gmon_sort_symbols(struct pk_gmon_report *report) {
  const struct pk_gmon_symbols *symbols = &report->analysis->symbols;
  report->by_name = PK_NEW(uint32_t, symbols->size);
  for (uint32_t id = 0; id < symbols->size; id++)
    report->by_name[id] = id;
  pk_sort_ids_by_text(report->by_name, symbols->size, raw_name, symbols->data);
  report->by_calls = PK_NEW(uint32_t, symbols->size);
  memcpy(report->by_calls, report->by_name, symbols->size * sizeof *report->by_calls);
  pk_sort_ids_by_key(report->by_calls, symbols->size, by_most_calls, report->analysis->nodes.data);
}

static uint64_t by_underscore(uint32_t id, const void *symbols) {
  return ((const struct pk_gmon_symbol *)symbols)[id].name[0] == '_';
}

static uint64_t by_most_time(uint32_t id, const void *nodes) {
  return pk_descending_key(pk_gmon_graph_time((const struct pk_gmon_node *)nodes + id));
}

// Of equal times, cycles come first and names with an underscore last.
static uint32_t *order_entries(const struct pk_gmon_report *report) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  size_t symbols = analysis->symbols.size, cycles = analysis->nodes.size - symbols;
  uint32_t *order = PK_NEW(uint32_t, analysis->nodes.size);
  for (size_t i = 0; i < analysis->nodes.size; i++)
    order[i] = i < cycles ? (uint32_t)(symbols + i) : report->by_calls[i - cycles];
  pk_sort_ids_by_key(order + cycles, symbols, by_underscore, analysis->symbols.data);
  pk_sort_ids_by_key(order, analysis->nodes.size, by_most_time, analysis->nodes.data);
  return order;
}

void pk_gmon_number_entries(struct pk_gmon_report *report) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  report->by_graph_time = order_entries(report);
  report->graph_numbers = PK_NEW(uint32_t, analysis->nodes.size);
  for (uint32_t place = 0; place < analysis->nodes.size; place++)
    report->graph_numbers[report->by_graph_time[place]] = place + 1;
}

void pk_gmon_make_references(struct pk_gmon_report *report) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  report->references = PK_NEW(const struct pk_gmon_reference *, analysis->symbols.size);
  for (uint32_t symbol = 0; symbol < analysis->symbols.size; symbol++) {
    char tail[3 * PK_NUMBER_ROOM], *end = tail;
    if (analysis->nodes.data[symbol].cycle) {
      end = pk_format_u64(pk_copy(end, PK_STR(" <cycle ")), analysis->nodes.data[symbol].cycle);
      *end++ = '>';
    }
    *end++ = ' ';
    end = pk_gmon_format_number(end, report, symbol);
    *end++ = '\n';
    size_t size = report->names[symbol].size + (size_t)(end - tail);
    struct pk_gmon_reference *reference =
        pk_arena_alloc(&report->reference_memory, sizeof *reference + size);
    reference->unit = pk_gmon_unit(analysis, symbol);
    reference->unit_calls = analysis->nodes.data[reference->unit].calls;
    reference->size = (uint32_t)size;
    pk_copy(pk_copy(reference->text, report->names[symbol]), pk_str_between(tail, end));
    report->references[symbol] = reference;
  }
}
