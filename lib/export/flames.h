// The layout of a flame graph. With a baseline it holds the paths of both profiles, and each path
// gets room for the greater of its two self costs, so that what shrank or is gone stays visible.
// Memory: the paths again.
#ifndef PROFKIT_LIB_EXPORT_FLAMES_H
#define PROFKIT_LIB_EXPORT_FLAMES_H

#include "profkit/model/costs.h"

struct pk_flame {
  uint32_t name, depth;                  // the name is a function
  uint32_t end;                          // the index after its last descendant
  double width;                          // in units of cost, but never capped
  const struct pk_cost *cost, *old_cost; // borrowed; null in a profile without this path
};

// In preorder, with wider siblings first.
struct pk_flames {
  struct pk_flame *data;
  size_t size;
  double width;
  struct pk_cost *sums; // in a comparison, the costs to which the flames point
};

struct pk_flames pk_flames_lay_out(const struct pk_costs *costs, const struct pk_costs *baseline);
static inline void pk_flames_cleanup(struct pk_flames *flames) {
  free(flames->data);
  free(flames->sums);
}

#endif
