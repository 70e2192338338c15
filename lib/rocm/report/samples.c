// PC samples by instruction, source line or stall reason.
#include "report.h"

struct tally {
  uint64_t samples, stalled;
  uint32_t main_reason; // of its stalls
  uint64_t main_reason_count;
};

struct samples {
  int grouping;
  struct pk_idmap keys, reason_ids; // by name and source line; by row and reason
  PK_VECTOR(struct tally) tallies;
  PK_VECTOR(uint64_t) reason_counts;
  uint64_t total;
  bool has_stalls, has_lines;
};

static void samples_cleanup(struct samples *samples) {
  pk_idmap_cleanup(&samples->keys);
  pk_idmap_cleanup(&samples->reason_ids);
  free(samples->tallies.data);
  free(samples->reason_counts.data);
}

static struct pk_error *add_sample(void *context, const struct pk_roc_event *event) {
  struct samples *samples = context;
  uint64_t key = samples->grouping == PK_ROC_BY_INSTRUCTION
                     ? pk_pair(event->name, event->source_line)
                 : samples->grouping == PK_ROC_BY_LINE ? pk_pair(event->source_line, PK_NO_ID)
                                                       : pk_pair(event->stall_reason, PK_NO_ID);
  uint32_t row = pk_idmap_intern(&samples->keys, key);
  if (row == samples->tallies.size)
    PK_PUSH(samples->tallies, (struct tally){.main_reason = PK_NO_ID});
  struct tally *tally = &samples->tallies.data[row];
  tally->samples++;
  samples->total++;
  samples->has_stalls |= event->stall_reason != PK_NO_ID;
  samples->has_lines |= event->source_line != PK_NO_ID;
  if (!event->is_stalled)
    return NULL;
  tally->stalled++;
  uint32_t id = pk_idmap_intern(&samples->reason_ids, pk_pair(row, event->stall_reason));
  PK_GROW_TO(samples->reason_counts, id);
  if (++samples->reason_counts.data[id] > tally->main_reason_count) {
    tally->main_reason_count = samples->reason_counts.data[id];
    tally->main_reason = event->stall_reason;
  }
  return NULL;
}

static struct pk_cell reason_cell(const struct pk_roc_trace *trace, uint32_t reason) {
  const struct pk_str prefix = PK_STR("ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_");
  struct pk_cell cell = pk_roc_text_cell(trace, reason);
  if (!cell.is_missing && pk_str_starts_with(cell.name, prefix))
    cell.name = pk_str_skip(cell.name, prefix.size);
  return cell;
}

struct pk_error *pk_roc_report_samples(struct pk_roc_trace *trace,
                                       const struct pk_roc_report_options *options,
                                       struct pk_output *output) {
  PK_AUTO(samples) samples = {options->grouping};
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_SAMPLE), PK_ROC_EVERYTHING, 0,
                                                   add_sample, &samples}));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_SAMPLE)));
  bool by_line = options->grouping == PK_ROC_BY_LINE,
       by_stall = options->grouping == PK_ROC_BY_STALL;
  if (samples.total && by_stall && !samples.has_stalls)
    return pk_error_new("the samples have no stall reasons; rocprofv3 writes them with "
                        "--pc-sampling-method stochastic");
  if (samples.total && by_line && !samples.has_lines)
    return pk_error_new("the samples have no source lines; compile the kernels with -g");

  const struct pk_column columns[] = {
      by_line    ? (struct pk_column){"source", "Source", PK_COLUMN_NAME}
      : by_stall ? (struct pk_column){"stall_reason", "Stall reason", PK_COLUMN_NAME}
                 : (struct pk_column){"instruction", "Instruction", PK_COLUMN_NAME},
      {"samples", "Samples", PK_COLUMN_COUNT},
      {"percentage", "Share", PK_COLUMN_PERCENT},
      {"stalled", "Stalled", PK_COLUMN_COUNT},
      {"stall_reason", "Mostly on", PK_COLUMN_NAME},
      {"source", "Source", PK_COLUMN_NAME},
  };
  PK_AUTO(pk_table) rows = {columns, PK_COUNT(columns) - (by_stall ? 2 : by_line)};
  for (size_t row = 0; row < samples.tallies.size; row++) {
    const struct tally *tally = &samples.tallies.data[row];
    uint64_t key = samples.keys.keys.data[row];
    PK_ADD_ROW(&rows, (by_stall ? reason_cell : pk_roc_text_cell)(trace, (uint32_t)(key >> 32)),
               pk_number_cell(tally->samples), pk_percent_cell(tally->samples, samples.total),
               pk_cell_if(samples.has_stalls, pk_number_cell(tally->stalled)),
               reason_cell(trace, tally->main_reason), pk_roc_text_cell(trace, (uint32_t)key));
  }
  pk_table_sort(&rows, 1);
  return pk_table_write_top(&rows, options->top, options->format, output);
}
