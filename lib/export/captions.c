#include "captions.h"

#include "profkit/export/markup.h"

void pk_put_page_title(struct pk_buffer *out, const struct pk_page *page) {
  const struct pk_costs *costs = page->costs, *baseline = page->baseline;
  if (baseline && baseline->title) {
    pk_put_markup_text(out, pk_str_of(baseline->title));
    pk_put(out, " &#8594; ");
  }
  pk_put_markup_text(out, pk_str_of(costs->title ? costs->title : "Profile"));
}

const char *pk_page_caveat(const struct pk_page *page) {
  const struct pk_costs *costs = page->costs, *baseline = page->baseline;
  const char *notice =
      pk_estimate_notice(pk_costs_estimates(costs) | (baseline ? pk_costs_estimates(baseline) : 0));
  return notice ? notice : "";
}
