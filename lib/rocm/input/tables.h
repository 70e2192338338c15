// The tables that we read in a database, and the query for each.
#ifndef PROFKIT_LIB_ROCM_INPUT_TABLES_H
#define PROFKIT_LIB_ROCM_INPUT_TABLES_H

#include "schema.h"

struct pk_roc_table {
  const char *name;
  enum pk_roc_content content;
  // `~` stands for the suffix that rocpd gives the tables of one process. `{TABLE.COLUMN}` stands
  // for X.COLUMN, or for NULL in a database that lacks the column.
  const char *query;
  const char *unless; // a table that, if it has rows, holds the same
};

// Each ends in one without a name.
extern const struct pk_roc_table pk_rocpd_tables[], pk_rocprof_tables[];

// Gives the guid, host name and pid of each process.
extern const char pk_rocpd_process_query[];

#endif
