#include "writers.h"

#include "profkit/support/diagnostics.h"

static void pk_sprof_content_cleanup(struct pk_sprof_content *content) {
  pk_sprof_frames_cleanup(&content->frames);
  free(content->roles);
}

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
  PK_SPROF_FOR_ALL (entry, frame) {
    if (pk_sprof_kind(entry) == PK_SPROF_CALLEE) {
      roles[entry->name] |= PK_SPROF_AS_CALLEE;
    } else if (pk_sprof_kind(entry) == PK_SPROF_VTABLE) {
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

static void report_losses(const struct pk_sprof_content *content) {
  const struct pk_sprof *profile = content->profile;
  if (content->options->format == PK_SPROF_EXTBINARY) {
    if (profile->traits.is_context_sensitive && content->has_inlinee_metadata)
      pk_warn("extbinary cannot hold the checksums and attributes of inlinees in a "
              "context-sensitive profile; --text keeps them");
    return;
  }
  const struct {
    bool is_lost;
    const char *what;
  } losses[] = {
      {profile->traits.is_flow_sensitive, "the flow-sensitive (FS) discriminator flag"},
      {profile->traits.is_partial, "the partial-profile flag"},
      {profile->traits.is_md5 && profile->traits.has_unique_suffix, "the unique-suffix flag"},
      {profile->symbol_list != NULL, "the symbol list"},
  };
  PK_AUTO(pk_buffer) list = {0};
  for (size_t i = 0; i < PK_COUNT(losses); i++)
    if (losses[i].is_lost)
      pk_put_format(&list, "%s%s", list.size ? ", " : "", losses[i].what);
  if (list.size)
    pk_warn("text cannot hold %s; extbinary can", list.data);
}

struct pk_error *pk_sprof_write(const struct pk_sprof *profile,
                                const struct pk_sprof_write_options *options,
                                struct pk_output *output) {
  uint32_t name_count = pk_strpool_size(profile->names->symbols);
  PK_AUTO(pk_sprof_content) content = {profile, options, pk_sprof_rank(profile),
                                       PK_NEW(uint8_t, name_count), name_count};
  PK_FOR_EACH (frame, content.frames)
    survey_function(&content, *frame);
  if (options->format == PK_SPROF_TEXT)
    PK_TRY(pk_sprof_write_text(&content, output));
  else
    PK_TRY(pk_sprof_write_extbinary(&content, output));
  report_losses(&content);
  return NULL;
}
