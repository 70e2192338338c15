// The input is read once, and the scans that follow are served by the trace's cache.
#include "summary.h"

#include "findings.h"

// As data, all sections are one table.
static const struct pk_column data_columns[] = {
    {"section", NULL, PK_COLUMN_NAME},       {"name", NULL, PK_COLUMN_NAME},
    {"count", NULL, PK_COLUMN_COUNT},        {"total_ns", NULL, PK_COLUMN_NANOSECONDS},
    {"percentage", NULL, PK_COLUMN_PERCENT}, {"detail", NULL, PK_COLUMN_NAME},
};

static void pk_roc_summary_cleanup(struct pk_roc_summary *summary) {
  pk_roc_totals_cleanup(&summary->totals);
  pk_roc_activity_cleanup(&summary->activity);
  pk_roc_activity_cleanup(&summary->filtered);
  free(summary->spans.data);
  pk_roc_idle_cleanup(&summary->idle);
  pk_roc_steps_cleanup(&summary->steps);
  pk_roc_runs_cleanup(&summary->runs);
  pk_roc_arrivals_cleanup(&summary->arrivals);
  pk_roc_listing_cleanup(&summary->categories);
  pk_buffer_cleanup(&summary->findings);
  pk_table_cleanup(&summary->data);
}

static struct pk_error *add_event(void *context, const struct pk_roc_event *event) {
  struct pk_roc_summary *summary = context;
  summary->counts[event->kind]++;
  if (!(PK_ROC_ONLY(event->kind) & PK_ROC_TIMED_KINDS))
    return NULL;
  pk_roc_runs_add(&summary->runs, event);
  uint32_t host = pk_roc_process(summary->trace, event->process)->host;
  while (summary->spans.size <= host)
    PK_PUSH(summary->spans, (struct pk_roc_window){UINT64_MAX, 0});
  struct pk_roc_window *span = &summary->spans.data[host],
                       part = pk_roc_clip(summary->trace, event);
  *span = (struct pk_roc_window){PK_MIN(span->from, part.from), PK_MAX(span->to, part.to)};
  summary->elapsed = PK_MAX(summary->elapsed, span->to - span->from);
  if (event->kind == PK_ROC_KERNEL &&
      pk_roc_is_collective(&summary->trace->categories, event->name))
    pk_roc_arrivals_add(&summary->arrivals, event);
  return event->kind == PK_ROC_MARKER ? NULL : pk_roc_totals_add(&summary->totals, event);
}

static bool keeps_some_kernels(const struct pk_roc_summary *summary) {
  return summary->trace->selection.filters & (PK_ROC_BY_NAME | PK_ROC_BY_RANGE);
}

// The processes of a job pause at about the same times, so the one that pauses least decides.
static void leave_out_pauses(struct pk_roc_summary *summary) {
  const struct pk_roc_trace *trace = summary->trace;
  uint64_t least = UINT64_MAX;
  for (uint32_t process = 0; process < summary->runs.by_process.size; process++)
    if (summary->runs.by_process.data[process].end) {
      struct pk_roc_window span = summary->spans.data[pk_roc_process(trace, process)->host];
      least = PK_MIN(least, pk_roc_paused_time(trace, process, span.from, span.to));
    }
  summary->elapsed -= least == UINT64_MAX ? 0 : least;
}

static struct pk_error *read_trace(struct pk_roc_summary *summary) {
  struct pk_roc_trace *trace = summary->trace;
  pk_roc_totals_start(&summary->totals, trace, false);
  // Only the process groups of several ranks need more than the links.
  enum pk_roc_detail detail = trace->recordings.all.size > 1 ? PK_ROC_EVERYTHING : PK_ROC_LINKS;
  PK_TRY(pk_roc_scan_into_cache(
      trace, &(struct pk_roc_query){PK_ROC_ALL_KINDS, detail, 0, add_event, summary}));
  pk_roc_totals_rank(&summary->totals);
  pk_roc_list_categories(trace, &summary->totals.groups[PK_ROC_KERNEL], &summary->categories);
  pk_roc_runs_settle(&summary->runs, trace);
  // Several runs of a lone process are a common way to add up its kernels.
  if (summary->arrivals.series.size)
    pk_roc_warn_of_runs(&summary->runs);
  pk_roc_arrivals_match(&summary->arrivals, trace, &summary->runs);
  leave_out_pauses(summary);
  PK_TRY(pk_roc_steps_read(trace, &summary->steps));
  summary->activity.gap_limit = summary->options->top;
  if (trace->kinds_found & PK_ROC_ONLY(PK_ROC_KERNEL)) {
    summary->activity.idle = &summary->idle;
    summary->activity.steps = &summary->steps;
  }
  PK_TRY(pk_roc_activity_read(trace, &summary->activity));
  PK_TRY(pk_roc_explain_gaps(trace, PK_ROC_API_CALLS, &summary->activity));
  return keeps_some_kernels(summary) ? pk_roc_activity_read(trace, &summary->filtered) : NULL;
}

struct pk_error *pk_roc_report_summary(struct pk_roc_trace *trace,
                                       const struct pk_roc_report_options *options,
                                       struct pk_output *output) {
  PK_AUTO(pk_roc_summary) summary = {trace, options, output, .data = PK_TABLE(data_columns)};
  PK_TRY(read_trace(&summary));
  bool knows_idle = summary.activity.idle && !keeps_some_kernels(&summary);
  struct pk_roc_idle_totals idle =
      knows_idle ? pk_roc_add_up_idle(&summary.activity) : (struct pk_roc_idle_totals){0};
  pk_roc_put_findings(&summary.findings, trace, knows_idle ? &idle : NULL, &summary.categories.rows,
                      &summary.arrivals);

  pk_roc_add_overview(&summary, &idle);
  PK_TRY(pk_roc_add_sections(&summary));
  return pk_is_for_people(options->format) ? NULL
                                           : pk_table_write(&summary.data, options->format, output);
}
