// How much of its time each device worked.
#include "../trace/activity/activity.h"
#include "report.h"

// A narrow terminal loses the last columns, so people see some in another place than programs do.
static const struct pk_column columns[] = {
    {"device", "Device", PK_COLUMN_NAME},
    {"kernels", "Kernels", PK_COLUMN_COUNT},
    {"sum_ns", NULL, PK_COLUMN_NANOSECONDS},
    {"busy_ns", "Busy", PK_COLUMN_NANOSECONDS},
    {"span_ns", "Span", PK_COLUMN_NANOSECONDS},
    {"gaps", NULL, PK_COLUMN_COUNT},
    {"longest_gap_ns", NULL, PK_COLUMN_NANOSECONDS},
    {"percentage", "Of span", PK_COLUMN_PERCENT},
    {"copy_ns", NULL, PK_COLUMN_NANOSECONDS},
    {"copy_overlap_ns", NULL, PK_COLUMN_NANOSECONDS},
    {"rccl_ns", "Collectives", PK_COLUMN_NANOSECONDS},
    {"rccl_overlap_ns", NULL, PK_COLUMN_NANOSECONDS},
    {NULL, "Exposed", PK_COLUMN_NANOSECONDS},
    {"compute_ns", "Compute", PK_COLUMN_NANOSECONDS},
    {NULL, "Kernel sum", PK_COLUMN_NANOSECONDS},
    {NULL, "Gaps", PK_COLUMN_COUNT},
    {NULL, "Longest gap", PK_COLUMN_NANOSECONDS},
    {NULL, "Copies", PK_COLUMN_NANOSECONDS},
    {NULL, "Hidden copies", PK_COLUMN_NANOSECONDS},
    {"busy_with_copies_ns", "Busy with copies", PK_COLUMN_NANOSECONDS},
    {"model", "Model", PK_COLUMN_NAME},
    {"exposed_communication_ns", NULL, PK_COLUMN_NANOSECONDS},
};

static void add_device(struct pk_table *rows, const struct pk_roc_trace *trace, uint32_t id,
                       const struct pk_roc_device_activity *device) {
  pk_u128 time[PK_WORKS];
  for (size_t work = 0; work < PK_WORKS; work++)
    time[work] = device->covers[work].total;
  bool knows_copies = trace->kinds_found & PK_ROC_ONLY(PK_ROC_COPY);
  struct pk_cell exposed = pk_number_cell(pk_roc_exposed_communication(device));
  struct pk_cell sum = pk_number_cell(device->kernel_sum), gaps = pk_number_cell(device->gaps);
  struct pk_cell longest_gap = pk_number_cell(device->longest_gap);
  struct pk_cell copies = pk_cell_if(knows_copies, pk_number_cell(time[PK_WORK_COPY]));
  struct pk_cell hidden_copies = pk_cell_if(
      knows_copies, pk_number_cell(time[PK_WORK_COPY] + time[PK_WORK_KERNEL] - time[PK_WORK_ANY]));
  PK_ADD_ROW(
      rows, pk_name_cell(pk_roc_device_label(trace, id)), pk_number_cell(device->kernels), sum,
      pk_number_cell(time[PK_WORK_KERNEL]), pk_number_cell(pk_roc_span(device)), gaps, longest_gap,
      pk_percent_cell(time[PK_WORK_KERNEL], pk_roc_span(device)), copies, hidden_copies,
      pk_number_cell(time[PK_WORK_COLLECTIVE]),
      pk_number_cell(time[PK_WORK_COLLECTIVE] + time[PK_WORK_COMPUTE] - time[PK_WORK_KERNEL]),
      exposed, pk_number_cell(time[PK_WORK_COMPUTE]), sum, gaps, longest_gap, copies, hidden_copies,
      pk_cell_if(knows_copies, pk_number_cell(time[PK_WORK_ANY])),
      pk_roc_text_cell(trace, pk_roc_device(trace, id)->model), exposed);
}

struct pk_error *pk_roc_report_busy(struct pk_roc_trace *trace,
                                    const struct pk_roc_report_options *options,
                                    struct pk_output *output) {
  PK_AUTO(pk_roc_activity) activity = {0};
  PK_TRY(pk_roc_activity_read(trace, &activity));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_KERNEL)));
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  PK_AUTO_FREE uint32_t *order = pk_roc_devices_in_order(trace);
  for (size_t i = 0; i < trace->topology.devices.size; i++) {
    const struct pk_roc_device_activity *device = &activity.devices.data[order[i]];
    if (device->kernels || device->copies)
      add_device(&rows, trace, order[i], device);
  }
  return pk_table_write_top(&rows, options->top, options->format, output);
}
