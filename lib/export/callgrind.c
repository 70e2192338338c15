// Functions with their self cost, each followed by its calls.
#include "profkit/export/costs.h"

#include "profkit/support/sort.h"
#include "text.h"

#include <inttypes.h>

// A name is spelled out the first time, and has only its number after that.
static void put_function(struct pk_buffer *out, const char *key, const struct pk_costs *costs,
                         uint32_t name, bool *is_defined) {
  pk_put_format(out, "%s=(%" PRIu32 ")", key, name + 1);
  if (!is_defined[name]) {
    pk_put_char(out, ' ');
    pk_put_on_one_line(out, pk_strpool_get(costs->names, name));
  }
  is_defined[name] = true;
  pk_put_char(out, '\n');
}

struct pk_error *pk_write_callgrind(const struct pk_costs *costs, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  pk_put(out, "# callgrind format\nversion: 1\ncreator: profkit\ncmd: ");
  pk_put_on_one_line(out, pk_str_of(costs->title));
  pk_put(out, costs->has_estimated_functions ? "\ndesc: Note: " PK_ESTIMATE_NOTICE : "");
  pk_put_format(out, "\npositions: line\nevents: %s\nsummary: %" PRIu64 "\n\nfl=(1) ???\n",
                pk_costs_unit(costs), costs->total);

  PK_AUTO_FREE bool *is_defined = PK_NEW(bool, costs->functions.size);
  PK_AUTO_FREE struct pk_keyed *by_caller = PK_NEW(struct pk_keyed, costs->arcs.size);
  for (size_t i = 0; i < costs->arcs.size; i++)
    by_caller[i] = (struct pk_keyed){costs->arcs.data[i].caller, i};
  pk_sort_keyed(by_caller, costs->arcs.size);
  size_t next = 0;
  for (uint32_t name = 0; name < costs->functions.size; name++) {
    if (!costs->functions.data[name].is_present)
      continue;
    put_function(out, "fn", costs, name, is_defined);
    pk_put_format(out, "0 %" PRIu64 "\n", costs->functions.data[name].cost.self);
    for (; next < costs->arcs.size && by_caller[next].key == name; next++) {
      const struct pk_arc_cost *arc = &costs->arcs.data[by_caller[next].value];
      put_function(out, "cfn", costs, arc->callee, is_defined);
      // With a count of 0, readers would take the cost for the caller's own.
      pk_put_format(out, "calls=%" PRIu64 " 0\n0 %" PRIu64 "\n", PK_MAX(arc->calls, 1),
                    arc->outermost);
    }
    PK_TRY(pk_output_drain(output));
  }
  pk_put_format(out, "\ntotals: %" PRIu64 "\n", costs->total);
  return NULL;
}
