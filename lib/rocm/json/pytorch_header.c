#include "pytorch.h"

struct pk_pytorch_header pk_pytorch_header_start(struct pk_strpool *names) {
  return (struct pk_pytorch_header){
      .names = names, .rank = PK_ROC_NONE, .world_size = PK_ROC_NONE, .product = PK_NO_ID};
}

// A number that reaches the end of the text may have lost digits.
static bool is_cut_off(const struct pk_json_cursor *cursor) { return cursor->at == cursor->end; }

static struct pk_error *read_rank(void *context, struct pk_json_cursor *cursor) {
  struct pk_pytorch_header *header = context;
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    uint64_t number = pk_roc_json_number(cursor);
    if (PK_JSON_IS(key, "rank") && !is_cut_off(cursor))
      header->rank = number;
    else if (PK_JSON_IS(key, "world_size") && !is_cut_off(cursor))
      header->world_size = number;
  }
  return NULL;
}

// Events do not number devices as this list does, so a name is of use only if all have it.
static struct pk_error *read_product(void *context, struct pk_json_cursor *cursor) {
  struct pk_pytorch_header *header = context;
  struct pk_str product = PK_STR("");
  bool is_mixed = false;
  PK_JSON_FOR_EACH_ITEM (cursor)
    PK_JSON_FOR_EACH_MEMBER (key, cursor) {
      struct pk_str value = pk_json_value(cursor);
      if (PK_JSON_IS(key, "name")) {
        is_mixed |= product.size && !pk_str_equal(product, value);
        product = value;
      }
    }
  PK_AUTO(pk_buffer) room = {0};
  if (!cursor->fault && product.size && !is_mixed)
    header->product = pk_roc_json_intern(header->names, product, &room);
  return NULL;
}

static struct pk_error *read_time_base(void *context, struct pk_json_cursor *cursor) {
  struct pk_pytorch_header *header = context;
  int64_t base;
  // Tools that keep numbers as doubles write it with an exponent.
  if (!pk_json_parse_scaled(pk_json_value(cursor), 0, &base) || base < 0 ||
      (uint64_t)base >= PK_ROC_JSON_TIME_LIMIT)
    return pk_error_new("baseTimeNanoseconds is not a time");
  if (!is_cut_off(cursor))
    header->time_base = (uint64_t)base;
  return NULL;
}

void pk_pytorch_read_header(struct pk_pytorch_header *header, struct pk_str key,
                            struct pk_json_walk *walk) {
  header->is_from_sdk |= PK_JSON_IS(key, "rocprofiler-sdk_version");
  if (PK_JSON_IS(key, "distributedInfo"))
    pk_json_walk_read(walk, read_rank, header);
  else if (PK_JSON_IS(key, "deviceProperties"))
    pk_json_walk_read(walk, read_product, header);
  else if (PK_JSON_IS(key, "baseTimeNanoseconds"))
    pk_json_walk_read(walk, read_time_base, header);
  else
    pk_json_walk_skip(walk);
}

void pk_pytorch_apply_header(const struct pk_pytorch_header *header,
                             struct pk_roc_json_file *file) {
  PK_FOR_EACH (owner, file->owners.keys) {
    struct pk_roc_json_process *process = pk_roc_json_process_of(file, *owner);
    process->is_pytorch = true;
    process->host = pk_strpool_intern(header->names, PK_STR(""));
    process->rank = *owner == PK_PYTORCH_NO_RANK ? header->rank : *owner;
    process->world_size = header->world_size;
    process->time_base = header->time_base;
    process->product = header->product;
    process->has_swapped_sizes = header->is_from_sdk && !file->tally.has_unswapped_sizes;
  }
}
