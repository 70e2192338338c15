// Answers a simple query from the table's pages, on several threads. SQLite is asked only for rows
// that the pages do not give at once. Memory: about a megabyte per thread, and what btree.h says.
#ifndef PROFKIT_LIB_ROCM_DATABASE_PAGE_SCAN_H
#define PROFKIT_LIB_ROCM_DATABASE_PAGE_SCAN_H

#include "table_query.h"

// Gets the selected values of each row, in the order of their ids.
typedef struct pk_error *pk_roc_values_taker(void *context, const uint64_t *values);

// A query is simple if it selects plain columns of numbers, from tables that are keyed and joined
// by id or have the stretches of shared_tables.h. For any other, this does nothing and clears
// `can_scan_pages`.
struct pk_error *pk_roc_scan_pages(const struct pk_roc_table_query *query, unsigned threads,
                                   pk_roc_values_taker *take, void *context, bool *can_scan_pages);

#endif
