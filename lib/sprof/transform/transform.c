#include "layout.h"

static void remove_frame(struct pk_sprof *profile, uint64_t key) {
  pk_sprof_free_frame(profile, profile->by_key.data[key]);
  profile->by_key.data[key] = NULL;
}

static struct pk_error *reduce_cold_contexts(struct pk_sprof *profile,
                                             const struct pk_sprof_transforms *transforms) {
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  struct pk_summary summary = pk_sprof_summarize(profile, &frames, transforms->summary);
  uint64_t threshold;
  PK_TRY(pk_find_threshold(&summary, transforms->summary->cold, &threshold));

  PK_AUTO(pk_sprof_batch) cold = {profile->names, profile->traits};
  PK_FOR_EACH (frame, frames) {
    if ((*frame)->count >= threshold)
      continue;
    if (transforms->merge_cold_contexts) {
      struct pk_sprof_context context = pk_sprof_context(profile->names, (uint32_t)(*frame)->key);
      size_t depth = PK_MIN(context.size, transforms->cold_context_depth);
      uint32_t key =
          pk_sprof_intern_context(profile->names, context.data + context.size - depth, depth);
      PK_SPROF_DETAILS(pk_sprof_batch_add(&cold, *frame, key)).attributes = 0;
    }
    remove_frame(profile, (*frame)->key);
  }
  pk_sprof_batch_normalize(&cold, PK_SPROF_FIRST_ATTRIBUTES);

  size_t kept = 0;
  PK_FOR_EACH (function, cold.functions) {
    const struct pk_sprof_entry *frame = pk_sprof_batch_frame(&cold, function);
    if (!transforms->trim_cold_contexts || frame->count >= threshold ||
        pk_sprof_find(profile, frame->key))
      cold.functions.data[kept++] = *function;
  }
  cold.functions.size = kept;
  pk_sprof_refold(profile, &cold);
  return NULL;
}

static struct pk_error *filter_names(struct pk_sprof *profile,
                                     const struct pk_sprof_transforms *transforms) {
  PK_AUTO(pk_name_filter) filter = {0};
  PK_TRY(pk_name_filter_start(&filter, transforms->names));
  if (!profile || !pk_name_filter_is_set(&filter))
    return NULL;
  PK_AUTO(pk_buffer) key = {0};
  PK_FOR_EACH (frame, profile->by_key) {
    if (!*frame)
      continue;
    key.size = 0;
    pk_sprof_put_key(&key, profile->names, profile->traits.is_context_sensitive, (*frame)->key);
    pk_put_char(&key, '\0');
    struct pk_str name = pk_sprof_name(profile->names, (*frame)->name);
    const char *text = pk_sprof_has_source_file(name) ? name.data : key.data;
    bool is_md5 = profile->traits.is_md5;
    uint64_t md5 = is_md5 ? pk_sprof_hash(profile->names, (*frame)->name) : 0;
    if (!pk_name_filter_keeps(&filter, text, is_md5 ? &md5 : NULL))
      remove_frame(profile, (*frame)->key);
  }
  return pk_name_filter_finish(&filter);
}

static void keep_top(struct pk_sprof *profile, uint64_t count) {
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  for (size_t i = count; i < frames.size; i++)
    remove_frame(profile, frames.data[i]->key);
}

// Moves the frame down to `to` without its callees, and returns its new span.
static uint32_t drop_callees(struct pk_sprof_entry *to, const struct pk_sprof_entry *frame) {
  const struct pk_sprof_entry *child = frame + PK_SPROF_FRAME_SIZE, *end = frame + frame->span;
  memmove(to, frame, PK_SPROF_FRAME_SIZE * sizeof *to);
  uint32_t span = PK_SPROF_FRAME_SIZE;
  for (const struct pk_sprof_entry *next; child < end; child = next) {
    next = child + child->span;
    if (child->span > 1)
      span += drop_callees(to + span, child);
    else if (pk_sprof_kind(child) != PK_SPROF_CALLEE)
      to[span++] = *child;
  }
  return to->span = span;
}

struct pk_error *pk_sprof_check_transforms(const struct pk_sprof_transforms *transforms) {
  if (!transforms->cold_context_depth)
    return pk_error_new("--sample-frame-depth-for-cold-context must be at least 1");
  return filter_names(NULL, transforms);
}

struct pk_error *pk_sprof_transform(struct pk_sprof *profile,
                                    const struct pk_sprof_transforms *transforms) {
  bool has_contexts = profile->traits.is_context_sensitive;
  const char *needs_contexts = transforms->merge_cold_contexts  ? "--sample-merge-cold-context"
                               : transforms->trim_cold_contexts ? "--sample-trim-cold-context"
                               : transforms->layout == PK_SPROF_NEST
                                   ? "--convert-sample-profile-layout=nest"
                                   : NULL;
  if (transforms->is_strict && needs_contexts && !has_contexts && profile->by_key.size)
    return pk_error_new(
        "%s needs a context-sensitive profile, and the inputs are not; leave it out",
        needs_contexts);
  if (has_contexts && (transforms->merge_cold_contexts || transforms->trim_cold_contexts))
    PK_TRY(reduce_cold_contexts(profile, transforms));
  if (has_contexts && transforms->layout == PK_SPROF_NEST)
    PK_TRY(pk_sprof_nest(profile, transforms->keeps_base_profiles));
  if (transforms->layout == PK_SPROF_FLATTEN)
    PK_TRY(pk_sprof_flatten(profile, transforms->threads));
  PK_TRY(filter_names(profile, transforms));
  if (transforms->top)
    keep_top(profile, transforms->top);
  PK_FOR_EACH (frame, profile->by_key)
    if (*frame && transforms->drop_call_targets)
      drop_callees(*frame, *frame);
  return NULL;
}
