#include "tables.h"

#define TABLE(name) " \"rocpd_" name "~\" "

// rocpd's tables refer to each other by id and guid. Its own views drop rows whose references are
// null, so these use outer joins. The CSV's Correlation_Id is `stack_id`.
#define JOIN(table, alias, id)                                                                     \
  " LEFT JOIN" TABLE(table) alias " ON " alias ".id = " id " AND " alias ".guid = X.guid"

#define OWNER "X.guid AS owner, T.tid AS tid, E.stack_id AS Correlation_Id"
#define EVENT OWNER ", X.start AS BeginNs, X.\"end\" AS EndNs"
#define JOIN_EVENT JOIN("info_thread", "T", "X.tid") JOIN("event", "E", "X.event_id")

// A range's name is that of its operation, and its message is in the event.
#define CALL                                                                                       \
  "C.string AS Domain, S.string AS Operation, coalesce(CASE WHEN C.string LIKE 'MARKER%' AND "     \
  "json_valid(CAST(E.extdata AS TEXT)) THEN json_extract(CAST(E.extdata AS TEXT), '$.message') "   \
  "END, S.string) AS Function"

// The name from --kernel-rename is that of the dispatch's region.
#define DISPATCH                                                                                   \
  EVENT                                                                                            \
  ", coalesce(nullif(R.string, ''), S.display_name) AS Kernel_Name,"                               \
  " A.logical_index AS Agent_Id, X.dispatch_id, X.queue_id, X.stream_id, X.grid_size_x,"           \
  " X.grid_size_y, X.grid_size_z, X.workgroup_size_x, X.workgroup_size_y, X.workgroup_size_z"
#define JOIN_DISPATCH                                                                              \
  JOIN_EVENT JOIN("info_kernel_symbol", "S", "X.kernel_id") JOIN("info_agent", "A", "X.agent_id")  \
      JOIN("string", "R", "{rocpd_kernel_dispatch.region_name_id}")

#define ALLOCATIONS(prefix, allocate, condition)                                                   \
  "SELECT " EVENT ", " prefix " || CASE X.type WHEN 'ALLOC' THEN " allocate " ELSE X.type END"     \
  " AS Operation, A.logical_index AS Agent_Id, X.size, X.address"                                  \
  " FROM" TABLE("memory_allocate") "X" JOIN_EVENT JOIN("info_agent", "A",                          \
                                                       "X.agent_id") " WHERE " condition

#define V1(table, extra)                                                                           \
  "SELECT BeginNs, EndNs, pid, tid, Name, \"Index\" AS Correlation_Id" extra " FROM " table
#define V1_ON_DEVICE(table) "SELECT *, \"Index\" AS Correlation_Id FROM " table
// rocprof copies results.csv into a table, quotes and all.
#define V1_RESULTS(table) "SELECT *, trim(KernelName, '\"') AS Kernel_Name FROM " table

// clang-format off
const char pk_rocpd_process_query[] =
    "SELECT X.guid, N.hostname, min(X.pid) FROM" TABLE("info_process") "X"
    " LEFT JOIN" TABLE("info_node") "N ON N.guid = X.guid GROUP BY X.guid";

const struct pk_roc_table pk_rocpd_tables[] = {
    {"rocpd_info_agent", PK_HOLDS_DEVICES,
     "SELECT X.guid AS owner, {rocpd_info_agent.absolute_index} AS Node_Id,"
     " X.logical_index AS Logical_Node_Id, X.type AS Agent_Type, X.name, X.product_name"
     " FROM" TABLE("info_agent") "X"},
    {"rocpd_region", PK_HOLDS_CALLS,
     "SELECT " EVENT ", " CALL " FROM" TABLE("region") "X" JOIN_EVENT
     JOIN("string", "C", "E.category_id") JOIN("string", "S", "X.name_id")},
    {"rocpd_sample", PK_HOLDS_CALLS,
     "SELECT " OWNER ", X.timestamp AS BeginNs, X.timestamp AS EndNs, " CALL
     " FROM" TABLE("sample") "X" JOIN("track", "K", "X.track_id") JOIN("info_thread", "T", "K.tid")
     JOIN("event", "E", "X.event_id") JOIN("string", "C", "E.category_id")
     JOIN("string", "S", "K.name_id") " WHERE C.string LIKE 'MARKER%'"},
    {"rocpd_kernel_dispatch", PK_HOLDS_KERNELS,
     "SELECT " DISPATCH " FROM" TABLE("kernel_dispatch") "X" JOIN_DISPATCH},
    {"rocpd_memory_copy", PK_HOLDS_COPIES,
     "SELECT " EVENT ", S.string AS Direction, A.logical_index AS Destination_Agent_Id,"
     " B.logical_index AS Source_Agent_Id, X.size, X.stream_id"
     " FROM" TABLE("memory_copy") "X" JOIN_EVENT JOIN("string", "S", "X.name_id")
     JOIN("info_agent", "A", "X.dst_agent_id") JOIN("info_agent", "B", "X.src_agent_id")},
    {"rocpd_memory_allocate", PK_HOLDS_ALLOCATIONS,
     ALLOCATIONS("'MEMORY_ALLOCATION_' || CASE X.level WHEN 'VIRTUAL' THEN 'VMEM_' ELSE '' END",
                 "'ALLOCATE'", "X.level IS NOT 'SCRATCH'")},
    {"rocpd_memory_allocate", PK_HOLDS_SCRATCH,
     ALLOCATIONS("'SCRATCH_MEMORY_'", "'ALLOC'", "X.level IS 'SCRATCH'")},
    {"rocpd_pmc_event", PK_HOLDS_COUNTERS,
     "SELECT " DISPATCH ", I.name AS Counter_Name, V.value AS Counter_Value"
     " FROM (SELECT guid, event_id, pmc_id, total(value) AS value FROM" TABLE("pmc_event")
     " GROUP BY guid, event_id, pmc_id) V"
     " JOIN" TABLE("kernel_dispatch") "X ON X.event_id = V.event_id AND X.guid = V.guid"
     JOIN_DISPATCH JOIN("info_pmc", "I", "V.pmc_id")},
    {NULL},
};

const struct pk_roc_table pk_rocprof_tables[] = {
    {"HIP", PK_HOLDS_CALLS, V1("HIP", ", 'HIP_API' AS Domain")},
    {"HSA", PK_HOLDS_CALLS, V1("HSA", ", 'HSA_API' AS Domain")},
    {"rocTX", PK_HOLDS_CALLS,
     "SELECT BeginNs, EndNs, pid, tid, Name, 'MARKER_API' AS Domain FROM rocTX"},
    {"OPS", PK_HOLDS_KERNELS, V1_ON_DEVICE("OPS")},
    {"A", PK_HOLDS_KERNELS, V1_RESULTS("A"), .unless = "OPS"},
    {"KERN", PK_HOLDS_KERNELS, V1_RESULTS("KERN"), .unless = "OPS"},
    {"COPY", PK_HOLDS_COPIES, V1_ON_DEVICE("COPY")},
    {NULL},
};
// clang-format on
