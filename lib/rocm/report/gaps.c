// The longest idle periods, and what the host did in them.
#include "listings.h"
#include "short_names.h"

enum { BEFORE_COLUMN = 2, AFTER_COLUMN, NAME_WIDTH = 32 };

static const struct pk_column columns[] = {
    {"device", "Device", PK_COLUMN_NAME},         {"duration_ns", "Idle", PK_COLUMN_NANOSECONDS},
    {"before", "Kernel before", PK_COLUMN_NAME},  {"after", "Kernel after", PK_COLUMN_NAME},
    {"host_call", "Host was in", PK_COLUMN_NAME}, {"host_call_ns", "For", PK_COLUMN_NANOSECONDS},
    {"range", "Range", PK_COLUMN_NAME},           {"start_ns", "Timestamp", PK_COLUMN_COUNT},
    {"end_ns", "Until", PK_COLUMN_COUNT},
};

struct pk_cell pk_roc_gap_cause_cell(const struct pk_roc_trace *trace,
                                     const struct pk_roc_gap *gap) {
  if (gap->call != PK_NO_ID || !(trace->kinds_found & PK_ROC_API_CALLS))
    return pk_roc_text_cell(trace, gap->call);
  bool has_calls = gap->all_calls_ns > (gap->end - gap->start) / 2;
  return pk_name_cell(has_calls ? PK_STR("several calls") : PK_STR("outside any traced call"));
}

struct pk_error *pk_roc_report_gaps(struct pk_roc_trace *trace,
                                    const struct pk_roc_report_options *options,
                                    struct pk_output *output) {
  PK_AUTO(pk_roc_activity) activity = {.gap_limit = options->top};
  PK_TRY(pk_roc_activity_read(trace, &activity));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_KERNEL)));
  PK_TRY(pk_roc_explain_gaps(trace, PK_ROC_HOST_KINDS, &activity));
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  rows.column_count -= pk_is_for_people(options->format);
  PK_FOR_EACH (gap, activity.gaps)
    PK_ADD_ROW(&rows, pk_name_cell(pk_roc_device_label(trace, gap->device)),
               pk_number_cell(gap->end - gap->start), pk_roc_text_cell(trace, gap->kernel_before),
               pk_roc_text_cell(trace, gap->kernel_after),
               pk_is_for_people(options->format) ? pk_roc_gap_cause_cell(trace, gap)
                                                 : pk_roc_text_cell(trace, gap->call),
               pk_cell_if(gap->call != PK_NO_ID, pk_number_cell(gap->call_ns)),
               pk_roc_text_cell(trace, gap->range), pk_number_cell(gap->start),
               pk_number_cell(gap->end));
  if (options->format == PK_REPORT_TABLE) {
    pk_roc_shorten_column(trace->names, &rows, options->top, BEFORE_COLUMN, NAME_WIDTH);
    pk_roc_shorten_column(trace->names, &rows, options->top, AFTER_COLUMN, NAME_WIDTH);
  }
  PK_TRY(pk_table_write_top(&rows, options->top, options->format, output));
  if (pk_is_for_people(options->format) && !(trace->kinds_found & PK_ROC_API_CALLS)) {
    pk_roc_start_footnote(options, output);
    pk_put(&output->pending, "(rocprofv3 records what the host does with --hip-trace)\n");
  }
  return NULL;
}
