#include "captions.h"

#include "profkit/export/caveats.h"

void pk_put_page_title(struct pk_buffer *out, const struct pk_page *page) {
  if (page->baseline)
    pk_put_format(out, "%s → ", page->baseline->title);
  pk_put(out, page->costs->title);
}

void pk_put_page_caveats(struct pk_buffer *out, const struct pk_page *page) {
  struct pk_provenance sources[2];
  size_t count = 0;
  if (page->baseline)
    sources[count++] = page->baseline->profile->provenance;
  sources[count++] = page->costs->profile->provenance;
  pk_put_joint_caveats(out, sources, count, true);
}
