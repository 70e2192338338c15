#include "decoder.h"

#define UINT32_LIMIT (UINT64_C(1) << 32)

void pk_sprof_decoder_cleanup(struct pk_sprof_decoder *decoder) {
  free(decoder->names.data);
  free(decoder->contexts.data);
  free(decoder->frame_plus_one_by_key.data);
}

// Loops as often as the next number says, or until the cursor fails.
#define FOR_EACH_ITEM(in) for (uint64_t left_ = pk_cursor_uleb(in); left_ && !(in)->fault; left_--)

static inline uint32_t read_name(const struct pk_sprof_decoder *decoder, struct pk_cursor *in) {
  uint32_t index = pk_cursor_uleb_below(in, decoder->names.size);
  return in->fault ? 0 : decoder->names.data[index];
}

static inline uint64_t read_location(struct pk_cursor *in) {
  uint32_t line = pk_cursor_uleb_below(in, PK_SPROF_MAX_LINE + 1);
  return pk_sprof_location(line, pk_cursor_uleb_below(in, UINT32_LIMIT));
}

static void read_summary(struct pk_sprof_decoder *decoder, uint64_t flags) {
  struct pk_sprof_traits *traits = &decoder->batch->traits;
  traits->is_partial = flags & PK_SPROF_SUMMARY_PARTIAL;
  traits->is_flow_sensitive = flags & PK_SPROF_SUMMARY_FLOW_SENSITIVE;
  traits->is_preinlined = flags & PK_SPROF_SUMMARY_PREINLINED;
  if (!decoder->batch->functions.size)
    traits->is_context_sensitive = flags & PK_SPROF_SUMMARY_CONTEXT;
  decoder->has_vtables = flags & PK_SPROF_SUMMARY_VTABLES;
  for (int field = 0; field < 5; field++)
    pk_cursor_uleb(&decoder->in);
  FOR_EACH_ITEM (&decoder->in)
    for (int field = 0; field < 3; field++)
      pk_cursor_uleb(&decoder->in);
}

static void read_names(struct pk_sprof_decoder *decoder, uint64_t flags) {
  struct pk_sprof_batch *batch = decoder->batch;
  struct pk_cursor *in = &decoder->in;
  batch->traits.is_md5 = flags & (PK_SPROF_NAMES_MD5 | PK_SPROF_NAMES_FIXED_SIZE);
  batch->traits.has_unique_suffix = flags & PK_SPROF_NAMES_UNIQUE_SUFFIX;
  decoder->names.size = 0;
  FOR_EACH_ITEM (in) {
    uint32_t name = !batch->traits.is_md5
                        ? pk_strpool_intern(batch->names->symbols, pk_cursor_string(in))
                        : pk_sprof_intern_hash(batch->names, flags & PK_SPROF_NAMES_FIXED_SIZE
                                                                 ? pk_cursor_le64(in)
                                                                 : pk_cursor_uleb(in));
    if (!in->fault)
      PK_PUSH(decoder->names, name);
  }
}

static void read_contexts(struct pk_sprof_decoder *decoder) {
  struct pk_cursor *in = &decoder->in;
  PK_AUTO_VECTOR(struct pk_sprof_call) calls = {0};
  decoder->contexts.size = 0;
  for (uint64_t left = pk_cursor_uleb(in); left; left--) {
    calls.size = 0;
    FOR_EACH_ITEM (in) {
      uint32_t name = read_name(decoder, in);
      uint64_t location = read_location(in);
      PK_PUSH(calls, (struct pk_sprof_call){name, pk_sprof_line(location),
                                            pk_sprof_discriminator(location)});
    }
    if (!calls.size || in->fault) {
      pk_cursor_fail(in, PK_CURSOR_NUMBER_TOO_LARGE);
      return;
    }
    PK_LAST(calls) = (struct pk_sprof_call){.name = PK_LAST(calls).name};
    uint32_t context = pk_sprof_intern_context(decoder->batch->names, calls.data, calls.size);
    PK_PUSH(decoder->contexts, context);
  }
}

static inline void read_targets(struct pk_sprof_decoder *decoder, struct pk_cursor *in,
                                uint64_t key) {
  FOR_EACH_ITEM (in) {
    uint32_t name = read_name(decoder, in);
    pk_sprof_add_leaf(&decoder->batch->entries, key, name, pk_cursor_uleb(in));
  }
}

// Each of these three returns whether what it read was in order.
static bool read_body(struct pk_sprof_decoder *decoder) {
  struct pk_sprof_entries *entries = &decoder->batch->entries;
  struct pk_cursor in = decoder->in;
  bool is_sorted = true;
  uint64_t lowest = 0;
  for (uint64_t left = pk_cursor_uleb(&in); left && !in.fault; left--) {
    uint64_t location = read_location(&in);
    is_sorted &= location >= lowest;
    lowest = location + 1;
    pk_sprof_add_leaf(entries, location, 0, pk_cursor_uleb(&in));
    size_t callees = entries->size;
    read_targets(decoder, &in, location | PK_SPROF_CALLEE);
    is_sorted &= pk_sprof_sort_callees(entries, callees);
  }
  decoder->in = in;
  return is_sorted;
}

static bool read_vtables(struct pk_sprof_decoder *decoder) {
  size_t size = decoder->batch->entries.size;
  FOR_EACH_ITEM (&decoder->in)
    read_targets(decoder, &decoder->in, read_location(&decoder->in) | PK_SPROF_VTABLE);
  return decoder->batch->entries.size == size;
}

static bool read_frame(struct pk_sprof_decoder *decoder, uint64_t key, uint32_t name,
                       unsigned depth) {
  struct pk_sprof_entries *entries = &decoder->batch->entries;
  struct pk_cursor *in = &decoder->in;
  if (depth > PK_SPROF_MAX_DEPTH) {
    decoder->is_too_deep = true;
    pk_cursor_fail(in, PK_CURSOR_NUMBER_TOO_LARGE);
  }
  size_t frame = pk_sprof_open_frame(entries, key, name, pk_cursor_uleb(in)), previous = 0;
  bool is_sorted = read_body(decoder);
  FOR_EACH_ITEM (in) {
    size_t inlinee = entries->size;
    uint64_t location = read_location(in);
    is_sorted &=
        read_frame(decoder, location | PK_SPROF_INLINEE, read_name(decoder, in), depth + 1);
    if (previous && !in->fault)
      is_sorted &= pk_sprof_compare_entries(decoder->batch->names, &entries->data[previous],
                                            &entries->data[inlinee]) < 0;
    previous = inlinee;
  }
  if (decoder->has_vtables)
    is_sorted &= read_vtables(decoder);
  pk_sprof_close_frame(entries, frame);
  return is_sorted;
}

static uint32_t read_key_index(struct pk_sprof_decoder *decoder) {
  bool is_context = decoder->batch->traits.is_context_sensitive;
  return pk_cursor_uleb_below(&decoder->in,
                              is_context ? decoder->contexts.size : decoder->names.size);
}

static void read_function(struct pk_sprof_decoder *decoder) {
  struct pk_sprof_batch *batch = decoder->batch;
  uint64_t head = pk_cursor_uleb(&decoder->in);
  uint32_t index = read_key_index(decoder);
  if (decoder->in.fault)
    return;
  bool is_context = batch->traits.is_context_sensitive;
  uint32_t key = (is_context ? decoder->contexts.data : decoder->names.data)[index], name = key;
  if (is_context) {
    struct pk_sprof_context context = pk_sprof_context(batch->names, key);
    name = PK_LAST(context).name;
  }
  size_t frame = batch->entries.size;
  bool is_sorted = read_frame(decoder, key, name, 0);
  if (decoder->in.fault)
    return;
  PK_SPROF_DETAILS(&batch->entries.data[frame]).head = head;
  PK_PUSH(batch->functions, (struct pk_sprof_function){frame, !is_sorted});
  PK_COVER(decoder->frame_plus_one_by_key, index);
  decoder->frame_plus_one_by_key.data[index] = frame + 1;
}

// Metadata lists inlinees in the order of the frames, so the search goes on from the last match.
static struct pk_sprof_entry *find_inlinee(struct pk_sprof_entry *frame,
                                           struct pk_sprof_entry **next, uint64_t key,
                                           uint32_t name) {
  for (; frame && *next < frame + frame->span; *next += (*next)->span)
    if ((*next)->key == key && (*next)->name == name)
      return *next;
  return NULL;
}

// `frame` is null for one that the profile does not hold.
static void read_metadata(struct pk_sprof_decoder *decoder, uint64_t flags,
                          struct pk_sprof_entry *frame, unsigned depth) {
  struct pk_cursor *in = &decoder->in;
  uint64_t checksum = flags & PK_SPROF_METADATA_CHECKSUMS ? pk_cursor_uleb(in) : 0;
  uint32_t attributes =
      flags & PK_SPROF_METADATA_ATTRIBUTES ? pk_cursor_uleb_below(in, UINT32_LIMIT) : 0;
  if (frame) {
    PK_SPROF_DETAILS(frame).checksum = checksum;
    PK_SPROF_DETAILS(frame).attributes = attributes;
  }
  if (decoder->batch->traits.is_context_sensitive)
    return;
  if (depth > PK_SPROF_MAX_DEPTH) {
    decoder->is_too_deep = true;
    pk_cursor_fail(in, PK_CURSOR_NUMBER_TOO_LARGE);
  }
  struct pk_sprof_entry *first = frame ? frame + PK_SPROF_FRAME_SIZE : NULL, *next = first;
  FOR_EACH_ITEM (in) {
    uint64_t key = read_location(in) | PK_SPROF_INLINEE;
    uint32_t name = read_name(decoder, in);
    struct pk_sprof_entry *inlinee = find_inlinee(frame, &next, key, name);
    if (!inlinee) {
      next = first;
      inlinee = find_inlinee(frame, &next, key, name);
    }
    read_metadata(decoder, flags, inlinee, depth + 1);
  }
}

static void read_function_metadata(struct pk_sprof_decoder *decoder, uint64_t flags) {
  uint32_t index = read_key_index(decoder);
  PK_COVER(decoder->frame_plus_one_by_key, index);
  size_t frame_plus_one = decoder->in.fault ? 0 : decoder->frame_plus_one_by_key.data[index];
  read_metadata(decoder, flags,
                frame_plus_one ? &decoder->batch->entries.data[frame_plus_one - 1] : NULL, 0);
}

void pk_sprof_decode_section(struct pk_sprof_decoder *decoder, uint64_t type, uint64_t flags) {
  struct pk_cursor *in = &decoder->in;
  switch (type) {
  case PK_SPROF_SUMMARY:
    read_summary(decoder, flags);
    break;
  case PK_SPROF_NAMES:
    read_names(decoder, flags);
    break;
  case PK_SPROF_CONTEXTS:
    read_contexts(decoder);
    break;
  case PK_SPROF_FRAMES:
    while (pk_cursor_left(in))
      read_function(decoder);
    break;
  case PK_SPROF_METADATA:
    decoder->batch->traits.is_probe_based = flags & PK_SPROF_METADATA_CHECKSUMS;
    while (pk_cursor_left(in))
      read_function_metadata(decoder, flags);
    break;
  case PK_SPROF_SYMBOL_LIST:
    while (pk_cursor_left(in)) {
      struct pk_str name = pk_cursor_string(in);
      pk_put_bytes(&decoder->batch->symbol_list, name.data, in->fault ? 0 : name.size + 1);
    }
    break;
  default:
    in->at = in->end;
  }
}
