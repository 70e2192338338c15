#include "findings.h"

#include "profkit/support/base/escape.h"

static void put_leading_category(struct pk_buffer *out, const struct pk_table *categories) {
  enum { NAME_LIMIT = 30 };
  const struct pk_cell *first = categories->cells.data;
  pk_u128 total = 0;
  for (size_t row = 0; row < pk_table_size(categories); row++)
    total += (pk_u128)first[row * categories->column_count + PK_CATEGORY_TOTAL].integer;
  pk_roc_put_share(out, (pk_u128)first[PK_CATEGORY_TOTAL].integer, total);
  struct pk_str name = first[PK_CATEGORY_NAME].name;
  if (pk_str_equal(name, PK_STR("other"))) {
    pk_put(out, " of kernel time is in kernels of no known category");
  } else {
    pk_put(out, " of kernel time is ");
    pk_put_printable(out, pk_utf8_prefix(name, NAME_LIMIT), "");
  }
}

void pk_roc_put_findings(struct pk_buffer *out, const struct pk_roc_trace *trace,
                         const struct pk_roc_idle_totals *idle, const struct pk_table *categories,
                         const struct pk_roc_arrivals *arrivals) {
  if (!(trace->kinds_found & PK_ROC_ONLY(PK_ROC_KERNEL)) && trace->kinds_found & PK_ROC_HOST_KINDS)
    pk_put(out, "No kernels were recorded; prof-report shows where the host's time goes.\n");
  if (!pk_table_size(categories))
    return;
  if (idle && idle->idle && 4 * idle->idle >= idle->span) {
    pk_roc_put_idle_finding(out, idle);
  } else {
    if (idle && idle->span) {
      pk_roc_put_share(out, idle->span - idle->idle, idle->span);
      pk_put(out, " busy, and ");
    }
    put_leading_category(out, categories);
  }
  pk_put(out, ".\n");
  if (idle && idle->exposed_communication && 10 * idle->exposed_communication >= idle->span) {
    pk_roc_put_share(out, idle->exposed_communication, idle->span);
    pk_put(out, " of the time goes to communication that no compute hides (");
    pk_put_duration(out, (__int128)idle->exposed_communication);
    pk_put(out, ").\n");
  }
  // Some rank is always last, which matters only if the others lose time by it.
  pk_u128 wait = 0;
  PK_FOR_EACH (totals, arrivals->by_process)
    wait += totals->wait;
  if (!idle || 100 * wait >= idle->span)
    pk_roc_put_straggler(out, trace, arrivals);
  if (arrivals->ranks > 1)
    pk_roc_put_arrival_caveats(out, arrivals);
}
