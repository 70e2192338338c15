// A row per iteration and process, with the median and the steps that are much slower.
#include "listings.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"

#include <inttypes.h>

static const struct pk_column columns[] = {
    {"name", "Step", PK_COLUMN_NAME},           {"duration_ns", "Duration", PK_COLUMN_NANOSECONDS},
    {"kernels", "Kernels", PK_COLUMN_COUNT},    {"gpu_ns", "GPU", PK_COLUMN_NANOSECONDS},
    {"busy_ns", "Busy", PK_COLUMN_NANOSECONDS}, {"process", "Process", PK_COLUMN_NAME},
    {"start_ns", NULL, PK_COLUMN_COUNT},        {"outlier", "Outlier", PK_COLUMN_BOOL},
    {"median_ns", NULL, PK_COLUMN_NANOSECONDS},
};

static uint64_t duration_of(const struct pk_roc_step *step) { return step->end - step->start; }
static uint64_t gpu_of(const struct pk_roc_step *step) {
  return (uint64_t)PK_MIN(step->gpu, UINT64_MAX);
}
static uint64_t busy_of(const struct pk_roc_step *step) { return step->busy.total; }

// Of two middle values the lower, so that the slower of just two steps can be an outlier.
static uint64_t find_median(const struct pk_roc_steps *steps,
                            uint64_t (*measure)(const struct pk_roc_step *)) {
  PK_AUTO(pk_roc_spans) values = {0};
  PK_FOR_EACH (step, steps->all)
    if (step->is_selected)
      PK_PUSH(values, (struct pk_keyed){measure(step)});
  pk_sort_keyed(values.data, values.size);
  return values.size ? values.data[(values.size - 1) / 2].key : 0;
}

// The host does not wait for its kernels, so a slow one need not make its own step longer.
static bool is_outlier(const struct pk_roc_step *step, const struct pk_roc_step_medians *medians) {
  return (pk_u128)2 * duration_of(step) > (pk_u128)3 * medians->duration ||
         (medians->gpu && 2 * step->gpu > (pk_u128)3 * medians->gpu);
}

struct pk_roc_step_medians pk_roc_find_step_medians(const struct pk_roc_steps *steps) {
  struct pk_roc_step_medians medians = {.duration = find_median(steps, duration_of),
                                        .gpu = find_median(steps, gpu_of),
                                        .busy = find_median(steps, busy_of)};
  PK_FOR_EACH (step, steps->all) {
    medians.count += step->is_selected;
    medians.outliers += step->is_selected && is_outlier(step, &medians);
  }
  return medians;
}

static void put_times(struct pk_buffer *out, uint64_t duration, pk_u128 gpu) {
  pk_put_duration(out, duration);
  pk_put(out, " with ");
  pk_put_duration(out, (__int128)gpu);
  pk_put(out, " of kernels");
}

static void put_outlier(struct pk_buffer *out, const struct pk_roc_trace *trace,
                        const struct pk_roc_step *step) {
  pk_put(out, "Outlier: ");
  pk_put_printable(out, pk_roc_text(trace, step->name), "");
  if (trace->topology.processes.size > 1) {
    pk_put(out, " of ");
    pk_put_printable(out, pk_roc_process_label(trace, step->process), "");
  }
  pk_put(out, " took ");
  put_times(out, duration_of(step), step->gpu);
  pk_put(out, ".\n");
}

struct order {
  const struct pk_roc_steps *steps;
  const char **labels; // by process
};

// The steps are in order of time already.
static int compare_processes(uint32_t a, uint32_t b, const void *context) {
  const struct order *order = context;
  uint32_t left = order->steps->all.data[a].process, right = order->steps->all.data[b].process;
  int by_label = left == right ? 0 : strverscmp(order->labels[left], order->labels[right]);
  return by_label ? by_label : PK_COMPARE(left, right);
}

void pk_roc_list_steps(const struct pk_roc_trace *trace, const struct pk_roc_steps *steps,
                       struct pk_roc_listing *listing) {
  enum { OUTLIERS_NAMED = 5 };
  listing->rows = PK_TABLE(columns);
  struct pk_roc_step_medians medians = pk_roc_find_step_medians(steps);
  if (!medians.count)
    return;
  struct pk_buffer *note = &listing->note;
  pk_put_format(note, "Median of %" PRIu64 " step%s: ", medians.count, pk_plural(medians.count));
  put_times(note, medians.duration, medians.gpu);
  pk_put(note, ", busy for ");
  pk_put_duration(note, medians.busy);
  pk_put(note, medians.outliers ? ".\n" : ".\nNo step took over 1.5 times the median.\n");

  PK_AUTO_FREE const char **labels = PK_NEW(const char *, steps->by_process.size);
  for (uint32_t process = 0; process < steps->by_process.size; process++)
    labels[process] = pk_roc_process_label(trace, process).data;
  PK_AUTO_FREE uint32_t *order =
      pk_sorted_ids(steps->all.size, compare_processes, &(struct order){steps, labels});
  for (size_t i = 0, outliers = 0; i < steps->all.size; i++) {
    const struct pk_roc_step *step = &steps->all.data[order[i]];
    if (!step->is_selected)
      continue;
    PK_ADD_ROW(&listing->rows, pk_roc_text_cell(trace, step->name),
               pk_number_cell(duration_of(step)), pk_number_cell(step->kernels),
               pk_number_cell(step->gpu), pk_number_cell(step->busy.total),
               pk_name_cell(pk_str_of(labels[step->process])), pk_number_cell(step->start),
               pk_number_cell(is_outlier(step, &medians)), pk_number_cell(medians.duration));
    if (is_outlier(step, &medians) && outliers++ < OUTLIERS_NAMED)
      put_outlier(note, trace, step);
  }
  if (medians.outliers > OUTLIERS_NAMED)
    pk_put_format(note, "The table marks %" PRIu64 " more.\n", medians.outliers - OUTLIERS_NAMED);
}

struct pk_error *pk_roc_report_steps(struct pk_roc_trace *trace,
                                     const struct pk_roc_report_options *options,
                                     struct pk_output *output) {
  PK_TRY(pk_roc_scan_into_cache(
      trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_HOST_KINDS}));
  PK_AUTO(pk_roc_steps) steps = {0};
  PK_TRY(pk_roc_steps_read(trace, &steps));
  PK_TRY(pk_roc_require_steps(&steps));
  PK_AUTO(pk_roc_activity) activity = {.steps = &steps};
  PK_TRY(pk_roc_activity_read(trace, &activity));
  pk_roc_warn_of_origins(&steps.origins);
  PK_AUTO(pk_roc_listing) listing = {0};
  pk_roc_list_steps(trace, &steps, &listing);
  return pk_roc_write_listing(&listing, options, output);
}
