#include "tables.h"

#include "../input/launch_calls.h"

// clang-format off
#define COLUMNS(...) ((const struct pk_roc_column[]){__VA_ARGS__, {0}})
#define STRING(id) {id, "rocpd_string", "string"}
#define STRING_IS(id, test) {id, "rocpd_string", "string " test}
#define TIMES {PK_ROLE_START, {"X.start"}}, {PK_ROLE_END, {"X.end"}}

// rocprofv3's rocpd. Its own views drop rows whose references are null, and we keep them.

#define EVENT {'E', "rocpd_event", "X.event_id"}
#define AGENT(id) {id, "rocpd_info_agent", "logical_index"}
#define SYMBOL(column) {"X.kernel_id", "rocpd_info_kernel_symbol", column}
#define IS_MARKER STRING_IS("E.category_id", "LIKE 'MARKER%'")
#define FROM_JSON(key) \
  "CASE WHEN json_valid(CAST(extdata AS TEXT)) THEN " \
  "json_extract(CAST(extdata AS TEXT), '$." key "') END"

// The CSV's Correlation_Id is `stack_id`.
#define ORIGIN(thread) \
  {PK_ROLE_THREAD, {thread, "rocpd_info_thread", "tid"}}, \
  {PK_ROLE_CORRELATION, {"E.stack_id"}}

// A range's name is that of its operation, and its message is in the event.
#define CALL(name) \
  {PK_ROLE_DOMAIN, STRING("E.category_id")}, \
  {PK_ROLE_OPERATION, STRING(name)}, \
  {PK_ROLE_NAME, {"X.event_id", "rocpd_event", FROM_JSON("message")}, IS_MARKER}, \
  {PK_ROLE_NAME, STRING(name)}

// The name from --kernel-rename is that of the dispatch's region.
#define DISPATCH \
  TIMES, ORIGIN("X.tid"), \
  {PK_ROLE_NAME, {"X.region_name_id", "rocpd_string", "nullif(string, '')"}, .is_optional = true}, \
  {PK_ROLE_NAME, SYMBOL("display_name")}, \
  {PK_ROLE_DEVICE, AGENT("X.agent_id")}, \
  {PK_ROLE_DISPATCH, {"X.dispatch_id"}}, \
  {PK_ROLE_QUEUE, {"X.queue_id"}}, \
  {PK_ROLE_STREAM, {"X.stream_id"}}, \
  {PK_ROLE_GRID_X, {"X.grid_size_x"}}, \
  {PK_ROLE_GRID_Y, {"X.grid_size_y"}}, \
  {PK_ROLE_GRID_Z, {"X.grid_size_z"}}, \
  {PK_ROLE_WORKGROUP_X, {"X.workgroup_size_x"}}, \
  {PK_ROLE_WORKGROUP_Y, {"X.workgroup_size_y"}}, \
  {PK_ROLE_WORKGROUP_Z, {"X.workgroup_size_z"}}, \
  {PK_ROLE_VGPRS, SYMBOL("arch_vgpr_count"), .is_optional = true}, \
  {PK_ROLE_ACCUM_VGPRS, SYMBOL("accum_vgpr_count"), .is_optional = true}, \
  {PK_ROLE_SGPRS, SYMBOL("sgpr_count"), .is_optional = true}, \
  {PK_ROLE_LDS_BYTES, {"X.group_segment_size"}, .is_optional = true}, \
  {PK_ROLE_SCRATCH_BYTES, {"X.private_segment_size"}, .is_optional = true}

#define ALLOCATION(prefix, allocate) \
  COLUMNS(TIMES, ORIGIN("X.tid"), \
          {PK_ROLE_NAME, {prefix " || CASE X.type WHEN 'ALLOC' THEN " allocate " ELSE X.type END"}}, \
          {PK_ROLE_DEVICE, AGENT("X.agent_id")}, \
          {PK_ROLE_BYTES, {"X.size"}}, \
          {PK_ROLE_ADDRESS, {"X.address"}})

const struct pk_roc_table pk_rocpd_tables[] = {
    {"rocpd_info_agent", PK_HOLDS_DEVICES,
     COLUMNS({PK_ROLE_NODE, {"X.absolute_index"}, .is_optional = true},
             {PK_ROLE_LOGICAL_NODE, {"X.logical_index"}},
             {PK_ROLE_DEVICE_TYPE, {"X.type"}},
             {PK_ROLE_NAME, {"X.name"}},
             {PK_ROLE_PRODUCT, {"X.product_name"}},
             {PK_ROLE_COMPUTE_UNITS, {FROM_JSON("cu_count")}, .is_optional = true},
             {PK_ROLE_DIES, {FROM_JSON("num_xcc")}, .is_optional = true},
             {PK_ROLE_WAVES_PER_UNIT, {FROM_JSON("max_waves_per_cu")}, .is_optional = true})},
    {"rocpd_region", PK_HOLDS_CALLS, COLUMNS(TIMES, ORIGIN("X.tid"), CALL("X.name_id")), {EVENT}},
    {"rocpd_sample", PK_HOLDS_CALLS,
     COLUMNS({PK_ROLE_START, {"X.timestamp"}}, {PK_ROLE_END, {"X.timestamp"}},
             ORIGIN("T.tid"), CALL("T.name_id")),
     {EVENT, {'T', "rocpd_track", "X.track_id"}}, IS_MARKER},
    {"rocpd_kernel_dispatch", PK_HOLDS_KERNELS, COLUMNS(DISPATCH), {EVENT}},
    {"rocpd_memory_copy", PK_HOLDS_COPIES,
     COLUMNS(TIMES, ORIGIN("X.tid"),
             {PK_ROLE_NAME, STRING("X.name_id")},
             {PK_ROLE_DEVICE, AGENT("X.dst_agent_id")},
             {PK_ROLE_SOURCE_DEVICE, AGENT("X.src_agent_id")},
             {PK_ROLE_BYTES, {"X.size"}},
             {PK_ROLE_STREAM, {"X.stream_id"}}),
     {EVENT}},
    {"rocpd_memory_allocate", PK_HOLDS_ALLOCATIONS,
     ALLOCATION("'MEMORY_ALLOCATION_' || CASE X.level WHEN 'VIRTUAL' THEN 'VMEM_' ELSE '' END",
                "'ALLOCATE'"),
     {EVENT}, {"X.level IS NOT 'SCRATCH'"}},
    {"rocpd_memory_allocate", PK_HOLDS_SCRATCH, ALLOCATION("'SCRATCH_MEMORY_'", "'ALLOC'"),
     {EVENT}, {"X.level IS 'SCRATCH'"}},
    {"rocpd_pmc_event", PK_HOLDS_COUNTERS,
     COLUMNS({PK_ROLE_EVENT_ID, {"X.event_id"}},
             {PK_ROLE_COUNTER, {"X.pmc_id", "rocpd_info_pmc", "name"}},
             {PK_ROLE_VALUE, {"X.value"}})},
    {NULL},
};

const struct pk_roc_table pk_rocpd_counted_dispatches = {
    "rocpd_kernel_dispatch", PK_HOLDS_KERNELS,
    COLUMNS(DISPATCH, {PK_ROLE_EVENT_ID, {"X.event_id"}}), {EVENT}};

// rocprof.

#define INDEX {PK_ROLE_CORRELATION, {"X.\"Index\""}}
#define V1_CALL(domain) \
  {PK_ROLE_START, {"X.BeginNs"}}, {PK_ROLE_END, {"X.EndNs"}}, {PK_ROLE_PID, {"X.pid"}}, \
  {PK_ROLE_THREAD, {"X.tid"}}, {PK_ROLE_NAME, {"X.Name"}}, {PK_ROLE_DOMAIN, {"'" domain "'"}}
// rocprof copies results.csv into a table, quotes and all.
#define V1_RESULTS COLUMNS({PK_ROLE_NAME, {"trim(X.KernelName, '\"')"}})

const struct pk_roc_table pk_rocprof_tables[] = {
    {"HIP", PK_HOLDS_CALLS, COLUMNS(V1_CALL("HIP_API"), INDEX)},
    {"HSA", PK_HOLDS_CALLS, COLUMNS(V1_CALL("HSA_API"), INDEX)},
    {"rocTX", PK_HOLDS_CALLS, COLUMNS(V1_CALL("MARKER_API"))},
    {"OPS", PK_HOLDS_KERNELS, COLUMNS(INDEX), .has_titles = true},
    {"A", PK_HOLDS_KERNELS, V1_RESULTS, .has_titles = true, .unless = "OPS"},
    {"KERN", PK_HOLDS_KERNELS, V1_RESULTS, .has_titles = true, .unless = "OPS"},
    {"COPY", PK_HOLDS_COPIES, COLUMNS(INDEX), .has_titles = true},
    {NULL},
};

// rocmProfileData's .rpd. The id of a call serves as the correlation id.

#define IS_RANGE STRING_IS("X.apiName_id", "= 'UserMarker'")
#define IS_COPY "(string LIKE '%copy%' OR string LIKE '%fill%' OR string LIKE '%mem%')"
#define DOMAIN_OF_CALL \
  "CASE WHEN string = 'UserMarker' THEN 'MARKER_API'" \
  " WHEN string GLOB 'hip[A-Z]*' OR string GLOB '__hip*'" \
  "   OR string GLOB 'cuda[A-Z]*' OR string GLOB 'cu[A-Z]*' THEN 'HIP_API'" \
  " WHEN string GLOB 'hsa_*' THEN 'HSA_API'" \
  " WHEN string GLOB 'nccl*' THEN 'RCCL_API' ELSE 'OTHER_API' END"

// An operation without a call goes to the first process that launched any on its GPU.
#define PROCESS_OF_GPU \
  "CREATE TEMP TABLE process_of_gpu (id PRIMARY KEY, pid);" \
  "INSERT OR IGNORE INTO process_of_gpu SELECT gpuId, pid" \
  " FROM rocpd_op O JOIN call_of_operation L ON L.id = O.id JOIN rocpd_api A ON A.id = api_id" \
  " WHERE gpuId IN (SELECT gpuId FROM rocpd_op WHERE id NOT IN (SELECT id FROM call_of_operation))"

// The file has no index from an operation to its call.
#define LAUNCH \
  {'L', "call_of_operation", "X.id", \
   .setup = "CREATE TEMP TABLE call_of_operation (id INTEGER PRIMARY KEY, api_id);" \
            "INSERT OR IGNORE INTO call_of_operation" \
            " SELECT op_id, api_id FROM rocpd_api_ops WHERE typeof(op_id) = 'integer'"}, \
  {'A', "rocpd_api", "L.api_id"}, \
  {'G', "process_of_gpu", "X.gpuId", .setup = PROCESS_OF_GPU}
#define OPERATION \
  TIMES, \
  {PK_ROLE_DEVICE, {"X.gpuId"}}, \
  {PK_ROLE_QUEUE, {"X.queueId"}}, \
  {PK_ROLE_CORRELATION, {"L.api_id"}}, \
  {PK_ROLE_PID, {"coalesce(A.pid, G.pid)"}}, \
  {PK_ROLE_THREAD, {"A.tid"}}
#define OPTIONAL(role, source) {role, {source}, .is_optional = true}
#define SIZES(axis) \
  OPTIONAL(PK_ROLE_WORKGROUP_##axis, "nullif(K.workgroup" #axis ", 0)"), \
  OPTIONAL(PK_ROLE_GRID_##axis, \
           "nullif(K.grid" #axis " * CASE WHEN N.string IN ('" PK_ROC_EXT_LAUNCH "'," \
           " '" PK_ROC_HCC_LAUNCH "') THEN 1 ELSE K.workgroup" #axis " END, 0)")

const struct pk_roc_table pk_rpd_tables[] = {
    {"rocpd_api", PK_HOLDS_CALLS,
     COLUMNS(TIMES,
             {PK_ROLE_PID, {"X.pid"}},
             {PK_ROLE_THREAD, {"X.tid"}},
             {PK_ROLE_CORRELATION, {"X.id"}},
             {PK_ROLE_DOMAIN, {"X.apiName_id", "rocpd_string", DOMAIN_OF_CALL}},
             // Schema 3 keeps the arguments in a table of their own.
             {PK_ROLE_NAME, {"X.args_id", "rocpd_ustring", "string"}, IS_RANGE, .is_optional = true},
             {PK_ROLE_NAME, STRING("X.args_id"), IS_RANGE},
             {PK_ROLE_NAME, STRING("X.apiName_id")}),
     // The tracer logs its own work as calls.
     .condition = STRING_IS("X.apiName_id",
                            "NOT GLOB '*Table::*' AND string <> 'hcc_activity_callback'")},
    {"rocpd_op", PK_HOLDS_KERNELS,
     COLUMNS(OPERATION, SIZES(X), SIZES(Y), SIZES(Z),
             {PK_ROLE_NAME, {"X.description_id", "rocpd_string", "nullif(string, '')"}},
             {PK_ROLE_NAME, STRING("X.opType_id")},
             OPTIONAL(PK_ROLE_LDS_BYTES, "K.groupSegmentSize"),
             OPTIONAL(PK_ROLE_SCRATCH_BYTES, "K.privateSegmentSize"),
             OPTIONAL(PK_ROLE_VGPRS, "C.vgpr"),
             OPTIONAL(PK_ROLE_SGPRS, "C.sgpr")),
     {LAUNCH,
      {'N', "rocpd_string", "A.apiName_id"},
      {'K', "rocpd_kernelapi", "L.api_id", .key = "api_ptr_id"},
      {'C', "rocpd_kernelcodeobject", "K.codeObject_id"}},
     STRING_IS("X.opType_id", "NOT IN ('Barrier', 'Marker') AND NOT " IS_COPY)},
    {"rocpd_op", PK_HOLDS_COPIES,
     COLUMNS(OPERATION, {PK_ROLE_NAME, STRING("X.opType_id")}, OPTIONAL(PK_ROLE_BYTES, "C.size")),
     {LAUNCH, {'C', "rocpd_copyapi", "L.api_id", .key = "api_ptr_id"}},
     {"X.opType_id", "rocpd_string", IS_COPY}},
    {NULL},
};
// clang-format on
