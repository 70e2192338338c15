#include "name_queue.h"

void pk_sprof_name_queue_cleanup(struct pk_sprof_name_queue *queue) {
  free(queue->texts.data);
  free(queue->targets.data);
  free(queue->calls.data);
  free(queue->keys.data);
  free(queue->orders.data);
  free(queue->ids.data);
}

// Moves the texts to `ids`.
static void intern_texts(struct pk_sprof_name_queue *queue, struct pk_strpool *pool) {
  PK_RESERVE(queue->ids, queue->texts.size);
  pk_strpool_intern_all(pool, queue->texts.data, queue->texts.size, queue->ids.data);
  queue->texts.size = 0;
}

static void fill_in_contexts(struct pk_sprof_name_queue *queue, struct pk_sprof_batch *batch) {
  size_t begin = 0;
  PK_FOR_EACH (key, queue->keys) {
    const struct pk_sprof_call *calls = queue->calls.data;
    batch->entries.data[key->frame].name = calls[key->calls_end - 1].name;
    PK_PUSH(queue->texts, pk_sprof_context_bytes(calls + begin, key->calls_end - begin));
    begin = key->calls_end;
  }
  intern_texts(queue, batch->names->contexts);
  for (size_t i = 0; i < queue->keys.size; i++)
    batch->entries.data[queue->keys.data[i].frame].key = queue->ids.data[i];
}

static bool put_in_order(struct pk_sprof_batch *batch, struct pk_sprof_queued_order order) {
  struct pk_sprof_entry *entries = batch->entries.data;
  if (pk_sprof_kind(&entries[order.first]) == PK_SPROF_CALLEE)
    return pk_sprof_sort_callees(entries + order.first, order.second - order.first);
  return pk_sprof_compare_entries(batch->names, &entries[order.first], &entries[order.second]) < 0;
}

void pk_sprof_name_queue_flush(struct pk_sprof_name_queue *queue, struct pk_sprof_batch *batch) {
  intern_texts(queue, batch->names->symbols);
  for (size_t i = 0; i < queue->targets.size; i++) {
    uint64_t target = queue->targets.data[i];
    if (target & PK_SPROF_TO_CALL)
      queue->calls.data[target - PK_SPROF_TO_CALL].name = queue->ids.data[i];
    else if (target < batch->entries.size) // A bad line's entries are taken back.
      batch->entries.data[target].name = queue->ids.data[i];
  }
  if (batch->traits.is_context_sensitive)
    fill_in_contexts(queue, batch);
  else
    PK_FOR_EACH (key, queue->keys)
      batch->entries.data[key->frame].key = batch->entries.data[key->frame].name;
  PK_FOR_EACH (order, queue->orders)
    if (!put_in_order(batch, *order))
      batch->functions.data[order->function].is_disordered = true;
  queue->targets.size = queue->calls.size = queue->keys.size = queue->orders.size = 0;
}
