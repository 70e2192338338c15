// One frame per function, without contexts or inlinees.
#include "layout.h"

// Adds the frame with each inlinee turned into a call.
static void add_flat_frame(struct pk_sprof_batch *batch, const struct pk_sprof_entry *frame) {
  struct pk_sprof_entries *entries = &batch->entries;
  size_t flat = pk_sprof_open_frame(entries, frame->name, frame->name, 0);
  PK_SPROF_DETAILS(&entries->data[flat]) = PK_SPROF_DETAILS(frame);
  uint64_t total = frame->count;
  bool has_inlinees = false;
  PK_SPROF_FOR_EACH (child, frame) {
    if (child->span == 1) {
      PK_PUSH(*entries, *child);
      continue;
    }
    uint64_t calls = pk_sprof_estimate_entries(child, false),
             location = pk_sprof_location_of(child);
    pk_sprof_add_leaf(entries, location, 0, calls);
    pk_sprof_add_leaf(entries, location | PK_SPROF_CALLEE, child->name, calls);
    total = pk_add_capped(total - PK_MIN(total, child->count), calls);
    has_inlinees = true;
  }
  entries->data[flat].count = total;
  pk_sprof_close_frame(entries, flat);
  PK_PUSH(batch->functions, (struct pk_sprof_function){flat, has_inlinees});
}

// A function's own frame comes before its inlined copies, so its checksum and attributes count.
static void flatten_inlinees(struct pk_sprof *profile, struct pk_sprof_batch *batch) {
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  PK_FOR_EACH (frame, frames)
    add_flat_frame(batch, *frame);
  PK_FOR_EACH (frame, frames) {
    PK_SPROF_FOR_ALL (entry, *frame)
      if (entry->span > 1)
        add_flat_frame(batch, entry);
    free((void *)*frame);
  }
  profile->by_key.size = 0;
  pk_sprof_refold(profile, batch);
  PK_FOR_EACH (frame, profile->by_key)
    if (*frame)
      PK_SPROF_DETAILS(*frame).head = pk_sprof_estimate_entries(*frame, false);
}

static void flatten_contexts(struct pk_sprof *profile, struct pk_sprof_batch *batch) {
  pk_sprof_unfold(profile, batch);
  profile->traits.is_context_sensitive = batch->traits.is_context_sensitive = false;
  PK_FOR_EACH (function, batch->functions) {
    struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    frame->key = frame->name;
    PK_SPROF_DETAILS(frame).attributes = 0;
  }
  pk_sprof_refold(profile, batch);
}

void pk_sprof_flatten(struct pk_sprof *profile) {
  PK_AUTO(pk_sprof_batch) batch = {profile->names, profile->traits};
  (profile->traits.is_context_sensitive ? flatten_contexts : flatten_inlinees)(profile, &batch);
}
