// One thread works out the figures and their order, while the others demangle the names.
#include "reports.h"

#include "profkit/support/io/pipeline.h"

enum { SYMBOLS_PER_JOB = 512 };
enum { FIGURES_JOB, FIRST_NAMES_JOB };

struct preparation {
  struct pk_gmon_report *report;
  const bool *can_be_shown; // by symbol
};

static bool *find_showable(const struct pk_gmon_report *report) {
  const struct pk_gmon_analysis *analysis = report->analysis;
  bool *can_be_shown = PK_NEW(bool, analysis->symbols.size);
  for (size_t symbol = 0; symbol < analysis->symbols.size; symbol++)
    can_be_shown[symbol] = report->options->show_unused || analysis->nodes.data[symbol].time != 0;
  PK_FOR_EACH (arc, analysis->graph.arcs)
    can_be_shown[arc->caller] = can_be_shown[arc->callee] = true;
  return can_be_shown;
}

static void format_names(const struct preparation *preparation, size_t block) {
  struct pk_gmon_report *report = preparation->report;
  const struct pk_gmon_symbols *symbols = &report->analysis->symbols;
  size_t first = block * SYMBOLS_PER_JOB, end = PK_MIN(first + SYMBOLS_PER_JOB, symbols->size);
  struct pk_buffer text = {0};
  for (size_t symbol = first; symbol < end; symbol++) {
    size_t start = text.size;
    if (preparation->can_be_shown[symbol])
      pk_gmon_put_name(&text, report, &symbols->data[symbol]);
    report->names[symbol].size = text.size - start;
  }
  const char *next = report->name_blocks.data[block] = pk_realloc(text.data, text.size, 1);
  for (size_t symbol = first; symbol < end; next += report->names[symbol++].size)
    report->names[symbol].data = next;
}

static bool numbers_entries(const struct pk_gmon_report *report) {
  return report->options->reports & PK_GMON_GRAPH_REPORT ||
         (report->options->traditional && report->analysis->graph.arcs.size);
}

static void find_figures(struct pk_gmon_report *report) {
  pk_gmon_propagate(report->analysis);
  pk_gmon_sort_symbols(report);
  if (numbers_entries(report))
    pk_gmon_number_entries(report);
}

static struct pk_error *run_job(void *context, struct pk_job *job) {
  const struct preparation *preparation = context;
  if (job->index == FIGURES_JOB)
    find_figures(preparation->report);
  else
    format_names(preparation, job->index - FIRST_NAMES_JOB);
  return NULL;
}

static void locate_symbols(struct pk_gmon_analysis *analysis, const bool *can_be_shown,
                           bool has_warned) {
  bool has_any = false;
  for (size_t symbol = 0; symbol < analysis->symbols.size; symbol++)
    if (can_be_shown[symbol])
      has_any |= pk_gmon_locate(&analysis->symbols, symbol)->path != NULL;
  if (!has_any && !has_warned)
    pk_warn("no function in the report has a source file; build the program with -g");
}

void pk_gmon_prepare(struct pk_gmon_report *report) {
  const struct pk_gmon_report_options *options = report->options;
  struct pk_gmon_analysis *analysis = report->analysis;
  if (!(options->reports & (PK_GMON_FLAT_REPORT | PK_GMON_GRAPH_REPORT))) {
    pk_gmon_propagate(analysis);
    return;
  }
  size_t count = analysis->symbols.size;
  PK_AUTO_FREE bool *can_be_shown = find_showable(report);
  if (options->shows_locations)
    locate_symbols(analysis, can_be_shown, options->by_line);
  report->names = PK_NEW(struct pk_str, count);
  PK_GROW_TO(report->name_blocks, (count - 1) / SYMBOLS_PER_JOB);
  pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{run_job, PK_IN_PARALLEL}},
      .context = &(struct preparation){report, can_be_shown},
      .job_count = FIRST_NAMES_JOB + report->name_blocks.size,
      .threads = options->threads,
      .useful_threads = (unsigned)report->name_blocks.size,
  });
  if (numbers_entries(report))
    pk_gmon_make_references(report);
}
