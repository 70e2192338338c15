#include "reports.h"

#include "profkit/gmon/demangle.h"
#include "profkit/support/escape.h"
#include "profkit/support/pipeline.h"
#include "profkit/support/table.h"

#include <inttypes.h>

enum { SYMBOLS_PER_JOB = 512 };

static bool can_be_shown(const struct pk_gmon_report *report, uint32_t symbol) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  return report->options->show_unused || analysis->nodes.data[symbol].time != 0 ||
         pk_id_list(&analysis->graph.incoming, symbol).size ||
         pk_id_list(&analysis->graph.outgoing, symbol).size;
}

static const char *raw_name(uint32_t id, const void *symbols) {
  return ((const struct pk_gmon_symbol *)symbols)[id].name;
}

static uint64_t by_most_calls(uint32_t id, const void *nodes) {
  return ~((const struct pk_gmon_node *)nodes)[id].calls;
}

static void sort_symbols(struct pk_gmon_report *report) {
  const struct pk_gmon_symbols *symbols = &report->analysis->symbols;
  report->by_name = PK_NEW(uint32_t, symbols->size);
  for (uint32_t id = 0; id < symbols->size; id++)
    report->by_name[id] = id;
  pk_sort_ids_by_text(report->by_name, symbols->size, raw_name, symbols->data);
  report->by_calls = PK_NEW(uint32_t, symbols->size);
  memcpy(report->by_calls, report->by_name, symbols->size * sizeof *report->by_calls);
  pk_sort_ids_by_key(report->by_calls, symbols->size, by_most_calls, report->analysis->nodes.data);
}

void pk_gmon_put_file_name(struct pk_buffer *out, const struct pk_gmon_report *report,
                           const char *path) {
  pk_put_printable(out, pk_str_of(report->options->shows_full_paths ? path : basename(path)), "");
}

static void put_name(struct pk_buffer *out, const struct pk_gmon_report *report,
                     const struct pk_gmon_symbol *symbol) {
  const struct pk_gmon_report_options *options = report->options;
  PK_AUTO_FREE char *demangled = pk_gmon_demangle(symbol->name, options->demangling);
  struct pk_str name = pk_str_of(demangled ? demangled : symbol->name);
  if (options->format == PK_REPORT_TABLE)
    pk_put_printable(out, name, "");
  else
    pk_put_str(out, name);
  if (!(options->by_line || options->shows_locations) || !symbol->path)
    return;
  pk_put(out, " (");
  pk_gmon_put_file_name(out, report, symbol->path);
  pk_put_format(out, ":%" PRIu32, symbol->line);
  if (options->by_line)
    pk_put_format(out, " @ %" PRIx64, symbol->address);
  pk_put_char(out, ')');
}

static struct pk_error *format_names(void *context, struct pk_job *job) {
  struct pk_gmon_report *report = context;
  const struct pk_gmon_symbols *symbols = &report->analysis->symbols;
  if (!job->index)
    sort_symbols(report);
  size_t first = job->index * SYMBOLS_PER_JOB, end = PK_MIN(first + SYMBOLS_PER_JOB, symbols->size);
  struct pk_buffer text = {0};
  for (size_t symbol = first; symbol < end; symbol++) {
    size_t start = text.size;
    if (can_be_shown(report, (uint32_t)symbol))
      put_name(&text, report, &symbols->data[symbol]);
    report->names[symbol].size = text.size - start;
  }
  const char *next = report->name_blocks.data[job->index] = pk_realloc(text.data, text.size, 1);
  for (size_t symbol = first; symbol < end; next += report->names[symbol++].size)
    report->names[symbol].data = next;
  return NULL;
}

void pk_gmon_prepare_names(struct pk_gmon_report *report) {
  size_t count = report->analysis->symbols.size;
  report->names = PK_NEW(struct pk_str, count);
  for (uint32_t symbol = 0; report->options->shows_locations && symbol < count; symbol++)
    if (can_be_shown(report, symbol))
      pk_gmon_locate(&report->analysis->symbols, symbol);
  PK_COVER(report->name_blocks, (count - 1) / SYMBOLS_PER_JOB);
  pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{format_names, PK_IN_PARALLEL}},
      .context = report,
      .job_count = report->name_blocks.size,
      .threads = report->options->threads,
  });
}
