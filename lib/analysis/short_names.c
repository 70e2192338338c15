#include "profkit/analysis/short_names.h"

#include "profkit/support/base/cxx_name.h"

// A label is the function's name, and then what tells it from its namesakes.
static uint32_t shorten_label(struct pk_functions *functions, uint32_t id, unsigned kept_parts) {
  struct pk_str name = pk_function_name(functions, id);
  struct pk_buffer *text = &functions->scratch;
  text->size = 0;
  pk_put_short_name(text, name, kept_parts);
  pk_put_str(text, pk_str_skip(pk_function_label(functions, id), name.size));
  return pk_intern_text(functions, pk_buffer_str(text));
}

// Gives each pending function its shorter label, if no other one has or wants that.
static void shorten_pending(struct pk_functions *functions, struct pk_id_vector *pending,
                            struct pk_remap *owners, unsigned kept_parts) {
  PK_AUTO(pk_id_vector) labels = {0};
  PK_AUTO(pk_u64_vector) claims = {0}; // by text
  PK_FOR_EACH (id, *pending) {
    PK_PUSH(labels, shorten_label(functions, *id, kept_parts));
    pk_add_value_at(&claims, PK_LAST(labels), 1);
  }
  pending->size = 0;
  for (size_t i = 0; i < labels.size; i++) {
    uint32_t id = pending->data[i], label = labels.data[i], owner = pk_remap_get(owners, label);
    if (pk_value_at(&claims, label) == 1 && (owner == PK_NO_ID || owner == id)) {
      functions->data[id].label = label;
      pk_remap_set(owners, label, id);
    } else {
      pending->data[pending->size++] = id;
    }
  }
}

void pk_shorten_labels(struct pk_profiles *profiles) {
  static const unsigned attempts[] = {0, PK_CXX_PARAMETERS, PK_CXX_TEMPLATE_ARGUMENTS,
                                      PK_CXX_PARAMETERS | PK_CXX_TEMPLATE_ARGUMENTS};
  struct pk_functions *functions = &profiles->functions;
  PK_AUTO(pk_id_vector) pending = {0};
  PK_AUTO(pk_remap) owners = {0}; // from a label to its function
  PK_FOR_EACH (profile, *profiles) {
    PK_AUTO(pk_id_vector) ids = pk_profile_list_functions(profile);
    PK_FOR_EACH (id, ids)
      if (pk_remap_get(&owners, functions->data[*id].label) == PK_NO_ID)
        PK_PUSH(pending, pk_remap_set(&owners, functions->data[*id].label, *id));
  }
  for (size_t i = 0; i < PK_COUNT(attempts); i++)
    shorten_pending(functions, &pending, &owners, attempts[i]);
}
