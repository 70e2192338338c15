// Kernels by their grid and workgroup, or by the input shapes of the operator that launched them,
// with the registers and memory that they were compiled for.
#include "../trace/launch/attribution.h"
#include "listings.h"
#include "short_names.h"

#include "profkit/model/stats.h"

enum { NAME_COLUMN, TOTAL_COLUMN = 2, GRID_COLUMN = 6, OPERATOR_COLUMN = 11, VGPRS_COLUMN = 13 };
enum { NAME_WIDTH = 48, NAME_WIDTH_BESIDE_SHAPES = 32 };

// A grouping hides the columns of the other.
static const struct pk_column all_columns[] = {
    [NAME_COLUMN] = {"name", "Name", PK_COLUMN_NAME},
    {"calls", "Calls", PK_COLUMN_COUNT},
    [TOTAL_COLUMN] = {"total_ns", "Total", PK_COLUMN_NANOSECONDS},
    {"average_ns", "Average", PK_COLUMN_NANOSECONDS},
    {"min_ns", NULL, PK_COLUMN_NANOSECONDS},
    {"max_ns", NULL, PK_COLUMN_NANOSECONDS},
    [GRID_COLUMN] = {"grid", "Grid", PK_COLUMN_WORDS},
    {"workgroup", "Workgroup", PK_COLUMN_WORDS},
    {"grid_size", NULL, PK_COLUMN_COUNT},
    {"workgroup_size", NULL, PK_COLUMN_COUNT},
    {"workgroups", "Workgroups", PK_COLUMN_COUNT},
    [OPERATOR_COLUMN] = {"operator", "Operator", PK_COLUMN_NAME},
    {"input_shapes", "Input shapes", PK_COLUMN_NAME},
    [VGPRS_COLUMN] = {"vgprs", "VGPRs", PK_COLUMN_COUNT},
    {"accum_vgprs", "AGPRs", PK_COLUMN_COUNT},
    {"sgprs", "SGPRs", PK_COLUMN_COUNT},
    {"lds_bytes", "LDS", PK_COLUMN_BYTES},
    {"scratch_bytes", "Scratch", PK_COLUMN_BYTES},
};

// What the kernels of a row have in common. It has no padding, so that its bytes can be its key.
struct shape {
  uint64_t grid[3], workgroup[3], workgroups;
  uint64_t resources[5]; // in the order of their columns
  uint64_t name;
  uint32_t operator_name, input_shapes;
};

struct shapes {
  struct pk_roc_trace *trace;
  bool by_operator, has_input_shapes, lacks_operators;
  struct pk_strpool *ids; // of struct shape
  PK_VECTOR(struct pk_durations) durations;
};

static void shapes_cleanup(struct shapes *shapes) {
  pk_strpool_free(shapes->ids);
  free(shapes->durations.data);
}

static uint32_t intern_shape(struct shapes *shapes, const struct shape *shape) {
  return pk_strpool_intern(shapes->ids, (struct pk_str){(const char *)shape, sizeof *shape});
}

static struct shape shape_at(const struct shapes *shapes, uint32_t id) {
  struct shape shape;
  memcpy(&shape, pk_strpool_get(shapes->ids, id).data, sizeof shape);
  return shape;
}

static uint32_t identify(void *context, const struct pk_roc_event *kernel) {
  struct shapes *shapes = context;
  struct shape shape = {.resources = {kernel->vgprs, kernel->accum_vgprs, kernel->sgprs,
                                      kernel->lds_bytes, kernel->scratch_bytes},
                        .name = kernel->name,
                        .operator_name = PK_NO_ID,
                        .input_shapes = PK_NO_ID};
  if (!shapes->by_operator) {
    memcpy(shape.grid, kernel->grid, sizeof shape.grid);
    memcpy(shape.workgroup, kernel->workgroup, sizeof shape.workgroup);
    shape.workgroups = pk_roc_workgroups(kernel);
  }
  return intern_shape(shapes, &shape);
}

static void add_duration(struct shapes *shapes, uint32_t id, uint64_t duration) {
  PK_GROW_TO(shapes->durations, id);
  pk_durations_add(&shapes->durations.data[id], duration);
}

static struct pk_error *add_kernel(void *context, const struct pk_roc_event *kernel) {
  add_duration(context, identify(context, kernel), kernel->end - kernel->start);
  return NULL;
}

static void note_range(void *context, const struct pk_roc_range *range) {
  ((struct shapes *)context)->has_input_shapes |= range->shapes != PK_NO_ID;
}

// The operator is the innermost range that has shapes.
static void add_launch(void *context, const struct pk_roc_launch *launch) {
  struct shapes *shapes = context;
  struct shape shape = shape_at(shapes, launch->kernel);
  for (size_t i = launch->range_count; i-- && shape.input_shapes == PK_NO_ID;)
    if (launch->ranges[i].shapes != PK_NO_ID) {
      shape.operator_name = launch->ranges[i].name;
      shape.input_shapes = launch->ranges[i].shapes;
    }
  shapes->lacks_operators |= shape.input_shapes == PK_NO_ID;
  add_duration(shapes, intern_shape(shapes, &shape), launch->duration);
}

static struct pk_error *read_shapes(struct shapes *shapes) {
  const unsigned kinds = PK_ROC_ONLY(PK_ROC_KERNEL);
  if (!shapes->by_operator) {
    PK_TRY(pk_roc_scan(shapes->trace,
                       &(struct pk_roc_query){kinds, PK_ROC_EVERYTHING, 0, add_kernel, shapes}));
    return pk_roc_require(shapes->trace, kinds);
  }
  PK_TRY(pk_roc_attribute(shapes->trace, &(struct pk_roc_attribution){.take_range = note_range,
                                                                      .take_launch = add_launch,
                                                                      .identify = identify,
                                                                      .context = shapes}));
  if (!shapes->has_input_shapes)
    return pk_error_new("--by=operator: the input has no shapes of operators; PyTorch's profiler "
                        "writes them with record_shapes=True");
  return NULL;
}

static struct pk_cell sizes_cell(const struct shapes *shapes, const uint64_t sizes[3]) {
  PK_AUTO(pk_buffer) text = {0};
  pk_roc_put_sizes(&text, sizes);
  uint32_t id = pk_strpool_intern(shapes->trace->names, pk_buffer_str(&text));
  return pk_roc_text_cell(shapes->trace, text.size ? id : PK_NO_ID);
}

static void add_row(const struct shapes *shapes, uint32_t id, struct pk_table *rows) {
  const struct pk_roc_trace *trace = shapes->trace;
  const struct pk_durations *durations = &shapes->durations.data[id];
  struct shape shape = shape_at(shapes, id);
  PK_ADD_ROW(rows, pk_roc_text_cell(trace, (uint32_t)shape.name), pk_number_cell(durations->calls),
             pk_number_cell(durations->total),
             pk_number_cell(pk_divide_rounded(durations->total, durations->calls)),
             pk_number_cell(durations->min), pk_number_cell(durations->max),
             sizes_cell(shapes, shape.grid), sizes_cell(shapes, shape.workgroup),
             pk_roc_number_cell(pk_roc_work_items(shape.grid)),
             pk_roc_number_cell(pk_roc_work_items(shape.workgroup)),
             pk_roc_number_cell(shape.workgroups), pk_roc_text_cell(trace, shape.operator_name),
             pk_roc_text_cell(trace, shape.input_shapes), pk_roc_number_cell(shape.resources[0]),
             pk_roc_number_cell(shape.resources[1]), pk_roc_number_cell(shape.resources[2]),
             pk_roc_number_cell(shape.resources[3]), pk_roc_number_cell(shape.resources[4]));
}

// People are spared the columns that the input has nothing for.
static void choose_columns(struct pk_column *columns, const struct pk_table *rows,
                           bool by_operator) {
  memcpy(columns, all_columns, sizeof all_columns);
  for (size_t column = GRID_COLUMN; column < PK_COUNT(all_columns); column++) {
    bool has_value = false;
    for (size_t row = 0; row < pk_table_size(rows); row++)
      has_value |= !rows->cells.data[row * rows->column_count + column].is_missing;
    if (column < VGPRS_COLUMN && (column >= OPERATOR_COLUMN) != by_operator)
      columns[column].key = columns[column].heading = NULL;
    else if (!has_value)
      columns[column].heading = NULL;
  }
}

struct pk_error *pk_roc_report_shapes(struct pk_roc_trace *trace,
                                      const struct pk_roc_report_options *options,
                                      struct pk_output *output) {
  PK_AUTO(shapes) shapes = {trace, options->grouping == PK_ROC_BY_OPERATOR,
                            .ids = pk_strpool_new()};
  PK_TRY(read_shapes(&shapes));
  struct pk_column columns[PK_COUNT(all_columns)];
  PK_AUTO(pk_roc_listing) listing = {PK_TABLE(columns)};
  for (uint32_t id = 0; id < shapes.durations.size; id++)
    if (shapes.durations.data[id].calls)
      add_row(&shapes, id, &listing.rows);
  choose_columns(columns, &listing.rows, shapes.by_operator);
  pk_table_sort(&listing.rows, TOTAL_COLUMN);
  if (options->format == PK_REPORT_TABLE)
    pk_roc_shorten_column(trace->names, &listing.rows, options->top, NAME_COLUMN,
                          shapes.by_operator ? NAME_WIDTH_BESIDE_SHAPES : NAME_WIDTH);
  if (shapes.lacks_operators)
    pk_put(
        &listing.note,
        "A kernel without an operator was launched outside any, or before the recording began.\n");
  return pk_roc_write_listing(&listing, options, output);
}
