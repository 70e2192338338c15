#include "reports.h"

#include "profkit/gmon/demangle.h"
#include "profkit/support/escape.h"
#include "profkit/support/pipeline.h"
#include "profkit/support/table.h"

#include <inttypes.h>

enum { SYMBOLS_PER_JOB = 512 };

struct job {
  struct pk_buffer text;
  size_t ends[SYMBOLS_PER_JOB];
};

static void release_job(void *scratch) { pk_buffer_cleanup(&((struct job *)scratch)->text); }

static bool can_be_shown(const struct pk_gmon_report *report, uint32_t symbol) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  return report->options->show_unused || analysis->nodes.data[symbol].time != 0 ||
         pk_id_list(&analysis->graph.incoming, symbol).size ||
         pk_id_list(&analysis->graph.outgoing, symbol).size;
}

static int compare_raw_names(uint32_t a, uint32_t b, const void *context) {
  const struct pk_gmon_symbols *symbols = context;
  const char *x = symbols->data[a].name, *y = symbols->data[b].name;
  return x == y ? 0 : strcmp(x, y);
}

static void sort_names(struct pk_gmon_report *report) {
  const struct pk_gmon_symbols *symbols = &report->analysis->symbols;
  report->by_name = pk_sorted_ids(symbols->size, compare_raw_names, symbols);
  report->name_ranks = PK_NEW(uint32_t, symbols->size);
  for (uint32_t rank = 0; rank < symbols->size; rank++)
    report->name_ranks[report->by_name[rank]] = rank;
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

static struct pk_error *format_names(void *context, struct pk_job *pipeline_job) {
  struct pk_gmon_report *report = context;
  const struct pk_gmon_symbols *symbols = &report->analysis->symbols;
  struct job *job = pipeline_job->scratch;
  if (!pipeline_job->index)
    sort_names(report);
  job->text.size = 0;
  size_t first = pipeline_job->index * SYMBOLS_PER_JOB;
  for (size_t i = 0; i < SYMBOLS_PER_JOB && first + i < symbols->size; i++) {
    if (can_be_shown(report, (uint32_t)(first + i)))
      put_name(&job->text, report, &symbols->data[first + i]);
    job->ends[i] = job->text.size;
  }
  return NULL;
}

static struct pk_error *keep_names(void *context, struct pk_job *pipeline_job) {
  struct pk_gmon_report *report = context;
  const struct job *job = pipeline_job->scratch;
  const char *text = pk_arena_copy(&report->name_memory, pk_buffer_str(&job->text)).data;
  size_t first = pipeline_job->index * SYMBOLS_PER_JOB;
  for (size_t i = 0; i < SYMBOLS_PER_JOB && first + i < report->analysis->symbols.size; i++)
    report->names[first + i] =
        pk_str_between(text + (i ? job->ends[i - 1] : 0), text + job->ends[i]);
  return NULL;
}

void pk_gmon_prepare_names(struct pk_gmon_report *report) {
  size_t count = report->analysis->symbols.size;
  report->names = PK_NEW(struct pk_str, count);
  for (uint32_t symbol = 0; report->options->shows_locations && symbol < count; symbol++)
    if (can_be_shown(report, symbol))
      pk_gmon_locate(&report->analysis->symbols, symbol);
  pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{format_names, PK_IN_PARALLEL}, {keep_names, PK_IN_ORDER}},
      .context = report,
      .job_count = (count + SYMBOLS_PER_JOB - 1) / SYMBOLS_PER_JOB,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = report->options->threads,
  });
}
