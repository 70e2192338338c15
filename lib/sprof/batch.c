#include "profkit/sprof/batch.h"

#include "profkit/support/base/diagnostics.h"

struct pk_error *pk_sprof_unite_traits(struct pk_sprof_traits *sum,
                                       const struct pk_sprof_traits *added) {
  if (sum->is_probe_based != added->is_probe_based)
    return pk_error_new("cannot merge probe-based profile with non-probe-based profile");
  if (sum->is_context_sensitive != added->is_context_sensitive)
    return pk_error_new("cannot merge CS profile with non-CS profile");
  sum->is_partly_flow_sensitive |=
      added->is_partly_flow_sensitive || sum->is_flow_sensitive != added->is_flow_sensitive;
  sum->is_flow_sensitive |= added->is_flow_sensitive;
  sum->is_preinlined |= added->is_preinlined;
  sum->is_partial |= added->is_partial;
  sum->has_unique_suffix |= added->is_md5 && added->has_unique_suffix;
  sum->has_source_files |= added->has_source_files;
  return NULL;
}

void pk_sprof_batch_clear(struct pk_sprof_batch *batch, const struct pk_sprof_names *names) {
  batch->names = names;
  batch->traits = (struct pk_sprof_traits){0};
  batch->has_stored_traits = false;
  batch->stored_summary.cutoff_count = 0;
  batch->entries.size = batch->functions.size = batch->symbol_list.size = 0;
  batch->timestamps.size = batch->condensed_size = 0;
  batch->mismatches = (struct pk_sprof_mismatches){0};
}

void pk_sprof_batch_cleanup(struct pk_sprof_batch *batch) {
  free(batch->entries.data);
  free(batch->functions.data);
  free(batch->timestamps.data);
  pk_buffer_cleanup(&batch->symbol_list);
}

struct pk_sprof_entry *pk_sprof_batch_add(struct pk_sprof_batch *batch,
                                          const struct pk_sprof_entry *frame, uint32_t key) {
  PK_PUSH(batch->functions, (struct pk_sprof_function){.frame = batch->entries.size});
  PK_APPEND(batch->entries, frame, frame->span);
  struct pk_sprof_entry *copy = pk_sprof_batch_frame(batch, &PK_LAST(batch->functions));
  copy->key = key;
  return copy;
}

void pk_sprof_batch_append(struct pk_sprof_batch *batch, const struct pk_sprof_batch *added) {
  PK_FOR_EACH (function, added->functions) {
    const struct pk_sprof_entry *frame = pk_sprof_batch_frame(added, function);
    pk_sprof_batch_add(batch, frame, (uint32_t)frame->key);
    PK_LAST(batch->functions).merge_status = function->merge_status;
  }
  PK_FOR_EACH (timestamp, added->timestamps)
    PK_PUSH(batch->timestamps, *timestamp);
  pk_put_str(&batch->symbol_list, pk_buffer_str(&added->symbol_list));
  pk_sprof_add_mismatches(&batch->mismatches, added->mismatches);
}

void pk_sprof_batch_rename(struct pk_sprof_batch *batch,
                           uint32_t (*rename)(void *context, uint32_t name), void *context) {
  PK_AUTO_VECTOR(struct pk_sprof_call) calls = {0};
  PK_FOR_EACH (timestamp, batch->timestamps)
    timestamp->name = rename(context, timestamp->name);
  PK_FOR_EACH (function, batch->functions) {
    struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    frame->name = rename(context, frame->name);
    if (batch->traits.is_context_sensitive) {
      struct pk_sprof_context old = pk_sprof_context(batch->names, (uint32_t)frame->key);
      calls.size = 0;
      PK_APPEND(calls, old.data, old.size);
      PK_FOR_EACH (call, calls)
        call->name = rename(context, call->name);
      frame->key = pk_sprof_intern_context(batch->names, calls.data, calls.size);
    } else {
      frame->key = frame->name;
    }
    PK_SPROF_FOR_ALL (entry, frame) {
      uint32_t name = pk_sprof_kind(entry) == PK_SPROF_BODY ? 0 : rename(context, entry->name);
      function->is_disordered |= name != entry->name;
      entry->name = name;
    }
  }
}

bool pk_sprof_batch_cut_discriminators(struct pk_sprof_batch *batch, unsigned bits) {
  uint64_t unwanted = pk_sprof_location(0, UINT32_MAX << bits);
  bool has_cut = false;
  PK_FOR_EACH (function, batch->functions) {
    PK_SPROF_FOR_ALL (entry, pk_sprof_batch_frame(batch, function)) {
      if (entry->key & unwanted)
        has_cut = function->is_disordered = true;
      entry->key &= ~unwanted;
    }
  }
  return has_cut;
}

static uint32_t name_as_hash(void *context, uint32_t name) {
  struct pk_sprof_hasher *hasher = context;
  const struct pk_sprof_names *names = hasher->batch->names;
  uint32_t hash = pk_remap_get(&hasher->hashes, name);
  if (hash != PK_NO_ID)
    return hash;
  hasher->batch->traits.has_unique_suffix |= pk_sprof_has_unique_suffix(pk_sprof_name(names, name));
  hash = pk_sprof_intern_hash(names, pk_sprof_hash(names, name));
  return pk_remap_set(&hasher->hashes, name, hash);
}

void pk_sprof_batch_hash_names(struct pk_sprof_batch *batch, struct pk_sprof_hasher *hasher) {
  hasher->batch = batch;
  batch->traits.is_md5 = true;
  batch->traits.has_unique_suffix = batch->traits.has_source_files = false;
  pk_sprof_batch_rename(batch, name_as_hash, hasher);
  pk_sprof_batch_normalize(batch, PK_SPROF_FIRST_ATTRIBUTES);
}

void pk_sprof_batch_report_merge_status(const struct pk_sprof_batch *batch, const char *file) {
  PK_AUTO(pk_buffer) key = {0};
  PK_FOR_EACH (function, batch->functions) {
    if (!function->merge_status)
      continue;
    key.size = 0;
    pk_sprof_put_key(&key, batch->names, batch->traits.is_context_sensitive,
                     pk_sprof_batch_frame(batch, function)->key);
    pk_notify("%s%s%.*s: %s", file ? file : "", file ? ": " : "", (int)key.size,
              pk_buffer_str(&key).data,
              function->merge_status == PK_SPROF_OVERFLOW ? "Counter overflow"
                                                          : "Function hash mismatch");
  }
}
