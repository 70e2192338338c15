// Reads rocpd's counters as a row for each dispatch and counter. The database has a row for each
// instance of a counter, and no index from those to their dispatch. Memory: two sorters.
#ifndef PROFKIT_LIB_ROCM_DATABASE_PMC_EVENTS_H
#define PROFKIT_LIB_ROCM_DATABASE_PMC_EVENTS_H

#include "table_rows.h"

struct pk_error *pk_roc_read_pmc_events(struct pk_roc_database *database,
                                        const struct pk_roc_stored_table *stored, unsigned threads,
                                        const struct pk_roc_row_consumer *consumer);

#endif
