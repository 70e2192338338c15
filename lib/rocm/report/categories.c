// Kernel time by the sort of work, such as matrix products or communication.
#include "listings.h"
#include "totals.h"

static const struct pk_column columns[] = {
    [PK_CATEGORY_NAME] = {"name", "Category", PK_COLUMN_NAME},
    [PK_CATEGORY_KERNELS] = {"kernels", "Kernels", PK_COLUMN_COUNT},
    [PK_CATEGORY_TOTAL] = {"total_ns", "Total", PK_COLUMN_NANOSECONDS},
    [PK_CATEGORY_SHARE] = {"percentage", "Share", PK_COLUMN_PERCENT},
};

struct sum {
  uint64_t kernels;
  pk_u128 time;
};

void pk_roc_list_categories(struct pk_roc_trace *trace, const struct pk_stats *kernels,
                            struct pk_roc_listing *listing) {
  PK_AUTO(pk_idmap) ids = {0};
  PK_AUTO_VECTOR(struct sum) sums = {0};
  PK_FOR_EACH (name, kernels->ranking) {
    uint32_t id = pk_idmap_intern(&ids, pk_roc_category(&trace->categories, *name));
    PK_GROW_TO(sums, id);
    sums.data[id].kernels += kernels->by_name.data[*name].calls;
    sums.data[id].time += kernels->by_name.data[*name].total;
  }
  listing->rows = PK_TABLE(columns);
  for (size_t id = 0; id < sums.size; id++)
    PK_ADD_ROW(&listing->rows, pk_roc_text_cell(trace, (uint32_t)ids.keys.data[id]),
               pk_number_cell(sums.data[id].kernels), pk_number_cell(sums.data[id].time),
               pk_percent_cell(sums.data[id].time, kernels->total));
  pk_table_sort(&listing->rows, PK_CATEGORY_TOTAL);
}

struct pk_error *pk_roc_read_categories(struct pk_roc_trace *trace,
                                        struct pk_roc_listing *listing) {
  PK_AUTO(pk_roc_totals) totals = {0};
  pk_roc_totals_start(&totals, trace, false);
  const unsigned kinds = PK_ROC_ONLY(PK_ROC_KERNEL);
  PK_TRY(pk_roc_scan(trace,
                     &(struct pk_roc_query){kinds, PK_ROC_TIMES, 0, pk_roc_totals_add, &totals}));
  PK_TRY(pk_roc_require(trace, kinds));
  pk_roc_totals_rank(&totals);
  pk_roc_list_categories(trace, &totals.groups[PK_ROC_KERNEL], listing);
  return NULL;
}

struct pk_error *pk_roc_report_categories(struct pk_roc_trace *trace,
                                          const struct pk_roc_report_options *options,
                                          struct pk_output *output) {
  PK_AUTO(pk_roc_listing) listing = {0};
  PK_TRY(pk_roc_read_categories(trace, &listing));
  return pk_roc_write_listing(&listing, options, output);
}
