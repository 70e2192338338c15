#include "tables.h"

// rocpd's tables refer to each other by id and guid. Its own views drop rows whose references are
// null, so these use outer joins. The CSV's Correlation_Id is `stack_id`.
#define JOIN(table, alias, id)                                                                     \
  " LEFT JOIN rocpd_" table " " alias " ON " alias ".id = " id " AND " alias ".guid = X.guid"

#define OWNER "X.guid AS Guid, N.hostname AS Hostname, P.pid AS pid, T.tid AS tid"
#define JOIN_OWNER(of)                                                                             \
  JOIN("info_node", "N", of ".nid")                                                                \
  JOIN("info_process", "P", of ".pid") JOIN("info_thread", "T", of ".tid")

#define EVENT OWNER ", E.stack_id AS Correlation_Id, X.start AS BeginNs, X.\"end\" AS EndNs"
#define JOIN_EVENT JOIN_OWNER("X") JOIN("event", "E", "X.event_id")

#define MESSAGE_OR(name)                                                                           \
  "coalesce(CASE WHEN C.string LIKE 'MARKER%' AND json_valid(CAST(E.extdata AS TEXT)) THEN "       \
  "json_extract(CAST(E.extdata AS TEXT), '$.message') END, " name ")"

#define DISPATCH                                                                                   \
  EVENT ", S.display_name AS Kernel_Name, A.logical_index AS Agent_Id, X.dispatch_id, X.queue_id," \
        " X.stream_id, X.grid_size_x, X.grid_size_y, X.grid_size_z, X.workgroup_size_x,"           \
        " X.workgroup_size_y, X.workgroup_size_z"
#define JOIN_DISPATCH                                                                              \
  JOIN_EVENT JOIN("info_kernel_symbol", "S", "X.kernel_id") JOIN("info_agent", "A", "X.agent_id")

#define ALLOCATIONS(prefix, allocate, condition)                                                   \
  "SELECT " EVENT ", " prefix " || CASE X.type WHEN 'ALLOC' THEN " allocate " ELSE X.type END"     \
  " AS Operation, A.logical_index AS Agent_Id, X.size, X.address"                                  \
  " FROM rocpd_memory_allocate X" JOIN_EVENT JOIN("info_agent", "A",                               \
                                                  "X.agent_id") " WHERE " condition

#define V1(table, extra)                                                                           \
  "SELECT BeginNs, EndNs, pid, tid, Name, \"Index\" AS Correlation_Id" extra " FROM " table
#define V1_ON_DEVICE(table) "SELECT *, \"Index\" AS Correlation_Id FROM " table

// clang-format off
const struct pk_roc_table pk_roc_known_tables[] = {
    {"rocpd_info_agent", PK_HOLDS_DEVICES,
     "SELECT X.guid, N.hostname, X.logical_index AS Logical_Node_Id, X.type AS Agent_Type, X.name,"
     " X.product_name FROM rocpd_info_agent X" JOIN("info_node", "N", "X.nid")},
    {"rocpd_region", PK_HOLDS_CALLS,
     "SELECT " EVENT ", C.string AS Domain, " MESSAGE_OR("S.string") " AS Function,"
     " S.string AS Operation FROM rocpd_region X" JOIN_EVENT
     JOIN("string", "C", "E.category_id") JOIN("string", "S", "X.name_id")},
    {"rocpd_sample", PK_HOLDS_CALLS,
     "SELECT " OWNER ", E.stack_id AS Correlation_Id, X.timestamp AS BeginNs, X.timestamp AS EndNs,"
     " C.string AS Domain, " MESSAGE_OR("S.string") " AS Function"
     " FROM rocpd_sample X" JOIN("track", "K", "X.track_id") JOIN_OWNER("K")
     JOIN("event", "E", "X.event_id") JOIN("string", "C", "E.category_id")
     JOIN("string", "S", "K.name_id") " WHERE C.string LIKE 'MARKER%'"},
    {"rocpd_kernel_dispatch", PK_HOLDS_KERNELS,
     "SELECT " DISPATCH " FROM rocpd_kernel_dispatch X" JOIN_DISPATCH},
    {"rocpd_memory_copy", PK_HOLDS_COPIES,
     "SELECT " EVENT ", S.string AS Direction, A.logical_index AS Destination_Agent_Id,"
     " B.logical_index AS Source_Agent_Id, X.size, X.stream_id"
     " FROM rocpd_memory_copy X" JOIN_EVENT JOIN("string", "S", "X.name_id")
     JOIN("info_agent", "A", "X.dst_agent_id") JOIN("info_agent", "B", "X.src_agent_id")},
    {"rocpd_memory_allocate", PK_HOLDS_ALLOCATIONS,
     ALLOCATIONS("'MEMORY_ALLOCATION_' || CASE X.level WHEN 'VIRTUAL' THEN 'VMEM_' ELSE '' END",
                 "'ALLOCATE'", "X.level IS NOT 'SCRATCH'")},
    {"rocpd_memory_allocate", PK_HOLDS_SCRATCH,
     ALLOCATIONS("'SCRATCH_MEMORY_'", "'ALLOC'", "X.level IS 'SCRATCH'")},
    {"rocpd_pmc_event", PK_HOLDS_COUNTERS,
     "SELECT " DISPATCH ", I.name AS Counter_Name, V.value AS Counter_Value"
     " FROM (SELECT guid, event_id, pmc_id, total(value) AS value FROM rocpd_pmc_event"
     " GROUP BY guid, event_id, pmc_id) V"
     " JOIN rocpd_kernel_dispatch X ON X.event_id = V.event_id AND X.guid = V.guid"
     JOIN_DISPATCH JOIN("info_pmc", "I", "V.pmc_id")},

    {"HIP", PK_HOLDS_CALLS, V1("HIP", ", 'HIP_API' AS Domain")},
    {"HSA", PK_HOLDS_CALLS, V1("HSA", ", 'HSA_API' AS Domain")},
    {"rocTX", PK_HOLDS_CALLS,
     "SELECT BeginNs, EndNs, pid, tid, Name, 'MARKER_API' AS Domain FROM rocTX"},
    {"OPS", PK_HOLDS_KERNELS, V1_ON_DEVICE("OPS")},
    {"A", PK_HOLDS_KERNELS, "SELECT * FROM A", .unless = "OPS"},
    {"COPY", PK_HOLDS_COPIES, V1_ON_DEVICE("COPY")},
    {NULL},
};
// clang-format on
