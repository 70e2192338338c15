#include "schema.h"

#include "counter_titles.h"

#include <ctype.h>

// Titles are in order of preference.
static const struct {
  enum pk_roc_type type;
  const char *titles[9];
} roles[PK_ROLES] = {
    [PK_ROLE_NAME] = {PK_TYPE_TEXT,
                      {"Kernel_Name", "KernelName", "Function", "Direction", "Operation", "Message",
                       "Instruction", "Name"}},
    [PK_ROLE_START] = {PK_TYPE_TIME,
                       {"Start_Timestamp", "BeginNs", "Sample_Timestamp", "Timestamp"}},
    [PK_ROLE_END] = {PK_TYPE_TIME, {"End_Timestamp", "Stop_Timestamp", "EndNs"}},
    [PK_ROLE_KIND] = {PK_TYPE_TEXT, {"Kind"}},
    [PK_ROLE_DOMAIN] = {PK_TYPE_TEXT, {"Domain", "Category"}},
    [PK_ROLE_OPERATION] = {PK_TYPE_TEXT, {"Operation"}},
    [PK_ROLE_GUID] = {PK_TYPE_TEXT, {"Guid"}},
    [PK_ROLE_RANGE_ID] = {PK_TYPE_NUMBER, {"ROCTX_ID"}},
    [PK_ROLE_PID] = {PK_TYPE_NUMBER, {"Process_Id", "pid"}},
    [PK_ROLE_DEVICE] = {PK_TYPE_TEXT, {"Agent_Id", "Destination_Agent_Id", "GPU_ID", "dev-id"}},
    [PK_ROLE_SOURCE_DEVICE] = {PK_TYPE_TEXT, {"Source_Agent_Id"}},
    [PK_ROLE_CORRELATION] = {PK_TYPE_NUMBER, {"Correlation_Id"}},
    [PK_ROLE_THREAD] = {PK_TYPE_NUMBER, {"Thread_Id", "tid"}},
    [PK_ROLE_DISPATCH] = {PK_TYPE_NUMBER, {"Dispatch_Id", "Index"}},
    [PK_ROLE_QUEUE] = {PK_TYPE_NUMBER, {"Queue_Id"}},
    [PK_ROLE_STREAM] = {PK_TYPE_NUMBER, {"Stream_Id"}},
    [PK_ROLE_BYTES] = {PK_TYPE_NUMBER, {"Allocation_Size", "Bytes", "Size"}},
    [PK_ROLE_ADDRESS] = {PK_TYPE_ADDRESS, {"Address", "Starting_Address", "PC_Sample"}},
    [PK_ROLE_GRID_X] = {PK_TYPE_NUMBER, {"Grid_Size_X", "Grid_Size", "grd"}},
    [PK_ROLE_GRID_Y] = {PK_TYPE_NUMBER, {"Grid_Size_Y"}},
    [PK_ROLE_GRID_Z] = {PK_TYPE_NUMBER, {"Grid_Size_Z"}},
    [PK_ROLE_WORKGROUP_X] = {PK_TYPE_NUMBER, {"Workgroup_Size_X", "Workgroup_Size", "wgr"}},
    [PK_ROLE_WORKGROUP_Y] = {PK_TYPE_NUMBER, {"Workgroup_Size_Y"}},
    [PK_ROLE_WORKGROUP_Z] = {PK_TYPE_NUMBER, {"Workgroup_Size_Z"}},
    [PK_ROLE_VGPRS] = {PK_TYPE_NUMBER, {"VGPR_Count", "Arch_VGPR", "vgpr"}},
    [PK_ROLE_ACCUM_VGPRS] = {PK_TYPE_NUMBER, {"Accum_VGPR_Count", "Accum_VGPR"}},
    [PK_ROLE_SGPRS] = {PK_TYPE_NUMBER, {"SGPR_Count", "SGPR"}},
    [PK_ROLE_LDS_BYTES] = {PK_TYPE_NUMBER,
                           {"LDS_Block_Size", "Group_Segment_Size", "LDS_Per_Workgroup", "lds"}},
    [PK_ROLE_SCRATCH_BYTES] = {PK_TYPE_NUMBER,
                               {"Scratch_Size", "Private_Segment_Size", "Scratch_Per_Workitem",
                                "scr"}},
    [PK_ROLE_SHAPES] = {PK_TYPE_TEXT},
    [PK_ROLE_GROUP] = {PK_TYPE_TEXT},
    [PK_ROLE_COUNTER] = {PK_TYPE_TEXT, {"Counter_Name"}},
    [PK_ROLE_VALUE] = {PK_TYPE_REAL, {"Counter_Value"}},
    [PK_ROLE_SOURCE_LINE] = {PK_TYPE_TEXT, {"Instruction_Comment"}},
    [PK_ROLE_STALL_REASON] = {PK_TYPE_TEXT, {"Stall_Reason"}},
    [PK_ROLE_ISSUED] = {PK_TYPE_NUMBER, {"Wave_Issued_Instruction"}},
    [PK_ROLE_NODE] = {PK_TYPE_NUMBER, {"Node_Id"}},
    [PK_ROLE_LOGICAL_NODE] = {PK_TYPE_NUMBER, {"Logical_Node_Id"}},
    [PK_ROLE_DEVICE_TYPE] = {PK_TYPE_TEXT, {"Agent_Type"}},
    [PK_ROLE_PRODUCT] = {PK_TYPE_TEXT, {"Product_Name"}},
    [PK_ROLE_COMPUTE_UNITS] = {PK_TYPE_NUMBER, {"Cu_Count"}},
    [PK_ROLE_DIES] = {PK_TYPE_NUMBER, {"Num_Xcc"}},
    [PK_ROLE_WAVES_PER_UNIT] = {PK_TYPE_NUMBER, {"Max_Waves_Per_Cu"}},
    [PK_ROLE_CALLS] = {PK_TYPE_NUMBER, {"Calls"}},
    [PK_ROLE_TOTAL] = {PK_TYPE_NUMBER, {"TotalDurationNs", "Total_Duration_Ns", "Duration (nsec)"}},
};

// The first title that is present decides. Some of them only a ROCm profiler would write.
static const struct {
  const char *title;
  enum pk_roc_content content;
  bool is_telling;
} signatures[] = {
    {"TotalDurationNs", PK_HOLDS_STATISTICS, true},
    {"Total_Duration_Ns", PK_HOLDS_STATISTICS, true},
    {"Duration (nsec)", PK_HOLDS_STATISTICS, true},
    {"Logical_Node_Id", PK_HOLDS_DEVICES, true},
    {"Counter_Name", PK_HOLDS_COUNTERS, true},
    {"Sample_Timestamp", PK_HOLDS_SAMPLES, true},
    {"PC_Sample", PK_HOLDS_SAMPLES, true},
    {"ROCTX_ID", PK_HOLDS_MESSAGES, true},
    {"Kernel_Name", PK_HOLDS_KERNELS},
    {"KernelName", PK_HOLDS_KERNELS},
    {"Function", PK_HOLDS_CALLS},
    {"Direction", PK_HOLDS_COPIES},
    {"Alloc_Flags", PK_HOLDS_SCRATCH},
    {"Operation", PK_HOLDS_ALLOCATIONS},
};

// In the results of rocprof and rocprofv2, any column that is neither here nor a role is a counter.
static const char *const dispatch_facts[] = {
    "",           "queue-index", "fbar",      "wave_size", "sig",      "obj",        "DispatchNs",
    "CompleteNs", "DurationNs",  "Kernel_Id", "XCC_Index", "Hostname", "Unnamed: 0",
};

enum pk_roc_type pk_roc_role_type(enum pk_roc_role role) { return roles[role].type; }

static int fold(char c) { return c == ' ' || c == '-' ? '_' : tolower((unsigned char)c); }

static bool are_same(struct pk_str a, struct pk_str b) {
  for (size_t i = 0; a.size == b.size && i < a.size; i++)
    if (fold(a.data[i]) != fold(b.data[i]))
      return false;
  return a.size == b.size;
}

bool pk_roc_same_title(struct pk_str a, struct pk_str b) {
  return are_same(pk_csv_bare(a), pk_csv_bare(b));
}

static size_t find_from(const struct pk_csv_cells *titles, struct pk_str title, size_t from) {
  for (size_t column = from; column < titles->size; column++)
    if (titles->data[column].size >= title.size &&
        are_same(pk_csv_bare(titles->data[column]), title))
      return column;
  return PK_NO_COLUMN;
}

size_t pk_roc_find_column(const struct pk_csv_cells *titles, const char *title) {
  return find_from(titles, pk_str_of(title), 0);
}

static bool has(const struct pk_roc_schema *schema, enum pk_roc_role role) {
  return schema->columns[role] != PK_NO_COLUMN;
}

static bool is_counter(struct pk_str title) {
  for (size_t role = 0; role < PK_ROLES; role++)
    for (const char *const *known = roles[role].titles; *known; known++)
      if (pk_roc_same_title(title, pk_str_of(*known)))
        return false;
  for (size_t i = 0; i < PK_COUNT(dispatch_facts); i++)
    if (pk_roc_same_title(title, pk_str_of(dispatch_facts[i])))
      return false;
  return true;
}

// A numbered column that is no counter shows that the passes of rocprof-compute were joined.
static void find_counter_columns(const struct pk_csv_cells *titles, struct pk_roc_schema *schema) {
  bool is_joined = false;
  for (size_t column = 0; column < titles->size; column++) {
    struct pk_str title = pk_csv_bare(titles->data[column]), stem = pk_roc_unnumbered_title(title);
    if (!is_counter(title))
      continue;
    if (stem.size < title.size && !is_counter(stem))
      is_joined = true;
    else
      PK_PUSH(schema->counter_columns, column);
  }
  if (is_joined)
    schema->counter_columns.size = pk_roc_drop_repeated_counters(
        titles, schema->counter_columns.data, schema->counter_columns.size);
}

static void assign_roles(const struct pk_csv_cells *titles, struct pk_roc_schema *schema) {
  for (size_t role = 0; role < PK_ROLES; role++) {
    size_t *column = &schema->columns[role];
    *column = PK_NO_COLUMN;
    for (const char *const *title = roles[role].titles; *title && *column == PK_NO_COLUMN; title++)
      *column = pk_roc_find_column(titles, *title);
  }
}

bool pk_roc_schema_read(const struct pk_csv_cells *titles, struct pk_roc_schema *schema) {
  assign_roles(titles, schema);
  size_t match = 0;
  while (match < PK_COUNT(signatures) &&
         pk_roc_find_column(titles, signatures[match].title) == PK_NO_COLUMN)
    match++;
  bool has_signature = match < PK_COUNT(signatures);
  schema->content = has_signature ? signatures[match].content : PK_HOLDS_CALLS;
  if (has(schema, PK_ROLE_DOMAIN) && has(schema, PK_ROLE_OPERATION) &&
      (schema->content == PK_HOLDS_KERNELS || schema->content == PK_HOLDS_ALLOCATIONS))
    schema->content = PK_HOLDS_OPERATIONS;
  else
    schema->columns[PK_ROLE_OPERATION] = PK_NO_COLUMN;

  if (!has(schema, PK_ROLE_NAME) && !has_signature)
    schema->content = PK_HOLDS_UNKNOWN;
  if (schema->content < PK_HOLDS_KERNELS ||
      (schema->content > PK_HOLDS_SCRATCH && schema->content < PK_HOLDS_STATISTICS))
    schema->columns[PK_ROLE_KIND] = PK_NO_COLUMN;

  bool is_results = schema->is_results =
      schema->content == PK_HOLDS_KERNELS && pk_roc_find_column(titles, "GPU_ID") != PK_NO_COLUMN;
  schema->counter_columns.size = schema->remark_columns.size = 0;
  if (is_results)
    find_counter_columns(titles, schema);
  return is_results || (has_signature && signatures[match].is_telling) ||
         has_signature + has(schema, PK_ROLE_START) + has(schema, PK_ROLE_END) >= 2;
}

static uint64_t needed_roles(const struct pk_roc_schema *schema) {
  uint64_t name = PK_ROLE_BIT(PK_ROLE_NAME), start = PK_ROLE_BIT(PK_ROLE_START);
  bool is_timed = has(schema, PK_ROLE_START) || has(schema, PK_ROLE_END);
  uint64_t times = start | PK_ROLE_BIT(PK_ROLE_END);
  uint64_t counted = name | PK_ROLE_BIT(PK_ROLE_DISPATCH) | (is_timed ? times : 0);
  switch (schema->content) {
  case PK_HOLDS_STATISTICS:
  case PK_HOLDS_DEVICES:
    return 0;
  case PK_HOLDS_SAMPLES:
    return start | (has(schema, PK_ROLE_ADDRESS) ? 0 : name);
  case PK_HOLDS_MESSAGES:
    return start | name;
  case PK_HOLDS_COUNTERS:
    return counted | PK_ROLE_BIT(PK_ROLE_VALUE);
  default:
    return schema->counter_columns.size ? counted : name | times;
  }
}

struct pk_error *pk_roc_schema_check(const struct pk_csv_cells *titles,
                                     const struct pk_roc_schema *schema) {
  uint64_t needed = needed_roles(schema);
  for (size_t role = 0; role < PK_ROLES; role++) {
    size_t column = schema->columns[role];
    if (column == PK_NO_COLUMN && needed & PK_ROLE_BIT(role))
      return pk_error_new("the header has no column %s%s", roles[role].titles[0],
                          role == PK_ROLE_NAME ? ", Function, Direction or Operation" : "");
    if (column == PK_NO_COLUMN)
      continue;
    struct pk_str title = pk_csv_bare(titles->data[column]);
    if (find_from(titles, title, column + 1) != PK_NO_COLUMN)
      return pk_error_new("the header has two columns named %.*s", PK_EXCERPT(title));
  }
  return NULL;
}

struct pk_roc_plan pk_roc_plan(const struct pk_csv_cells *titles,
                               const struct pk_roc_schema *schema,
                               const struct pk_roc_row_consumer *consumer) {
  struct pk_roc_plan plan = {0};
  for (size_t role = 0; role < PK_ROLES; role++) {
    PK_PUSH(plan.row, PK_ROC_NONE);
    if (consumer->roles & PK_ROLE_BIT(role) && has(schema, (enum pk_roc_role)role))
      PK_PUSH(plan.fields, (struct pk_roc_field){schema->columns[role], role, roles[role].type});
  }
  size_t counters = consumer->roles & PK_ROLE_BIT(PK_ROLE_VALUE) ? schema->counter_columns.size : 0;
  for (size_t i = 0; i < counters; i++) {
    size_t column = schema->counter_columns.data[i];
    PK_PUSH(plan.row, pk_strpool_intern(consumer->names, pk_roc_counter_title(titles, column)));
    PK_PUSH(plan.fields, (struct pk_roc_field){column, plan.row.size, PK_TYPE_REAL});
    PK_PUSH(plan.row, PK_ROC_NONE);
  }
  if (consumer->roles & PK_ROLE_BIT(PK_ROLE_VALUE))
    PK_FOR_EACH (column, schema->remark_columns)
      PK_PUSH(plan.fields, (struct pk_roc_field){*column, plan.row.size, PK_TYPE_REMARK});
  PK_PUSH(plan.row, PK_ROC_NONE);
  return plan;
}

void pk_roc_plan_cleanup(struct pk_roc_plan *plan) {
  free(plan->fields.data);
  pk_u64_vector_cleanup(&plan->row);
}
