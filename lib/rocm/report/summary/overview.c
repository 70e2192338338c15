// The lines at the top of the summary: findings, records, steps, idle time and categories.
#include "summary.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"

#include <inttypes.h>

enum { SCREEN_WIDTH = 100 };

// For people, a paragraph whose lines are broken between words.
static void put_paragraph(struct pk_roc_summary *summary, struct pk_str text) {
  if (!pk_is_for_people(summary->options->format))
    return;
  struct pk_buffer *out = &summary->output->pending;
  PK_AUTO(pk_buffer) lines = {0};
  for (size_t room = SCREEN_WIDTH; summary->options->format == PK_REPORT_TABLE && text.size > room;
       room = SCREEN_WIDTH - 2) {
    const char *blank = memrchr(text.data, ' ', room + 1);
    struct pk_str line = blank ? pk_str_between(text.data, blank) : pk_utf8_prefix(text, room);
    pk_put_str(&lines, line);
    pk_put(&lines, "\n  ");
    text = pk_str_skip(text, line.size + (blank != NULL));
  }
  pk_put_str(&lines, text);
  pk_put_char(&lines, '\n');
  pk_put_caption(out, summary->options->format, pk_buffer_str(&lines));
}

static void add_findings(struct pk_roc_summary *summary) {
  for (struct pk_str rest = pk_buffer_str(&summary->findings); rest.size;) {
    struct pk_str finding = pk_str_take_until(&rest, '\n');
    PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("finding")), pk_name_cell(finding),
               pk_roc_no_cell, pk_roc_no_cell, pk_roc_no_cell, pk_roc_no_cell);
    put_paragraph(summary, finding);
  }
  if (summary->findings.size && summary->options->format == PK_REPORT_TABLE)
    pk_put_char(&summary->output->pending, '\n');
}

// Counter passes are one run.
static uint64_t count_processes(const struct pk_roc_trace *trace) {
  uint64_t count = 0;
  PK_FOR_EACH (process, trace->topology.processes)
    count += !trace->recordings.all.data[process->scope]->is_later_pass;
  return count;
}

static void add_records(struct pk_roc_summary *summary) {
  uint64_t processes = count_processes(summary->trace);
  PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("elapsed")), pk_roc_no_cell,
             pk_number_cell(processes), pk_number_cell(summary->elapsed), pk_roc_no_cell,
             pk_roc_no_cell);
  PK_AUTO(pk_buffer) text = {0};
  pk_put(&text, "Elapsed ");
  pk_put_duration(&text, summary->elapsed);
  pk_put_format(&text, " in %" PRIu64 " process%s", processes, processes == 1 ? "" : "es");
  put_paragraph(summary, pk_buffer_str(&text));
  text.size = 0;
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++) {
    if (!summary->counts[kind])
      continue;
    PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("records")),
               pk_name_cell(pk_str_of(pk_roc_kinds[kind].name)),
               pk_number_cell(summary->counts[kind]), pk_roc_no_cell, pk_roc_no_cell,
               pk_roc_no_cell);
    pk_put_format(&text, "%s %" PRIu64 " %s", text.size ? "," : "Records:", summary->counts[kind],
                  pk_roc_kinds[kind].name);
  }
  put_paragraph(summary, text.size ? pk_buffer_str(&text) : PK_STR("Records: none"));
}

static void add_steps(struct pk_roc_summary *summary) {
  struct pk_roc_step_medians medians = pk_roc_find_step_medians(&summary->steps);
  if (!medians.count)
    return;
  PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("steps")), pk_name_cell(PK_STR("median")),
             pk_number_cell(medians.count), pk_number_cell(medians.duration), pk_roc_no_cell,
             pk_roc_no_cell);
  PK_AUTO(pk_buffer) text = {0};
  pk_put(&text, "Steps: ");
  if (medians.processes > 1 && medians.count % medians.processes == 0)
    pk_put_format(&text, "%" PRIu64 " per process", medians.count / medians.processes);
  else
    pk_put_format(&text, "%" PRIu64 "%s", medians.count,
                  medians.processes > 1 ? " in all processes" : "");
  pk_put(&text, ", median ");
  pk_put_duration(&text, medians.duration);
  pk_put(&text, ", busy for ");
  pk_put_duration(&text, medians.busy);
  pk_put_format(&text, ", %" PRIu64 " outlier%s", medians.outliers, pk_plural(medians.outliers));
  put_paragraph(summary, pk_buffer_str(&text));
}

static void add_idle(struct pk_roc_summary *summary, const struct pk_roc_idle_totals *totals) {
  if (!totals->idle)
    return;
  PK_AUTO(pk_buffer) text = {0};
  pk_put(&text, "Idle ");
  pk_put_duration(&text, (__int128)totals->idle);
  pk_put(&text, " of the ");
  pk_put_duration(&text, (__int128)totals->span);
  if (totals->devices > 1)
    pk_put_format(&text, " that %" PRIu64 " devices span", totals->devices);
  else
    pk_put(&text, " that the kernels span");
  const char *separator = ": ";
  static const enum pk_roc_idle_cause order[] = {PK_IDLE_HOST, PK_IDLE_QUEUED, PK_IDLE_COPY,
                                                 PK_IDLE_UNKNOWN};
  for (size_t i = 0; i < PK_COUNT(order); i++) {
    pk_u128 time = totals->by_cause[order[i]];
    if (!time)
      continue;
    PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("idle")),
               pk_name_cell(pk_str_of(pk_roc_idle_causes[order[i]].key)), pk_roc_no_cell,
               pk_number_cell(time), pk_percent_cell(time, totals->span), pk_roc_no_cell);
    if (200 * time < totals->idle)
      continue;
    pk_put_format(&text, "%s%s ", separator, pk_roc_idle_causes[order[i]].label);
    pk_roc_put_share(&text, time, totals->idle);
    separator = ", ";
  }
  put_paragraph(summary, pk_buffer_str(&text));
}

static void add_categories(struct pk_roc_summary *summary) {
  const struct pk_table *rows = &summary->categories.rows;
  PK_AUTO(pk_buffer) text = {0};
  for (size_t row = 0; row < pk_table_size(rows); row++) {
    const struct pk_cell *cells = &rows->cells.data[row * rows->column_count];
    PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("category")), cells[PK_CATEGORY_NAME],
               cells[PK_CATEGORY_KERNELS], cells[PK_CATEGORY_TOTAL], cells[PK_CATEGORY_SHARE],
               pk_roc_no_cell);
    if (row >= summary->options->top)
      continue;
    pk_put(&text, row ? ", " : "Kernel time: ");
    pk_put_printable(&text, cells[PK_CATEGORY_NAME].name, "");
    pk_put_char(&text, ' ');
    pk_roc_put_share(&text, (pk_u128)cells[PK_CATEGORY_TOTAL].integer,
                     summary->totals.groups[PK_ROC_KERNEL].total);
  }
  if (text.size)
    put_paragraph(summary, pk_buffer_str(&text));
}

void pk_roc_add_overview(struct pk_roc_summary *summary, const struct pk_roc_idle_totals *idle) {
  add_findings(summary);
  add_records(summary);
  add_steps(summary);
  add_idle(summary, idle);
  add_categories(summary);
}
