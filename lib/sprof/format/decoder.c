#include "decoder.h"

#include "profkit/llvm/bridge.h"
#include "profkit/sprof/format/read.h"
#include "profkit/sprof/query.h"

#define UINT32_LIMIT (UINT64_C(1) << 32)

void pk_sprof_decoder_cleanup(struct pk_sprof_decoder *decoder) {
  free(decoder->names.data);
  free(decoder->contexts.data);
  free(decoder->name_ids.data);
  free(decoder->calls.data);
  free(decoder->frame_plus_one_by_key.data);
  pk_strpool_free(decoder->inlinee_ids);
  free(decoder->inlinee_by_id.data);
}

// Loops as often as the next number says, or until the cursor fails.
#define FOR_EACH_ITEM(in) for (uint64_t left_ = pk_cursor_uleb(in); left_ && !(in)->fault; left_--)

static uint64_t stored_hash(const struct pk_sprof_decoder *decoder, struct pk_str stored) {
  struct pk_cursor in = pk_cursor_start(stored);
  return decoder->name_flags & PK_SPROF_NAMES_FIXED_SIZE ? pk_cursor_le64(&in)
                                                         : pk_cursor_uleb(&in);
}

static uint32_t intern_name(const struct pk_sprof_decoder *decoder, uint32_t index) {
  const struct pk_sprof_batch *batch = decoder->batch;
  struct pk_str stored = decoder->names.data[index];
  return decoder->name_ids.data[index] =
             batch->traits.is_md5 ? pk_sprof_intern_hash(batch->names, stored_hash(decoder, stored))
                                  : pk_strpool_intern(batch->names->symbols, stored);
}

static inline uint32_t find_name(const struct pk_sprof_decoder *decoder, uint32_t index) {
  uint32_t id = decoder->name_ids.data[index];
  return PK_UNLIKELY(id == PK_NO_ID) ? intern_name(decoder, index) : id;
}

static inline uint32_t read_name(const struct pk_sprof_decoder *decoder, struct pk_cursor *in) {
  uint32_t index = pk_cursor_uleb_below(in, decoder->names.size);
  return in->fault ? 0 : find_name(decoder, index);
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
  struct pk_cursor *in = &decoder->in;
  struct pk_summary *summary = &decoder->batch->stored_summary;
  uint64_t *const fields[] = {&summary->sum, &summary->max_count, &summary->max_head,
                              &summary->counts, &summary->functions};
  for (size_t i = 0; i < PK_COUNT(fields); i++)
    *fields[i] = pk_cursor_uleb(in);
  summary->cutoff_count = 0;
  FOR_EACH_ITEM (in) {
    struct pk_cutoff entry;
    entry.cutoff = pk_cursor_uleb(in);
    entry.min_count = pk_cursor_uleb(in);
    entry.counts = pk_cursor_uleb(in);
    if (summary->cutoff_count < PK_MAX_CUTOFFS)
      summary->cutoffs[summary->cutoff_count++] = entry;
  }
}

static void read_names(struct pk_sprof_decoder *decoder, uint64_t flags) {
  struct pk_sprof_traits *traits = &decoder->batch->traits;
  struct pk_cursor *in = &decoder->in;
  decoder->name_flags = flags;
  traits->is_md5 = flags & (PK_SPROF_NAMES_MD5 | PK_SPROF_NAMES_FIXED_SIZE);
  traits->has_unique_suffix = flags & PK_SPROF_NAMES_UNIQUE_SUFFIX;
  FOR_EACH_ITEM (in) {
    struct pk_str stored = {in->at, 0};
    if (!traits->is_md5) {
      stored = pk_cursor_string(in);
    } else {
      (flags & PK_SPROF_NAMES_FIXED_SIZE ? pk_cursor_le64 : pk_cursor_uleb)(in);
      stored = pk_str_between(stored.data, in->at);
    }
    if (in->fault)
      return;
    PK_PUSH(decoder->names, stored);
    PK_PUSH(decoder->name_ids, PK_NO_ID);
  }
}

static inline void check_depth(struct pk_sprof_decoder *decoder, size_t depth, const char *what) {
  if (depth <= PK_SPROF_MAX_DEPTH)
    return;
  decoder->too_deep = what;
  pk_cursor_fail(&decoder->in, PK_CURSOR_NUMBER_TOO_LARGE);
}

static void read_context(struct pk_sprof_decoder *decoder) {
  struct pk_cursor *in = &decoder->in;
  const char *start = in->at;
  uint32_t leaf = 0, depth = 0;
  FOR_EACH_ITEM (in) {
    check_depth(decoder, ++depth, "a context");
    leaf = pk_cursor_uleb_below(in, decoder->names.size);
    read_location(in);
  }
  if (!depth)
    pk_cursor_fail(in, PK_CURSOR_NUMBER_TOO_LARGE);
  if (!in->fault)
    PK_PUSH(decoder->contexts,
            (struct pk_sprof_stored_context){pk_str_between(start, in->at), leaf, PK_NO_ID});
}

static void add_calls(struct pk_sprof_decoder *decoder, size_t context) {
  struct pk_cursor in = pk_cursor_start(decoder->contexts.data[context].bytes);
  FOR_EACH_ITEM (&in) {
    uint32_t name = read_name(decoder, &in);
    uint64_t location = read_location(&in);
    PK_PUSH(decoder->calls, (struct pk_sprof_call){name, pk_sprof_line(location),
                                                   pk_sprof_discriminator(location)});
  }
  PK_LAST(decoder->calls) = (struct pk_sprof_call){.name = PK_LAST(decoder->calls).name};
}

enum { CONTEXTS_AT_ONCE = 128 };

static void intern_contexts(struct pk_sprof_decoder *decoder, size_t first, size_t count) {
  size_t starts[CONTEXTS_AT_ONCE + 1] = {0};
  decoder->calls.size = 0;
  for (size_t i = 0; i < count; i++) {
    add_calls(decoder, first + i);
    starts[i + 1] = decoder->calls.size;
  }
  struct pk_str texts[CONTEXTS_AT_ONCE];
  uint32_t ids[CONTEXTS_AT_ONCE];
  for (size_t i = 0; i < count; i++)
    texts[i] = pk_sprof_context_bytes(decoder->calls.data + starts[i], starts[i + 1] - starts[i]);
  pk_strpool_intern_all(decoder->batch->names->contexts, texts, count, ids);
  for (size_t i = 0; i < count; i++)
    decoder->contexts.data[first + i].id = ids[i];
}

static uint32_t find_context(struct pk_sprof_decoder *decoder, uint32_t index) {
  if (decoder->contexts.data[index].id == PK_NO_ID)
    intern_contexts(decoder, index, 1);
  return decoder->contexts.data[index].id;
}

// The tables of all files are sorted alike, so in this order the pools are walked from front to
// back.
static void find_all(struct pk_sprof_decoder *decoder) {
  decoder->resolves_all = false;
  if (decoder->batch->traits.is_md5)
    for (uint32_t index = 0; index < decoder->names.size; index++)
      find_name(decoder, index);
  else
    pk_strpool_intern_all(decoder->batch->names->symbols, decoder->names.data, decoder->names.size,
                          decoder->name_ids.data);
  for (size_t done = 0; done < decoder->contexts.size; done += CONTEXTS_AT_ONCE)
    intern_contexts(decoder, done, PK_MIN(decoder->contexts.size - done, CONTEXTS_AT_ONCE));
}

static inline void read_targets(struct pk_sprof_decoder *decoder, struct pk_cursor *in,
                                uint64_t key) {
  FOR_EACH_ITEM (in) {
    uint32_t name = read_name(decoder, in);
    pk_sprof_add_leaf(&decoder->batch->entries, key, name, pk_cursor_uleb(in));
  }
}

static inline void skip_targets(const struct pk_sprof_decoder *decoder, struct pk_cursor *in) {
  FOR_EACH_ITEM (in) {
    pk_cursor_uleb_below(in, decoder->names.size);
    pk_cursor_uleb(in);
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
    if (decoder->skips_callees) {
      skip_targets(decoder, &in);
      continue;
    }
    size_t callees = entries->size;
    read_targets(decoder, &in, location | PK_SPROF_CALLEE);
    is_sorted &= pk_sprof_sort_callees(entries->data + callees, entries->size - callees);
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
  check_depth(decoder, depth, "inlining");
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
  decoder->function_start = decoder->in.at;
  uint64_t head = pk_cursor_uleb(&decoder->in);
  uint32_t index = read_key_index(decoder);
  if (decoder->in.fault)
    return;
  bool is_context = batch->traits.is_context_sensitive;
  uint32_t key = is_context ? find_context(decoder, index) : find_name(decoder, index);
  uint32_t name = is_context ? find_name(decoder, decoder->contexts.data[index].leaf) : key;
  size_t frame = batch->entries.size;
  bool is_sorted = read_frame(decoder, key, name, 0);
  if (decoder->in.fault) {
    batch->entries.size = frame;
    return;
  }
  PK_SPROF_DETAILS(&batch->entries.data[frame]).head = head;
  PK_PUSH(batch->functions, (struct pk_sprof_function){frame, !is_sorted});
  PK_GROW_TO(decoder->frame_plus_one_by_key, index);
  decoder->frame_plus_one_by_key.data[index] = frame + 1;
}

static uint32_t identify_inlinee(struct pk_sprof_decoder *decoder,
                                 const struct pk_sprof_entry *frame, uint64_t key, uint32_t name) {
  const uint64_t parts[] = {(uint64_t)(frame - decoder->batch->entries.data), key, name};
  uint32_t id =
      pk_strpool_intern(decoder->inlinee_ids, (struct pk_str){(const char *)parts, sizeof parts});
  PK_GROW_TO(decoder->inlinee_by_id, id);
  return id;
}

// The key of a body line marks a frame whose inlinees have been listed.
static struct pk_sprof_entry *look_up_inlinee(struct pk_sprof_decoder *decoder,
                                              struct pk_sprof_entry *frame, uint64_t key,
                                              uint32_t name) {
  if (!decoder->inlinee_ids)
    decoder->inlinee_ids = pk_strpool_new();
  uint32_t count = pk_strpool_size(decoder->inlinee_ids);
  if (identify_inlinee(decoder, frame, PK_SPROF_BODY, 0) == count) {
    PK_SPROF_FOR_EACH (child, frame) {
      uint32_t id = identify_inlinee(decoder, frame, child->key, child->name);
      decoder->inlinee_by_id.data[id] = (size_t)(child - frame);
    }
  }
  uint32_t id = identify_inlinee(decoder, frame, key, name);
  return decoder->inlinee_by_id.data[id] ? frame + decoder->inlinee_by_id.data[id] : NULL;
}

// Metadata lists inlinees in the order of the frames, so the search goes on from the last match. A
// file that makes it pass over each entry many times gets an index instead.
static struct pk_sprof_entry *find_inlinee(struct pk_sprof_decoder *decoder,
                                           struct pk_sprof_entry *frame,
                                           struct pk_sprof_entry **next, uint64_t key,
                                           uint32_t name) {
  if (decoder->wasted_steps / 8 > decoder->batch->entries.size)
    return look_up_inlinee(decoder, frame, key, name);
  for (int round = 0; round < 2; round++, *next = frame + PK_SPROF_FRAME_SIZE)
    for (; *next < frame + frame->span; *next += (*next)->span, decoder->wasted_steps++)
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
  check_depth(decoder, depth, "inlining");
  struct pk_sprof_entry *next = frame ? frame + PK_SPROF_FRAME_SIZE : NULL;
  FOR_EACH_ITEM (in) {
    uint64_t key = read_location(in) | PK_SPROF_INLINEE;
    uint32_t name = frame ? read_name(decoder, in) : pk_cursor_uleb_below(in, decoder->names.size);
    struct pk_sprof_entry *inlinee = frame ? find_inlinee(decoder, frame, &next, key, name) : NULL;
    read_metadata(decoder, flags, inlinee, depth + 1);
  }
}

static void read_function_metadata(struct pk_sprof_decoder *decoder, uint64_t flags) {
  uint32_t index = read_key_index(decoder);
  PK_GROW_TO(decoder->frame_plus_one_by_key, index);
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
    FOR_EACH_ITEM (in)
      read_context(decoder);
    break;
  case PK_SPROF_FRAMES:
    if (decoder->resolves_all)
      find_all(decoder);
    while (decoder->has_next_function ? decoder->has_next_function(decoder) : pk_cursor_left(in))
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

void pk_sprof_decode_offsets(struct pk_sprof_decoder *decoder, const char *query,
                             struct pk_sprof_ranges *ranges) {
  const struct pk_sprof_traits *traits = &decoder->batch->traits;
  struct pk_str leaf = traits->is_context_sensitive ? pk_sprof_query_leaf(query) : pk_str_of(query);
  uint64_t hash;
  if (!pk_parse_u64(leaf, &hash))
    hash = pk_llvm_md5(leaf.data, leaf.size);
  struct pk_cursor *in = &decoder->in;
  PK_AUTO(pk_u64_vector) offsets = {0};
  ranges->size = 0;
  FOR_EACH_ITEM (in) {
    uint32_t index = read_key_index(decoder);
    PK_PUSH(offsets, pk_cursor_uleb(in));
    if (in->fault)
      return;
    if (traits->is_context_sensitive)
      index = decoder->contexts.data[index].leaf;
    struct pk_str name = decoder->names.data[index];
    if (traits->is_md5 ? stored_hash(decoder, name) == hash : pk_str_equal(name, leaf))
      PK_PUSH(*ranges, (struct pk_keyed){PK_LAST(offsets), UINT64_MAX});
  }
  // A function ends where the next begins.
  pk_sort_keyed(ranges->data, ranges->size);
  PK_FOR_EACH (offset, offsets) {
    size_t before = *offset ? pk_count_keys_up_to(ranges->data, ranges->size, *offset - 1) : 0;
    if (before)
      ranges->data[before - 1].value = PK_MIN(ranges->data[before - 1].value, *offset);
  }
}
