// The tables that we read in a database, and where each role of their rows comes from.
//
// In SQL, the table itself is X. A table is read fastest if each source is a plain column, such as
// X.start, and each join is by id; so whatever can be derived from an id belongs in a lookup.
#ifndef PROFKIT_LIB_ROCM_DATABASE_TABLES_H
#define PROFKIT_LIB_ROCM_DATABASE_TABLES_H

#include "../input/schema.h"

// With a `table`, the source is an id in it, and the value is `result` for the row with that id.
struct pk_roc_value {
  const char *source, *table, *result;
};

// Of neighbouring columns with one role, the first that has a value counts.
struct pk_roc_column {
  enum pk_roc_role role;
  struct pk_roc_value value;
  struct pk_roc_value condition; // if it has a source, the column has a value only where this is 1
  bool is_optional;              // a database may lack what it names
};

// An outer join, which is made only if a source or a later join names its alias.
struct pk_roc_table_join {
  char alias;
  const char *table, *on;
  const char *key;   // if it is not `id`
  const char *setup; // statements that make the table, as a temporary one
};

enum { PK_ROC_JOIN_LIMIT = 6 };

struct pk_roc_table {
  const char *name;
  enum pk_roc_content content;
  const struct pk_roc_column *columns; // they end in one without a source
  struct pk_roc_table_join joins[PK_ROC_JOIN_LIMIT];
  struct pk_roc_value condition; // if it has a source, only rows for which this is 1 count
  bool has_titles;               // its columns have further roles, by the titles of the CSV files
  const char *unless;            // a table that, if it has rows, holds the same
};

// Each ends in one without a name.
extern const struct pk_roc_table pk_rocpd_tables[], pk_rocprof_tables[], pk_rpd_tables[];

// rocpd's counter values and their dispatches are read apart, and matched by the id of their event.
// That id takes the slot of a role which neither has.
#define PK_ROLE_EVENT_ID PK_ROLE_RANGE_ID
extern const struct pk_roc_table pk_rocpd_counted_dispatches;

// What one table has of one process. Texts are ids in the pool of names, and what the database does
// not say is PK_ROC_NONE.
struct pk_roc_stored_table {
  const struct pk_roc_table *table;
  struct pk_str suffix; // of its name in the file; it lives as long as the pool
  uint64_t guid, host, pid;
  bool is_shared; // the table has rows of other GUIDs too
};

#endif
