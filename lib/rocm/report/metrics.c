// What rocprof-compute derives from counters, per kernel. As there, each figure is worked out for
// every dispatch that has its counters, and then averaged.
#include "dispatch_total.h"
#include "profkit/support/base/diagnostics.h"
#include "report.h"

#include <math.h>

// The formulas have been checked against rocprof-compute's own results only here.
#define VERIFIED_ARCHITECTURE "gfx942"

enum counter {
  HITS,
  MISSES,
  REQUESTS,
  READS,
  READS_32B,
  READS_128B,
  WRITES,
  WRITES_64B,
  ACTIVE_CYCLES,
  VALU_CYCLES,
  WAVE_CYCLES,
  COUNTERS
};

// Without `_sum`, they are the same once their instances are added up.
static const char *const counter_names[COUNTERS] = {
    [HITS] = "TCC_HIT",
    [MISSES] = "TCC_MISS",
    [REQUESTS] = "TCC_REQ",
    [READS] = "TCC_EA0_RDREQ",
    [READS_32B] = "TCC_EA0_RDREQ_32B",
    [READS_128B] = "TCC_BUBBLE",
    [WRITES] = "TCC_EA0_WRREQ",
    [WRITES_64B] = "TCC_EA0_WRREQ_64B",
    [ACTIVE_CYCLES] = "GRBM_GUI_ACTIVE",
    [VALU_CYCLES] = "SQ_ACTIVE_INST_VALU",
    [WAVE_CYCLES] = "SQ_LEVEL_WAVES_ACCUM",
};

enum metric { L2_HIT, L2_RATE, READ_RATE, WRITE_RATE, VALU_USE, WAVES, OCCUPANCY, METRICS };

static const struct pk_column columns[] = {
    {"name", "Kernel", PK_COLUMN_NAME},
    {"dispatches", "Dispatches", PK_COLUMN_COUNT},
    {"total_ns", "Time", PK_COLUMN_NANOSECONDS},
    {"l2_hit_percentage", "L2 hits", PK_COLUMN_PERCENT},
    {"l2_gb_per_s", "L2 GB/s", PK_COLUMN_REAL},
    {"fabric_read_gb_per_s", "Read GB/s", PK_COLUMN_REAL},
    {"fabric_write_gb_per_s", "Write GB/s", PK_COLUMN_REAL},
    {"valu_percentage", "VALU", PK_COLUMN_PERCENT},
    {"resident_waves", "Waves", PK_COLUMN_REAL},
    {"occupancy_percentage", "Occupancy", PK_COLUMN_PERCENT},
};

struct kernel {
  struct pk_roc_dispatch_total total;
  long double sums[METRICS];
  uint64_t counts[METRICS];
};

struct metrics {
  struct pk_roc_trace *trace;
  int format;
  PK_VECTOR(enum counter) counters; // by their numbers in the scan
  struct pk_idmap names;
  PK_VECTOR(struct kernel) kernels;
  uint32_t *order;
  bool lacks_size; // of a device whose counters need it
  uint32_t verified_model;
  uint32_t unverified_device; // one that has counters, or PK_NO_ID
};

static void metrics_cleanup(struct metrics *metrics) {
  free(metrics->counters.data);
  pk_idmap_cleanup(&metrics->names);
  free(metrics->kernels.data);
  free(metrics->order);
}

static bool is_used(void *context, struct pk_str name) {
  struct metrics *metrics = context;
  const struct pk_str sum = PK_STR("_sum");
  if (name.size > sum.size && pk_roc_same_title(pk_str_skip(name, name.size - sum.size), sum))
    name.size -= sum.size;
  for (enum counter counter = 0; counter < COUNTERS; counter++)
    if (pk_roc_same_title(name, pk_str_of(counter_names[counter]))) {
      PK_PUSH(metrics->counters, counter);
      return true;
    }
  return false;
}

// What is unknown is NaN, and so is all that follows from it. Bytes per nanosecond are GB/s.
static void derive(const double *count, double time, struct pk_roc_gpu_size size, double *figures) {
  double cycles = size.dies ? count[ACTIVE_CYCLES] / size.dies : NAN;
  double reads_64b = count[READS] - count[READS_128B] - count[READS_32B];
  figures[L2_HIT] = 100 * count[HITS] / (count[HITS] + count[MISSES]);
  figures[L2_RATE] = 128 * count[REQUESTS] / time;
  figures[READ_RATE] = (128 * count[READS_128B] + 64 * reads_64b + 32 * count[READS_32B]) / time;
  figures[WRITE_RATE] = (64 * count[WRITES_64B] + 32 * (count[WRITES] - count[WRITES_64B])) / time;
  figures[VALU_USE] = 100 * count[VALU_CYCLES] / (cycles * size.compute_units);
  figures[WAVES] = count[WAVE_CYCLES] / cycles;
  figures[OCCUPANCY] = 100 * figures[WAVES] / ((double)size.compute_units * size.waves_per_unit);
}

static struct pk_error *add_dispatch(void *context, const struct pk_roc_dispatch *dispatch,
                                     const struct pk_roc_reading *readings, size_t count) {
  struct metrics *metrics = context;
  const struct pk_roc_device *device = pk_roc_device(metrics->trace, dispatch->device);
  if (device->model != metrics->verified_model) {
    metrics->unverified_device = dispatch->device;
    return NULL;
  }
  double counts[COUNTERS], figures[METRICS];
  for (size_t i = 0; i < COUNTERS; i++)
    counts[i] = NAN;
  for (size_t i = 0; i < count; i++)
    counts[metrics->counters.data[readings[i].counter]] = readings[i].value;
  double time = dispatch->start == PK_ROC_NONE ? NAN : (double)(dispatch->end - dispatch->start);
  struct pk_roc_gpu_size size = device->size;
  derive(counts, time, size, figures);
  metrics->lacks_size |=
      !isnan(counts[ACTIVE_CYCLES]) && !(size.dies && size.compute_units && size.waves_per_unit);

  uint32_t id = pk_idmap_intern(&metrics->names, dispatch->name);
  PK_GROW_TO(metrics->kernels, id);
  struct kernel *kernel = &metrics->kernels.data[id];
  pk_roc_add_dispatch(&kernel->total, dispatch);
  for (size_t i = 0; i < METRICS; i++)
    if (isfinite(figures[i])) {
      kernel->sums[i] += figures[i];
      kernel->counts[i]++;
    }
  return NULL;
}

static struct pk_error *check_architecture(const struct metrics *metrics) {
  if (metrics->unverified_device == PK_NO_ID)
    return NULL;
  const struct pk_roc_trace *trace = metrics->trace;
  uint32_t model = pk_roc_device(trace, metrics->unverified_device)->model;
  const char *label = pk_roc_device_label(trace, metrics->unverified_device).data;
  PK_AUTO(pk_buffer) cause = {0};
  pk_put_format(&cause, "the formulas are verified only for " VERIFIED_ARCHITECTURE ", and ");
  if (model == PK_NO_ID)
    pk_put_format(&cause,
                  "the input does not say what %s is; give its *_agent_info.csv or "
                  "sysinfo.csv too",
                  label);
  else
    pk_put_format(&cause, "%s is %.100s", label, pk_roc_text(trace, model).data);
  if (!metrics->kernels.size)
    return pk_error_new("%s; `roc-csv counters` shows the counters as they are", cause.data);
  pk_warn("left out some dispatches: %s", cause.data);
  return NULL;
}

static struct pk_error *check_counters(const struct metrics *metrics) {
  PK_FOR_EACH (kernel, metrics->kernels)
    for (size_t i = 0; i < METRICS; i++)
      if (kernel->counts[i])
        return NULL;
  bool is_filtered = metrics->trace->selection.filters && !metrics->kernels.size;
  if (is_filtered)
    return NULL;
  return pk_error_new("no metric follows from the input's counters; record some with "
                      "`rocprof-compute profile`, or `rocprofv3 --pmc TCC_HIT_sum TCC_MISS_sum`");
}

static int compare_kernels(uint32_t a, uint32_t b, const void *context) {
  const struct metrics *metrics = context;
  return pk_roc_compare_dispatch_totals(metrics->trace, &metrics->kernels.data[a].total,
                                        &metrics->kernels.data[b].total);
}

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct metrics *metrics = context;
  const struct kernel *kernel = &metrics->kernels.data[metrics->order[row]];
  *cells++ = pk_roc_text_cell(metrics->trace, kernel->total.name);
  *cells++ = pk_number_cell(kernel->total.dispatches);
  *cells++ = pk_cell_if(!kernel->total.lacks_times, pk_number_cell(kernel->total.duration));
  for (size_t i = 0; i < METRICS; i++) {
    double mean = (double)(kernel->sums[i] / PK_MAX(kernel->counts[i], 1));
    if (pk_is_for_people(metrics->format))
      mean = round(mean * 100) / 100;
    cells[i] = pk_cell_if(kernel->counts[i], pk_real_cell(mean));
  }
}

struct pk_error *pk_roc_report_metrics(struct pk_roc_trace *trace,
                                       const struct pk_roc_report_options *options,
                                       struct pk_output *output) {
  PK_AUTO(metrics) metrics = {.trace = trace,
                              .format = options->format,
                              .verified_model =
                                  pk_strpool_intern(trace->names, PK_STR(VERIFIED_ARCHITECTURE)),
                              .unverified_device = PK_NO_ID};
  PK_AUTO(pk_roc_dispatch_scan) scan = {is_used, add_dispatch, &metrics};
  PK_TRY(pk_roc_scan_dispatches(trace, &scan));
  PK_TRY(check_architecture(&metrics));
  if (metrics.lacks_size)
    pk_warn("VALU use and occupancy need the GPU's numbers of dies, compute units and waves per "
            "unit, and the input lacks some");
  PK_TRY(check_counters(&metrics));
  metrics.order = pk_sorted_ids(metrics.kernels.size, compare_kernels, &metrics);
  struct pk_table table = {columns, PK_COUNT(columns), PK_MIN(metrics.kernels.size, options->top),
                           fill_row, &metrics};
  return pk_table_write(&table, options->format, output);
}
