// What the reports share.
#ifndef PROFKIT_LIB_ROCM_REPORT_H
#define PROFKIT_LIB_ROCM_REPORT_H

#include "profkit/rocm/reports.h"
#include "profkit/support/rows.h"
#include "profkit/support/sorter.h"
#include "state.h"

static inline struct pk_cell pk_roc_text_cell(const struct pk_roc_trace *trace, uint32_t text) {
  return text == PK_NO_ID ? (struct pk_cell){.is_missing = true}
                          : pk_name_cell(pk_roc_text(trace, text));
}

static inline struct pk_cell pk_roc_number_cell(uint64_t number) {
  return pk_cell_if(number != PK_ROC_NONE, pk_number_cell(number));
}

// All devices, by host and number, for the caller to free.
uint32_t *pk_roc_devices_in_order(const struct pk_roc_trace *trace);

// For a sorter of structs of one size. `has_item` is false after the last.
#define PK_SORTER_ADD(sorter, key, item)                                                           \
  pk_sorter_add(sorter, key, (struct pk_str){(const char *)&(item), sizeof(item)})

static inline struct pk_error *pk_roc_next_sorted(struct pk_sorter *sorter, uint64_t *key,
                                                  void *item, bool *has_item) {
  struct pk_str bytes;
  PK_TRY(pk_sorter_next(sorter, key, &bytes));
  *has_item = bytes.data;
  if (bytes.data)
    memcpy(item, bytes.data, bytes.size);
  return NULL;
}

#endif
