#include "captions.h"

#include "profkit/export/caveats.h"
#include "profkit/export/markup.h"

void pk_put_page_title(struct pk_buffer *out, const struct pk_page *page) {
  const struct pk_costs *costs = page->costs, *baseline = page->baseline;
  if (baseline && baseline->title) {
    pk_put_markup_text(out, pk_str_of(baseline->title));
    pk_put(out, " &#8594; ");
  }
  pk_put_markup_text(out, pk_str_of(costs->title ? costs->title : "Profile"));
}

void pk_put_page_caveats(struct pk_buffer *out, const struct pk_page *page) {
  struct pk_provenance sources[2];
  size_t count = 0;
  if (page->baseline)
    sources[count++] = page->baseline->profile->provenance;
  sources[count++] = page->costs->profile->provenance;
  PK_AUTO(pk_buffer) text = {0};
  pk_put_joint_caveats(&text, sources, count, true);
  for (struct pk_str rest = pk_buffer_str(&text); rest.size;) {
    pk_put_markup_text(out, pk_str_take_until(&rest, '\n'));
    pk_put_char(out, '\n');
  }
}
