// What the columns of a CSV file or a query's result mean, going by their titles.
#ifndef PROFKIT_LIB_ROCM_INPUT_SCHEMA_H
#define PROFKIT_LIB_ROCM_INPUT_SCHEMA_H

#include "cells.h"
#include "profkit/rocm/trace/event.h"
#include "profkit/support/base/error.h"
#include "profkit/support/base/strpool.h"
#include "profkit/support/base/vectors.h"

// In the order of pk_roc_detail, so that a level is all roles below some limit.
enum pk_roc_role {
  PK_ROLE_NAME,
  PK_ROLE_START,
  PK_ROLE_END,
  PK_ROLE_KIND,
  PK_ROLE_DOMAIN,
  PK_ROLE_OPERATION,
  PK_ROLE_GUID,
  PK_ROLE_RANGE_ID,

  PK_ROLE_PID,
  PK_ROLE_DEVICE,
  PK_ROLE_SOURCE_DEVICE,

  PK_ROLE_CORRELATION,
  PK_ROLE_THREAD,

  PK_ROLE_DISPATCH,
  PK_ROLE_QUEUE,
  PK_ROLE_STREAM,
  PK_ROLE_BYTES,
  PK_ROLE_ADDRESS,
  PK_ROLE_GRID_X,
  PK_ROLE_GRID_Y,
  PK_ROLE_GRID_Z,
  PK_ROLE_WORKGROUP_X,
  PK_ROLE_WORKGROUP_Y,
  PK_ROLE_WORKGROUP_Z,
  PK_ROLE_VGPRS,
  PK_ROLE_ACCUM_VGPRS,
  PK_ROLE_SGPRS,
  PK_ROLE_LDS_BYTES,
  PK_ROLE_SCRATCH_BYTES,
  PK_ROLE_SHAPES,
  PK_ROLE_GROUP,
  PK_ROLE_COUNTER,
  PK_ROLE_VALUE,
  PK_ROLE_INSTANCES, // that the value is the sum of, if the reader has added some up
  PK_ROLE_SOURCE_LINE,
  PK_ROLE_STALL_REASON,
  PK_ROLE_ISSUED,
  PK_ROLE_NODE,
  PK_ROLE_LOGICAL_NODE,
  PK_ROLE_DEVICE_TYPE,
  PK_ROLE_PRODUCT,
  PK_ROLE_COMPUTE_UNITS,
  PK_ROLE_DIES,
  PK_ROLE_WAVES_PER_UNIT,
  PK_ROLE_CALLS,
  PK_ROLE_TOTAL,
  PK_ROLES
};

#define PK_ROLE_BIT(role) (UINT64_C(1) << (role))
#define PK_NO_COLUMN SIZE_MAX

// Sources are read in this order.
enum pk_roc_content {
  PK_HOLDS_DEVICES,
  PK_HOLDS_CALLS,
  PK_HOLDS_MESSAGES,   // rocprofv2's roctx calls: a row for a push, and one for its pop
  PK_HOLDS_OPERATIONS, // rocprofv2's kernels and copies, mixed
  PK_HOLDS_KERNELS,    // perhaps with a column per counter
  PK_HOLDS_COPIES,
  PK_HOLDS_ALLOCATIONS,
  PK_HOLDS_SCRATCH,
  PK_HOLDS_COUNTERS,
  PK_HOLDS_SAMPLES,
  PK_HOLDS_STATISTICS,
  PK_HOLDS_UNKNOWN, // records of a ROCm profiler that no report is on
};

struct pk_roc_schema {
  enum pk_roc_content content;
  size_t columns[PK_ROLES];
  bool is_results; // of rocprof or rocprofv2: a row for each dispatch, perhaps with counters
  PK_VECTOR(size_t) counter_columns;
  PK_VECTOR(size_t) remark_columns; // have a counter's title, but text in the first rows
};

static inline void pk_roc_schema_cleanup(struct pk_roc_schema *schema) {
  free(schema->counter_columns.data);
  free(schema->remark_columns.data);
}

// Letter case, and a space or hyphen for an underscore, make no difference.
bool pk_roc_same_title(struct pk_str a, struct pk_str b);
size_t pk_roc_find_column(const struct pk_csv_cells *titles, const char *title);

// Returns whether the titles look like a ROCm profiler's.
bool pk_roc_schema_read(const struct pk_csv_cells *titles, struct pk_roc_schema *schema);

// Whether the columns that the content needs are there, once each.
struct pk_error *pk_roc_schema_check(const struct pk_csv_cells *titles,
                                     const struct pk_roc_schema *schema);

// A row is an array with a slot per role: a number, a text's id, a double's bits, or PK_ROC_NONE.
// Then come the name and value of each counter that has a column, and a last PK_ROC_NONE.
struct pk_roc_row_consumer {
  struct pk_strpool *names;
  uint64_t roles; // other slots stay empty; PK_ROLE_VALUE brings the counters' columns
  struct pk_error *(*take)(void *context, const uint64_t *row);
  void *context;
};

enum pk_roc_type {
  PK_TYPE_NUMBER,
  PK_TYPE_TIME,
  PK_TYPE_TEXT,
  PK_TYPE_ADDRESS,
  PK_TYPE_REAL,
  PK_TYPE_REMARK, // anything but a number; its value is PK_ROC_NONE
};

enum pk_roc_type pk_roc_role_type(enum pk_roc_role role);

struct pk_roc_field {
  size_t column, slot;
  enum pk_roc_type type;
};

// The columns that a consumer wants, and the row that it is given.
struct pk_roc_plan {
  PK_VECTOR(struct pk_roc_field) fields;
  struct pk_u64_vector row;
};

struct pk_roc_plan pk_roc_plan(const struct pk_csv_cells *titles,
                               const struct pk_roc_schema *schema,
                               const struct pk_roc_row_consumer *consumer);
void pk_roc_plan_cleanup(struct pk_roc_plan *plan);

static inline uint64_t pk_roc_real_to_slot(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline double pk_roc_slot_to_real(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

#endif
