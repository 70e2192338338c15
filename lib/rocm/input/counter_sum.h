// The instances of one counter in one dispatch, for readers that add them up. Their number goes
// with the row, since a rate has to be averaged.
#ifndef PROFKIT_LIB_ROCM_INPUT_COUNTER_SUM_H
#define PROFKIT_LIB_ROCM_INPUT_COUNTER_SUM_H

#include "schema.h"

struct pk_roc_counter_sum {
  double value;
  uint64_t instances;
};

static inline void pk_roc_add_instances(struct pk_roc_counter_sum *sum,
                                        struct pk_roc_counter_sum more) {
  sum->value += more.value;
  sum->instances += more.instances;
}

static inline void pk_roc_put_counter_sum(uint64_t *row, struct pk_roc_counter_sum sum) {
  row[PK_ROLE_VALUE] = pk_roc_real_to_slot(sum.value);
  row[PK_ROLE_INSTANCES] = sum.instances;
}

#endif
