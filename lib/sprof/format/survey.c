// Finds what a writer must know of the frames before it starts.
#include "writers.h"

static void survey_function(struct pk_sprof_content *content, const struct pk_sprof_entry *frame) {
  uint8_t *roles = content->roles;
  if (content->profile->traits.is_context_sensitive) {
    struct pk_sprof_context context =
        pk_sprof_context(content->profile->names, (uint32_t)frame->key);
    PK_FOR_EACH (call, context)
      roles[call->name] |= call == &PK_LAST(context) ? PK_SPROF_AS_LEAF : PK_SPROF_AS_CALLER;
  } else {
    roles[frame->name] |= PK_SPROF_AS_FUNCTION;
  }
  content->has_attributes |= PK_SPROF_DETAILS(frame).attributes != 0;
  int format = content->options->format;
  PK_SPROF_FOR_ALL (entry, frame) {
    if (pk_sprof_kind(entry) == PK_SPROF_CALLEE) {
      roles[entry->name] |= PK_SPROF_AS_CALLEE;
    } else if (pk_sprof_kind(entry) == PK_SPROF_VTABLE) {
      if (format == PK_SPROF_EXTBINARY || format == PK_SPROF_TEXT)
        roles[entry->name] |= PK_SPROF_AS_VTABLE;
      content->has_vtables = true;
    } else if (pk_sprof_kind(entry) == PK_SPROF_INLINEE) {
      struct pk_sprof_details details = PK_SPROF_DETAILS(entry);
      roles[entry->name] |= PK_SPROF_AS_INLINEE;
      content->has_attributes |= details.attributes != 0;
      content->has_inlinee_metadata |= details.attributes || details.checksum;
    }
  }
}

struct pk_sprof_content pk_sprof_survey(const struct pk_sprof *profile,
                                        const struct pk_sprof_write_options *options,
                                        struct pk_sprof_frames frames, size_t count) {
  uint32_t name_count = pk_strpool_size(profile->names->symbols);
  frames.size = count;
  struct pk_sprof_content content = {.profile = profile,
                                     .options = options,
                                     .frames = frames,
                                     .roles = PK_NEW(uint8_t, name_count),
                                     .name_count = name_count};
  PK_FOR_EACH (frame, frames)
    survey_function(&content, *frame);
  return content;
}
