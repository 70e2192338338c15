#include "profkit/sprof/report/costs.h"

struct adder {
  const struct pk_sprof_names *names;
  struct pk_profile *profile;
  uint32_t column;
  struct pk_remap functions; // by name
  struct pk_buffer text;
};

static void adder_cleanup(struct adder *adder) {
  pk_remap_cleanup(&adder->functions);
  pk_buffer_cleanup(&adder->text);
}

static uint32_t find_function(struct adder *adder, uint32_t id) {
  uint32_t function = pk_remap_get(&adder->functions, id);
  if (function != PK_NO_ID)
    return function;
  struct pk_str name = pk_sprof_name(adder->names, id);
  struct pk_function_key key = {.symbol = pk_sprof_symbol(name),
                                .file = pk_sprof_source_file(name),
                                .is_hash = pk_sprof_is_hash(name)};
  if (key.is_hash) {
    adder->text.size = 0;
    pk_sprof_put_name(&adder->text, adder->names, id);
    key.symbol = pk_buffer_str(&adder->text);
  }
  return pk_remap_set(&adder->functions, id, pk_functions_add(adder->profile->functions, &key));
}

// A sample profile's lines count from the start of their function, which it does not record.
static uint32_t find_location(struct adder *adder, uint32_t name, bool is_inlined) {
  return pk_profile_add_location(
      adder->profile, (struct pk_location){find_function(adder, name), .is_inlined = is_inlined});
}

// An inlinee that is also counted in its function's own frame is shown there alone.
static void add_frame(struct adder *adder, uint32_t node, const struct pk_sprof_entry *frame) {
  struct pk_profile *profile = adder->profile;
  uint64_t self = frame->count;
  PK_SPROF_FOR_EACH (child, frame) {
    if (pk_sprof_kind(child) == PK_SPROF_CALLEE && child->count &&
        profile->details & PK_KEEP_CALLERS)
      pk_profile_add_arc(profile,
                         (struct pk_recorded_arc){.caller = pk_calltree_name(&profile->tree, node),
                                                  .callee = find_function(adder, child->name),
                                                  .calls = child->count});
    if (pk_sprof_kind(child) != PK_SPROF_INLINEE)
      continue;
    self -= PK_MIN(self, child->count);
    if (!(PK_SPROF_DETAILS(child).attributes & PK_SPROF_ALSO_IN_BASE))
      add_frame(adder, pk_profile_child(profile, node, find_location(adder, child->name, true)),
                child);
  }
  pk_profile_add(profile, node, adder->column, self);
}

struct pk_error *pk_sprof_add_to_profile(const struct pk_sprof *samples,
                                         struct pk_profile *profile) {
  PK_AUTO(adder) adder = {samples->names, profile};
  PK_TRY(pk_profile_add_column(
      profile, (struct pk_column_key){PK_STR("samples"), .is_default = true}, &adder.column));
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(samples);
  PK_FOR_EACH (frame, frames) {
    uint32_t node = PK_NO_ID, key = (uint32_t)(*frame)->key;
    if (samples->traits.is_context_sensitive) {
      struct pk_sprof_context context = pk_sprof_context(samples->names, key);
      PK_FOR_EACH (call, context)
        node = pk_profile_child(profile, node, find_location(&adder, call->name, false));
    } else {
      node = pk_profile_child(profile, node, find_location(&adder, key, false));
    }
    add_frame(&adder, node, *frame);
  }
  return NULL;
}
