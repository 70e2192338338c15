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
  if (costs->has_estimated_functions || (baseline && baseline->has_estimated_functions))
    return "Stacks, and the costs of functions, are estimated: the profile records only who "
           "called whom.";
  if (costs->has_estimated_stacks || (baseline && baseline->has_estimated_stacks))
    return "Stacks are estimated: the profile records only who called whom.";
  return "";
}
