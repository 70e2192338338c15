// A row per iteration and process, with the median and the steps that are much slower.
#include "listings.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"

#include <inttypes.h>

enum { OUTLIERS_NAMED = 5 };

static const struct pk_column columns[] = {
    {"name", "Step", PK_COLUMN_NAME},           {"duration_ns", "Duration", PK_COLUMN_NANOSECONDS},
    {"kernels", "Kernels", PK_COLUMN_COUNT},    {"gpu_ns", "GPU", PK_COLUMN_NANOSECONDS},
    {"busy_ns", "Busy", PK_COLUMN_NANOSECONDS}, {"process", "Process", PK_COLUMN_NAME},
    {"start_ns", NULL, PK_COLUMN_COUNT},        {"outlier", "Outlier", PK_COLUMN_BOOL},
    {"median_ns", NULL, PK_COLUMN_NANOSECONDS},
};

static uint64_t duration_of(const struct pk_roc_step *step) { return step->end - step->start; }

// Of two middle values the lower, so that the slower of just two steps can be an outlier.
static uint64_t median_of(struct pk_roc_spans *values) {
  pk_sort_keyed(values->data, values->size);
  return values->size ? values->data[(values->size - 1) / 2].key : 0;
}

// PyTorch ends a trace with a step that has barely begun. Where there are kernels, it is known by
// having none; and else by being the last and far shorter than the one before.
static bool is_whole(const struct pk_roc_steps *steps, const struct pk_roc_spans *places,
                     size_t place) {
  enum { FAR_SHORTER = 10 };
  const struct pk_roc_step *step = &steps->all.data[places->data[place].value];
  if (steps->kernels_inside)
    return step->kernels;
  return !place || place + 1 < places->size ||
         duration_of(step) >=
             duration_of(&steps->all.data[places->data[place - 1].value]) / FAR_SHORTER;
}

// Of the whole steps that these lists of places have.
static struct pk_roc_step_medians find_medians(const struct pk_roc_steps *steps,
                                               const struct pk_roc_spans *places, size_t lists) {
  PK_AUTO(pk_roc_spans) durations = {0};
  PK_AUTO(pk_roc_spans) gpu = {0};
  PK_AUTO(pk_roc_spans) busy = {0};
  for (size_t list = 0; list < lists; list++)
    for (size_t place = 0; place < places[list].size; place++) {
      const struct pk_roc_step *step = &steps->all.data[places[list].data[place].value];
      if (!step->is_selected || !is_whole(steps, &places[list], place))
        continue;
      PK_PUSH(durations, (struct pk_keyed){duration_of(step)});
      PK_PUSH(gpu, (struct pk_keyed){(uint64_t)PK_MIN(step->gpu, UINT64_MAX)});
      PK_PUSH(busy, (struct pk_keyed){step->busy.total});
    }
  return (struct pk_roc_step_medians){.count = durations.size,
                                      .duration = median_of(&durations),
                                      .gpu = median_of(&gpu),
                                      .busy = median_of(&busy)};
}

// The host does not wait for its kernels, so a slow one need not make its own step longer.
static bool is_outlier(const struct pk_roc_step *step, const struct pk_roc_step_medians *medians) {
  return (medians->count && (pk_u128)2 * duration_of(step) > (pk_u128)3 * medians->duration) ||
         (medians->gpu && 2 * step->gpu > (pk_u128)3 * medians->gpu);
}

// Ranks differ in their kernel time, so a step is held against those of its own process.
struct pk_roc_step_medians pk_roc_find_step_medians(const struct pk_roc_steps *steps) {
  struct pk_roc_step_medians all =
      find_medians(steps, steps->by_process.data, steps->by_process.size);
  PK_FOR_EACH (places, steps->by_process) {
    struct pk_roc_step_medians own = find_medians(steps, places, 1);
    all.processes += own.count > 0;
    PK_FOR_EACH (place, *places) {
      const struct pk_roc_step *step = &steps->all.data[place->value];
      all.outliers += step->is_selected && is_outlier(step, &own);
    }
  }
  return all;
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

static int compare_processes(uint32_t a, uint32_t b, const void *trace) {
  return strverscmp(pk_roc_process_label(trace, a).data, pk_roc_process_label(trace, b).data);
}

static void list_process(const struct pk_roc_trace *trace, const struct pk_roc_steps *steps,
                         uint32_t process, struct pk_roc_listing *listing, size_t *outliers) {
  const struct pk_roc_spans *places = &steps->by_process.data[process];
  struct pk_roc_step_medians medians = find_medians(steps, places, 1);
  struct pk_cell label = pk_name_cell(pk_roc_process_label(trace, process));
  PK_FOR_EACH (place, *places) {
    const struct pk_roc_step *step = &steps->all.data[place->value];
    if (!step->is_selected)
      continue;
    PK_ADD_ROW(&listing->rows, pk_roc_text_cell(trace, step->name),
               pk_number_cell(duration_of(step)), pk_number_cell(step->kernels),
               pk_number_cell(step->gpu), pk_number_cell(step->busy.total), label,
               pk_number_cell(step->start), pk_number_cell(is_outlier(step, &medians)),
               pk_cell_if(medians.count, pk_number_cell(medians.duration)));
    if (is_outlier(step, &medians) && ++*outliers <= OUTLIERS_NAMED)
      put_outlier(&listing->note, trace, step);
  }
}

static void put_medians(struct pk_buffer *note, const struct pk_roc_step_medians *medians) {
  pk_put_format(note, "Median of %" PRIu64 " step%s", medians->count, pk_plural(medians->count));
  if (medians->processes > 1)
    pk_put_format(note, " in %" PRIu64 " processes", medians->processes);
  pk_put(note, ": ");
  put_times(note, medians->duration, medians->gpu);
  pk_put(note, ", busy for ");
  pk_put_duration(note, medians->busy);
  pk_put(note, ".\n");
  if (!medians->outliers)
    pk_put_format(note, "No step took over 1.5 times the median%s.\n",
                  medians->processes > 1 ? " of its process" : "");
}

void pk_roc_list_steps(const struct pk_roc_trace *trace, const struct pk_roc_steps *steps,
                       struct pk_roc_listing *listing) {
  listing->rows = PK_TABLE(columns);
  struct pk_roc_step_medians medians = pk_roc_find_step_medians(steps);
  struct pk_buffer *note = &listing->note;
  if (medians.count)
    put_medians(note, &medians);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(steps->by_process.size, compare_processes, trace);
  for (size_t i = 0, outliers = 0; i < steps->by_process.size; i++)
    list_process(trace, steps, order[i], listing, &outliers);
  if (medians.outliers > OUTLIERS_NAMED)
    pk_put_format(note, "The table marks %" PRIu64 " more.\n", medians.outliers - OUTLIERS_NAMED);
  if (steps->kernels_outside) {
    pk_put_format(note, "In no step: %" PRIu64 " kernel%s, ", steps->kernels_outside,
                  pk_plural(steps->kernels_outside));
    pk_put_duration(note, (__int128)steps->gpu_outside);
    pk_put(note, ", launched outside the steps or before the recording began.\n");
  }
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
  if (trace->kinds_found & PK_ROC_ONLY(PK_ROC_KERNEL))
    PK_TRY(pk_roc_activity_read(trace, &activity));
  pk_roc_warn_of_origins(&steps.origins);
  PK_AUTO(pk_roc_listing) listing = {0};
  pk_roc_list_steps(trace, &steps, &listing);
  return pk_roc_write_listing(&listing, options, output);
}
