#include "profkit/export/pages.h"

struct pk_error *pk_write_svg(const struct pk_costs *costs, const struct pk_costs *baseline,
                              struct pk_output *output) {
  return pk_write_html(costs, baseline, output);
}

struct pk_error *pk_write_html(const struct pk_costs *costs, const struct pk_costs *baseline,
                               struct pk_output *output) {
  (void)costs, (void)baseline, (void)output;
  return pk_error_new("this format is not written yet");
}
