// One frame per function, without contexts or inlinees. Every frame, at any depth, gives a piece of
// its function. The pieces are dealt into buckets while the old frames are given up, and then each
// bucket is added up, so memory stays near that of the larger of the two profiles.
#include "layout.h"

#include "profkit/support/base/sort.h"
#include "profkit/support/io/pipeline.h"

enum { BUCKET_ENTRIES = 1 << 15, DISCARD_ENTRIES = 1 << 18 };

struct bucket {
  struct pk_sprof_entries entries;
  PK_VECTOR(struct pk_keyed) pieces; // the precedence of each, and its index in the entries
};

struct flattener {
  struct pk_sprof *profile;
  bool has_contexts;
  struct pk_sprof_frames frames; // ranked
  uint32_t *bucket_by_name;
  PK_VECTOR(struct bucket) buckets;
};

static void flattener_cleanup(struct flattener *flattener) {
  pk_sprof_frames_cleanup(&flattener->frames);
  free(flattener->bucket_by_name);
  free(flattener->buckets.data);
}

// A piece has two entries for each inlinee. A context's frame keeps its inlinees.
static size_t measure_piece(const struct flattener *flattener, const struct pk_sprof_entry *frame) {
  if (flattener->has_contexts)
    return frame->span;
  size_t size = PK_SPROF_FRAME_SIZE;
  PK_SPROF_FOR_EACH (child, frame)
    size += PK_MIN(child->span, 2);
  return size;
}

// Functions fill the buckets in the order in which they first appear, which is that of messages.
static void plan_buckets(struct flattener *flattener) {
  uint32_t name_count = pk_strpool_size(flattener->profile->names->symbols);
  PK_AUTO_FREE size_t *sizes = PK_NEW(size_t, name_count);
  PK_AUTO(pk_id_vector) names = {0};
  PK_AUTO(pk_id_vector) inlined_names = {0};
  PK_FOR_EACH (frame, flattener->frames) {
    PK_PUSH(names, (*frame)->name);
    sizes[(*frame)->name] += measure_piece(flattener, *frame);
    PK_SPROF_FOR_ALL (entry, *frame) {
      if (entry->span == 1 || flattener->has_contexts)
        continue;
      if (!sizes[entry->name])
        PK_PUSH(inlined_names, entry->name);
      sizes[entry->name] += measure_piece(flattener, entry);
    }
  }
  PK_APPEND(names, inlined_names.data, inlined_names.size);

  flattener->bucket_by_name = PK_NEW(uint32_t, name_count);
  for (size_t next = 0; next < names.size;) {
    size_t size = 0;
    for (; next < names.size && size < BUCKET_ENTRIES; next++) {
      uint32_t name = names.data[next];
      if (sizes[name])
        flattener->bucket_by_name[name] = (uint32_t)flattener->buckets.size;
      size += sizes[name];
      sizes[name] = 0;
    }
    struct bucket bucket = {0};
    PK_RESERVE(bucket.entries, size);
    PK_PUSH(flattener->buckets, bucket);
  }
}

// Adds the frame with each inlinee turned into a call.
static void add_flat_frame(struct pk_sprof_entries *entries, const struct pk_sprof_entry *frame) {
  size_t flat = pk_sprof_open_frame(entries, frame->name, frame->name, 0);
  PK_SPROF_DETAILS(&entries->data[flat]) = PK_SPROF_DETAILS(frame);
  uint64_t total = frame->count;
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
  }
  entries->data[flat].count = total;
  pk_sprof_close_frame(entries, flat);
}

static void add_piece(struct flattener *flattener, const struct pk_sprof_entry *frame,
                      size_t precedence) {
  struct bucket *bucket = &flattener->buckets.data[flattener->bucket_by_name[frame->name]];
  struct pk_sprof_entries *entries = &bucket->entries;
  size_t piece = entries->size;
  PK_PUSH(bucket->pieces, (struct pk_keyed){precedence, piece});
  if (!flattener->has_contexts) {
    add_flat_frame(entries, frame);
    return;
  }
  PK_APPEND(*entries, frame, frame->span);
  entries->data[piece].key = frame->name;
  PK_SPROF_DETAILS(&entries->data[piece]).attributes = 0;
}

// Frames are taken by address, so that the block can be given up from its start. A function's own
// frame has precedence over its inlined copies, so its checksum and attributes count.
static void deal_pieces(struct flattener *flattener) {
  struct pk_sprof *profile = flattener->profile;
  PK_AUTO_VECTOR(struct pk_keyed) by_address = {0};
  for (size_t rank = 0; rank < flattener->frames.size; rank++)
    PK_PUSH(by_address, (struct pk_keyed){(uintptr_t)flattener->frames.data[rank], rank});
  pk_sort_keyed(by_address.data, by_address.size);

  struct pk_sprof_entry *kept = profile->block.data;
  PK_FOR_EACH (item, by_address) {
    const struct pk_sprof_entry *frame = flattener->frames.data[item->value];
    if (pk_sprof_is_in_block(profile, frame) && frame - kept >= DISCARD_ENTRIES) {
      pk_discard(kept, (size_t)(frame - kept) * sizeof *kept);
      kept += frame - kept;
    }
    add_piece(flattener, frame, item->value);
    PK_SPROF_FOR_ALL (entry, frame)
      if (entry->span > 1 && !flattener->has_contexts)
        add_piece(flattener, entry, by_address.size + item->value);
    profile->by_key.data[frame->key] = NULL;
    pk_sprof_free_frame(profile, frame);
  }
  pk_sprof_clear_frames(profile);
}

static struct pk_error *add_up_bucket(void *context, struct pk_job *job) {
  const struct flattener *flattener = context;
  struct bucket *bucket = &flattener->buckets.data[job->index];
  struct pk_sprof_batch *batch = job->scratch;
  pk_sprof_batch_clear(batch, flattener->profile->names);
  pk_sort_keyed(bucket->pieces.data, bucket->pieces.size);
  PK_FOR_EACH (piece, bucket->pieces) {
    const struct pk_sprof_entry *frame = &bucket->entries.data[piece->value];
    pk_sprof_batch_add(batch, frame, frame->name);
    PK_LAST(batch->functions).is_disordered = !flattener->has_contexts;
  }
  // The allocator would keep the bucket's pages for this thread, while another needs new ones.
  pk_discard(bucket->entries.data, bucket->entries.size * sizeof *bucket->entries.data);
  free(bucket->entries.data);
  free(bucket->pieces.data);
  pk_sprof_batch_normalize(batch, PK_SPROF_FIRST_ATTRIBUTES);
  PK_FOR_EACH (function, batch->functions) {
    struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    if (!flattener->has_contexts)
      PK_SPROF_DETAILS(frame).head = pk_sprof_estimate_entries(frame, false);
  }
  return NULL;
}

static struct pk_error *fold_bucket(void *context, struct pk_job *job) {
  const struct flattener *flattener = context;
  pk_sprof_fold(flattener->profile, job->scratch);
  pk_sprof_batch_report_merge_status(job->scratch, NULL);
  return NULL;
}

static void release_batch(void *batch) { pk_sprof_batch_cleanup(batch); }

struct pk_error *pk_sprof_flatten(struct pk_sprof *profile, unsigned threads) {
  PK_AUTO(flattener) flattener = {.profile = profile,
                                  .has_contexts = profile->traits.is_context_sensitive,
                                  .frames = pk_sprof_rank(profile)};
  plan_buckets(&flattener);
  deal_pieces(&flattener);
  profile->traits.is_context_sensitive = false;
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{add_up_bucket, PK_IN_PARALLEL}, {fold_bucket, PK_IN_ORDER}},
      .context = &flattener,
      .job_count = flattener.buckets.size,
      .scratch_size = sizeof(struct pk_sprof_batch),
      .release_scratch = release_batch,
      .threads = threads,
      .useful_threads = 4,
  });
}
