#include "profkit/sprof/costs.h"

struct adder {
  const struct pk_sprof_names *names;
  struct pk_costs *costs;
  PK_VECTOR(uint32_t) shown_plus_one; // by name
};

static uint32_t find_child(struct adder *adder, uint32_t parent, uint32_t name) {
  PK_COVER(adder->shown_plus_one, name);
  uint32_t *shown = &adder->shown_plus_one.data[name];
  if (!*shown) {
    PK_AUTO(pk_buffer) text = {0};
    pk_sprof_put_demangled(&text, adder->names, name);
    *shown = pk_strpool_intern(adder->costs->names, pk_buffer_str(&text)) + 1;
  }
  return pk_costs_child(adder->costs, parent, *shown - 1);
}

// An inlinee that is also counted in its function's own frame is shown there alone.
static void add_frame(struct adder *adder, uint32_t node, const struct pk_sprof_entry *frame) {
  uint64_t self = frame->count;
  PK_SPROF_FOR_EACH (child, frame) {
    if (pk_sprof_kind(child) != PK_SPROF_INLINEE)
      continue;
    self -= PK_MIN(self, child->count);
    if (!(PK_SPROF_DETAILS(child).attributes & PK_SPROF_ALSO_IN_BASE))
      add_frame(adder, find_child(adder, node, child->name), child);
  }
  pk_costs_add(adder->costs, node, self, 0);
}

void pk_sprof_add_costs(const struct pk_sprof *profile, struct pk_costs *costs) {
  struct adder adder = {profile->names, costs};
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  PK_FOR_EACH (frame, frames) {
    uint32_t node = PK_NO_ID, key = (uint32_t)(*frame)->key;
    if (profile->traits.is_context_sensitive) {
      struct pk_sprof_context context = pk_sprof_context(profile->names, key);
      PK_FOR_EACH (call, context)
        node = find_child(&adder, node, call->name);
    } else {
      node = find_child(&adder, node, key);
    }
    add_frame(&adder, node, *frame);
  }
  free(adder.shown_plus_one.data);
}
