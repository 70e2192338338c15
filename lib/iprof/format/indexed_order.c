#include "indexed.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// A chained hash table, in which an entry goes to the front of its chain. Links are ids plus one.
struct chains {
  const uint64_t *md5s;
  uint32_t *next, *heads;
  size_t size;
};

static void push_front(struct chains *chains, uint32_t id) {
  uint32_t *head = &chains->heads[chains->md5s[id] & (chains->size - 1)];
  chains->next[id] = *head;
  *head = id + 1;
}

static void resize(struct chains *chains, size_t size) {
  PK_AUTO_FREE uint32_t *old_heads = chains->heads;
  size_t old_size = chains->size;
  chains->heads = PK_NEW(uint32_t, size);
  chains->size = size;
  for (size_t bucket = 0; bucket < old_size; bucket++) {
    for (uint32_t link = old_heads[bucket], next; link; link = next) {
      next = chains->next[link - 1];
      push_front(chains, link - 1);
    }
  }
}

static bool is_crowded(size_t entries, size_t size) { return 4 * entries >= 3 * size; }

struct pk_indexed_order pk_indexed_order_names(const struct pk_iprof_table *table) {
  PK_AUTO_VECTOR(struct pk_indexed_name) names = {0};
  PK_AUTO(pk_u64_vector) md5s = {0};
  for (uint32_t i = 0; i < table->records.size; i++) {
    const struct pk_iprof_record *record = &table->records.data[i];
    if (!i || record->name != record[-1].name) {
      PK_PUSH(names, (struct pk_indexed_name){i});
      PK_PUSH(md5s, record->md5);
    }
    PK_LAST(names).record_count++;
  }

  struct chains chains = {md5s.data, PK_NEW(uint32_t, names.size)};
  resize(&chains, 64);
  for (uint32_t id = 0; id < names.size; id++) {
    if (is_crowded(id + 1, chains.size))
      resize(&chains, 2 * chains.size);
    push_front(&chains, id);
  }
  size_t final_size = 1;
  while (names.size > 2 && final_size <= 4 * names.size / 3)
    final_size *= 2;
  if (final_size != chains.size)
    resize(&chains, final_size);

  struct pk_indexed_order order = {PK_NEW(struct pk_indexed_name, names.size), 0, chains.size};
  for (size_t bucket = 0; names.size && bucket < chains.size; bucket++)
    for (uint32_t link = chains.heads[bucket]; link; link = chains.next[link - 1])
      order.names[order.name_count++] = names.data[link - 1];
  free(chains.next);
  free(chains.heads);
  return order;
}

// An open-addressed table of ids plus one.
struct slots {
  const struct pk_iprof_record *records;
  bool as_llvm18;
  uint32_t *links;
  size_t size;
};

static void place(struct slots *slots, uint32_t id) {
  uint64_t hash = slots->records[id].hash, mixed = hash * UINT64_C(0xbf58476d1ce4e5b9);
  size_t at = (slots->as_llvm18 ? hash * 37 : mixed ^ mixed >> 31) & (slots->size - 1);
  for (size_t step = 1; slots->links[at]; step++)
    at = (at + step) & (slots->size - 1);
  slots->links[at] = id + 1;
}

static void list_slots(const struct slots *slots, uint32_t *order) {
  for (size_t at = 0; at < slots->size; at++)
    if (slots->links[at])
      *order++ = slots->links[at] - 1;
}

void pk_indexed_order_records(const struct pk_iprof_record *records, uint32_t count, bool as_llvm18,
                              uint32_t *order) {
  struct slots slots = {records, as_llvm18, PK_NEW(uint32_t, 4), 4};
  for (uint32_t id = 0; id < count; id++) {
    if (is_crowded(id + 1, slots.size)) {
      list_slots(&slots, order);
      free(slots.links);
      slots.size = PK_MAX(64, 2 * slots.size);
      slots.links = PK_NEW(uint32_t, slots.size);
      for (uint32_t i = 0; i < id; i++)
        place(&slots, order[i]);
    }
    place(&slots, id);
  }
  list_slots(&slots, order);
  free(slots.links);
}

static int compare_names(uint32_t a, uint32_t b, const void *context) {
  const struct pk_str_vector *names = context;
  return pk_str_compare(names->data[a], names->data[b]);
}

static uint64_t find_first_slot(uint32_t id, const void *context) {
  const struct pk_str_vector *names = context;
  size_t size = 16;
  while (4 * names->size > 3 * size)
    size *= 2;
  return XXH3_64bits(names->data[id].data, names->data[id].size) & (size - 1);
}

// Where names collide, LLVM's order depends on that of its inputs, and ours does not.
uint32_t *pk_indexed_order_vtables(const struct pk_str_vector *names) {
  uint32_t *order = pk_sorted_ids(names->size, compare_names, names);
  pk_sort_ids_by_key(order, names->size, find_first_slot, names);
  return order;
}
