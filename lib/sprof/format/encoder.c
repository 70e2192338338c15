#include "encoder.h"

#include "profkit/sprof/summary.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/codec/cursor.h"

// The same order as pk_sprof_compare_contexts, from names that are already sorted.
static int compare_indexed_contexts(uint32_t a_id, uint32_t b_id, const void *context) {
  const struct pk_sprof_encoder *encoder = context;
  const struct pk_sprof_names *names = encoder->content->profile->names;
  struct pk_sprof_context a = pk_sprof_context(names, a_id), b = pk_sprof_context(names, b_id);
  for (size_t i = 0; i < PK_MIN(a.size, b.size); i++) {
    struct pk_sprof_call x = a.data[i], y = b.data[i];
    if (x.name != y.name)
      return PK_COMPARE(encoder->name_indexes[x.name], encoder->name_indexes[y.name]);
    if (x.line != y.line || x.discriminator != y.discriminator)
      return x.line != y.line ? PK_COMPARE(x.line, y.line)
                              : PK_COMPARE(x.discriminator, y.discriminator);
  }
  return PK_COMPARE(a.size, b.size);
}

static uint32_t *invert(const uint32_t *ids, size_t count, size_t id_limit) {
  uint32_t *indexes = PK_NEW(uint32_t, id_limit);
  for (uint32_t index = 0; index < count; index++)
    indexes[ids[index]] = index;
  return indexes;
}

static uint64_t hash_of(uint32_t name, const void *names) { return pk_sprof_hash(names, name); }

static const char *text_of(uint32_t name, const void *names) {
  return pk_sprof_name(names, name).data;
}

struct pk_sprof_encoder pk_sprof_encoder_start(const struct pk_sprof_content *content) {
  const struct pk_sprof *profile = content->profile;
  struct pk_sprof_encoder encoder = {content, .offsets = PK_NEW(uint64_t, profile->by_key.size)};
  encoder.has_vtables = content->options->format == PK_SPROF_EXTBINARY &&
                        (content->has_vtables || content->options->always_has_vtables);
  for (uint32_t name = 0; name < content->name_count; name++)
    if (content->roles[name])
      PK_PUSH(encoder.names, name);
  if (profile->traits.is_md5)
    pk_sort_ids_by_key(encoder.names.data, encoder.names.size, hash_of, profile->names);
  else if (profile->traits.has_source_files)
    pk_sort_ids(encoder.names.data, encoder.names.size, pk_sprof_compare_names, profile->names);
  else
    pk_sort_ids_by_text(encoder.names.data, encoder.names.size, text_of, profile->names);
  encoder.name_indexes = invert(encoder.names.data, encoder.names.size, content->name_count);
  if (profile->traits.is_context_sensitive) {
    PK_FOR_EACH (frame, content->frames)
      PK_PUSH(encoder.contexts, (uint32_t)(*frame)->key);
    pk_sort_ids(encoder.contexts.data, encoder.contexts.size, compare_indexed_contexts, &encoder);
    encoder.context_indexes =
        invert(encoder.contexts.data, encoder.contexts.size, profile->by_key.size);
  }
  return encoder;
}

void pk_sprof_encoder_cleanup(struct pk_sprof_encoder *encoder) {
  free(encoder->names.data);
  free(encoder->contexts.data);
  free(encoder->name_indexes);
  free(encoder->context_indexes);
  free(encoder->offsets);
  pk_sprof_frames_cleanup(&encoder->callees);
}

static void put_key(const struct pk_sprof_encoder *encoder, uint64_t key, struct pk_buffer *out) {
  pk_put_uleb(out,
              (encoder->context_indexes ? encoder->context_indexes : encoder->name_indexes)[key]);
}

static void put_location(struct pk_buffer *out, uint64_t key) {
  pk_put_uleb(out, pk_sprof_line(key));
  pk_put_uleb(out, pk_sprof_discriminator(key));
}

static uint64_t put_summary(const struct pk_sprof_encoder *encoder, struct pk_buffer *out) {
  const struct pk_sprof_content *content = encoder->content;
  struct pk_summary summary =
      pk_sprof_summarize(content->profile, &content->frames, content->options->summary);
  const uint64_t fields[] = {summary.sum,    summary.max_count, summary.max_head,
                             summary.counts, summary.functions, summary.cutoff_count};
  for (size_t i = 0; i < PK_COUNT(fields); i++)
    pk_put_uleb(out, fields[i]);
  for (size_t i = 0; i < summary.cutoff_count; i++) {
    pk_put_uleb(out, summary.cutoffs[i].cutoff);
    pk_put_uleb(out, summary.cutoffs[i].min_count);
    pk_put_uleb(out, summary.cutoffs[i].counts);
  }
  struct pk_sprof_traits traits = content->profile->traits;
  return (traits.is_partial || content->options->marks_partial ? PK_SPROF_SUMMARY_PARTIAL : 0) |
         (traits.is_context_sensitive ? PK_SPROF_SUMMARY_CONTEXT : 0) |
         (traits.is_flow_sensitive ? PK_SPROF_SUMMARY_FLOW_SENSITIVE : 0) |
         (traits.is_preinlined ? PK_SPROF_SUMMARY_PREINLINED : 0) |
         (encoder->has_vtables ? PK_SPROF_SUMMARY_VTABLES : 0);
}

static uint64_t put_names(const struct pk_sprof_encoder *encoder, struct pk_buffer *out) {
  const struct pk_sprof *profile = encoder->content->profile;
  bool as_hashes = profile->traits.is_md5 || encoder->content->options->use_md5;
  bool has_unique_suffix = profile->traits.is_md5 && profile->traits.has_unique_suffix;
  pk_put_uleb(out, encoder->names.size);
  PK_FOR_EACH (id, encoder->names) {
    struct pk_str name = pk_sprof_name(profile->names, *id);
    has_unique_suffix = has_unique_suffix || pk_sprof_has_unique_suffix(name);
    if (as_hashes)
      pk_put_le64(out, pk_sprof_hash(profile->names, *id));
    else
      pk_put_bytes(out, name.data, name.size + 1);
  }
  return (as_hashes ? PK_SPROF_NAMES_MD5 | PK_SPROF_NAMES_FIXED_SIZE : 0) |
         (has_unique_suffix ? PK_SPROF_NAMES_UNIQUE_SUFFIX : 0);
}

static void put_contexts(const struct pk_sprof_encoder *encoder, struct pk_buffer *out) {
  pk_put_uleb(out, encoder->contexts.size);
  PK_FOR_EACH (id, encoder->contexts) {
    struct pk_sprof_context context = pk_sprof_context(encoder->content->profile->names, *id);
    pk_put_uleb(out, context.size);
    PK_FOR_EACH (call, context) {
      pk_put_uleb(out, encoder->name_indexes[call->name]);
      pk_put_uleb(out, call->line);
      pk_put_uleb(out, call->discriminator);
    }
  }
}

static void put_target(const struct pk_sprof_encoder *encoder, const struct pk_sprof_entry *target,
                       struct pk_buffer *out) {
  pk_put_uleb(out, encoder->name_indexes[target->name]);
  pk_put_uleb(out, target->count);
}

static void put_vtables(const struct pk_sprof_encoder *encoder, const struct pk_sprof_entry *first,
                        const struct pk_sprof_entry *end, struct pk_buffer *out) {
  size_t sites = 0;
  for (const struct pk_sprof_entry *vtable = first; vtable < end; vtable++)
    sites += vtable == first || vtable->key != vtable[-1].key;
  pk_put_uleb(out, sites);
  while (first < end) {
    size_t count = 1;
    while (first + count < end && first[count].key == first->key)
      count++;
    put_location(out, first->key);
    pk_put_uleb(out, count);
    for (; count; count--)
      put_target(encoder, first++, out);
  }
}

// Encodes all of a frame but its name.
static void put_frame(struct pk_sprof_encoder *encoder, const struct pk_sprof_entry *frame,
                      struct pk_buffer *out) {
  const struct pk_sprof_entry *child = frame + PK_SPROF_FRAME_SIZE, *end = frame + frame->span;
  pk_put_uleb(out, frame->count);
  pk_put_uleb(out, pk_sprof_count_children(frame, PK_SPROF_BODY));
  for (; child < end && pk_sprof_kind(child) == PK_SPROF_BODY; child += 1 + encoder->callees.size) {
    put_location(out, child->key);
    pk_put_uleb(out, child->count);
    pk_sprof_rank_callees(encoder->content->profile->names, child, end, &encoder->callees);
    pk_put_uleb(out, encoder->callees.size);
    PK_FOR_EACH (callee, encoder->callees)
      put_target(encoder, *callee, out);
  }
  pk_put_uleb(out, pk_sprof_count_children(frame, PK_SPROF_INLINEE));
  for (; child < end && pk_sprof_kind(child) == PK_SPROF_INLINEE; child += child->span) {
    put_location(out, child->key);
    pk_put_uleb(out, encoder->name_indexes[child->name]);
    put_frame(encoder, child, out);
  }
  if (encoder->has_vtables)
    put_vtables(encoder, child, end, out);
}

static bool is_selected(const struct pk_sprof_encoder *encoder,
                        const struct pk_sprof_entry *frame) {
  return encoder->selection == PK_SPROF_ALL_FRAMES ||
         (encoder->selection == PK_SPROF_WITH_INLINEES) ==
             (pk_sprof_count_children(frame, PK_SPROF_INLINEE) > 0);
}

static void put_functions(struct pk_sprof_encoder *encoder, struct pk_buffer *out) {
  size_t start = out->size;
  PK_FOR_EACH (frame, encoder->content->frames) {
    if (!is_selected(encoder, *frame))
      continue;
    encoder->offsets[(*frame)->key] = out->size - start;
    pk_put_uleb(out, PK_SPROF_DETAILS(*frame).head);
    put_key(encoder, (*frame)->key, out);
    put_frame(encoder, *frame, out);
  }
}

static uint64_t put_offsets(const struct pk_sprof_encoder *encoder, struct pk_buffer *out) {
  const struct pk_sprof_frames *frames = &encoder->content->frames;
  size_t count = 0;
  PK_FOR_EACH (frame, *frames)
    count += is_selected(encoder, *frame);
  pk_put_uleb(out, count);
  for (size_t i = 0; i < frames->size; i++) {
    if (!is_selected(encoder, frames->data[i]))
      continue;
    uint64_t key = encoder->context_indexes ? encoder->contexts.data[i] : frames->data[i]->key;
    put_key(encoder, key, out);
    pk_put_uleb(out, encoder->offsets[key]);
  }
  return encoder->context_indexes ? PK_SPROF_OFFSETS_ORDERED : 0;
}

static void put_frame_metadata(const struct pk_sprof_encoder *encoder, uint64_t flags,
                               const struct pk_sprof_entry *frame, struct pk_buffer *out) {
  if (flags & PK_SPROF_METADATA_CHECKSUMS)
    pk_put_uleb(out, PK_SPROF_DETAILS(frame).checksum);
  if (flags & PK_SPROF_METADATA_ATTRIBUTES)
    pk_put_uleb(out, PK_SPROF_DETAILS(frame).attributes);
  if (encoder->context_indexes)
    return;
  pk_put_uleb(out, pk_sprof_count_children(frame, PK_SPROF_INLINEE));
  PK_SPROF_FOR_EACH (child, frame) {
    if (pk_sprof_kind(child) != PK_SPROF_INLINEE)
      continue;
    put_location(out, child->key);
    pk_put_uleb(out, encoder->name_indexes[child->name]);
    put_frame_metadata(encoder, flags, child, out);
  }
}

static uint64_t put_metadata(const struct pk_sprof_encoder *encoder, struct pk_buffer *out) {
  const struct pk_sprof_content *content = encoder->content;
  struct pk_sprof_traits traits = content->profile->traits;
  bool has_attributes =
      traits.is_context_sensitive || traits.is_preinlined || content->has_attributes;
  uint64_t flags = (traits.is_probe_based ? PK_SPROF_METADATA_CHECKSUMS : 0) |
                   (has_attributes ? PK_SPROF_METADATA_ATTRIBUTES : 0);
  for (size_t i = 0; flags && i < content->frames.size; i++) {
    put_key(encoder, content->frames.data[i]->key, out);
    put_frame_metadata(encoder, flags, content->frames.data[i], out);
  }
  return flags;
}

static void put_symbol_list(const struct pk_strpool *list, struct pk_buffer *out) {
  uint32_t count = list ? pk_strpool_size(list) : 0;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, pk_strpool_compare, list);
  for (uint32_t i = 0; i < count; i++) {
    struct pk_str name = pk_strpool_get(list, order[i]);
    pk_put_bytes(out, name.data, name.size + 1);
  }
}

static uint64_t put_section(struct pk_sprof_encoder *encoder, enum pk_sprof_section type,
                            struct pk_buffer *out) {
  switch (type) {
  case PK_SPROF_SUMMARY:
    return put_summary(encoder, out);
  case PK_SPROF_NAMES:
    return put_names(encoder, out);
  case PK_SPROF_OFFSETS:
    return put_offsets(encoder, out);
  case PK_SPROF_METADATA:
    return put_metadata(encoder, out);
  case PK_SPROF_CONTEXTS:
    put_contexts(encoder, out);
    break;
  case PK_SPROF_FRAMES:
    put_functions(encoder, out);
    break;
  case PK_SPROF_SYMBOL_LIST:
    put_symbol_list(encoder->content->profile->symbol_list, out);
    break;
  }
  return 0;
}

uint64_t pk_sprof_encode_section(const struct pk_sprof_encoder *shared, enum pk_sprof_section type,
                                 enum pk_sprof_selection selection, struct pk_buffer *out) {
  struct pk_sprof_encoder own = *shared;
  own.selection = selection;
  own.callees = (struct pk_sprof_frames){0};
  uint64_t flags = put_section(&own, type, out);
  pk_sprof_frames_cleanup(&own.callees);
  return flags;
}
