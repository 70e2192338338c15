#include "profkit/support/base/strpool.h"

#include "profkit/support/base/arena.h"

#include <pthread.h>
#include <stdatomic.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct string {
  uint32_t id, size;
  char text[];
};

// A slot is 0, or a string's id plus one in the low half and 32 bits of its hash in the high half.
// A table never changes size. A full one is replaced, and kept for threads that still look at it.
struct table {
  size_t mask;
  const struct string **by_id; // room for half as many as there are slots
  struct table *previous;
  _Atomic uint64_t slots[];
};

struct pk_strpool {
  struct table *_Atomic table;
  // Keeps what insertions write out of the cache line that every lookup reads.
  char padding[64];
  _Atomic uint32_t size;
  pthread_mutex_t insertion;
  struct pk_arena strings;
};

static struct table *new_table(size_t slot_count, struct table *previous) {
  struct table *table = pk_alloc_table(1, sizeof *table + slot_count * sizeof table->slots[0]);
  table->mask = slot_count - 1;
  table->by_id = (const struct string **)pk_realloc(NULL, slot_count / 2, sizeof(void *));
  table->previous = previous;
  return table;
}

struct pk_strpool *pk_strpool_new(void) {
  struct pk_strpool *pool = PK_NEW(struct pk_strpool, 1);
  pool->table = new_table(1024, NULL);
  pthread_mutex_init(&pool->insertion, NULL);
  return pool;
}

void pk_strpool_free(struct pk_strpool *pool) {
  if (!pool)
    return;
  for (struct table *table = pool->table, *previous; table; table = previous) {
    previous = table->previous;
    free((void *)table->by_id);
    free(table);
  }
  pthread_mutex_destroy(&pool->insertion);
  pk_arena_cleanup(&pool->strings);
  free(pool);
}

static inline const struct string *find(struct table *table, struct pk_str text, uint32_t hash) {
  for (size_t at = hash & table->mask;; at = (at + 1) & table->mask) {
    uint64_t slot = atomic_load_explicit(&table->slots[at], memory_order_acquire);
    if (!slot)
      return NULL;
    if (slot >> 32 == hash) {
      const struct string *string = table->by_id[(uint32_t)slot - 1];
      if (pk_str_equal((struct pk_str){string->text, string->size}, text))
        return string;
    }
  }
}

static void place(struct table *table, uint64_t slot) {
  size_t at = slot >> 32 & table->mask;
  while (atomic_load_explicit(&table->slots[at], memory_order_relaxed))
    at = (at + 1) & table->mask;
  atomic_store_explicit(&table->slots[at], slot, memory_order_release);
}

static struct table *grown(struct table *full) {
  size_t slot_count = full->mask + 1;
  struct table *table = new_table(2 * slot_count, full);
  memcpy((void *)table->by_id, (const void *)full->by_id, slot_count / 2 * sizeof(void *));
  for (size_t at = 0; at < slot_count; at++)
    if (full->slots[at])
      place(table, full->slots[at]);
  return table;
}

static const struct string *insert(struct pk_strpool *pool, struct pk_str text, uint32_t hash) {
  uint32_t id = pool->size;
  if (id == INT32_MAX || text.size > UINT32_MAX)
    pk_out_of_memory();
  if (id > pool->table->mask / 2)
    pool->table = grown(pool->table);
  struct string *string = pk_arena_alloc(&pool->strings, sizeof *string + text.size + 1);
  string->id = id;
  string->size = (uint32_t)text.size;
  memcpy(string->text, text.data, text.size);
  pool->table->by_id[id] = string;
  atomic_store_explicit(&pool->size, id + 1, memory_order_release);
  place(pool->table, (uint64_t)hash << 32 | (id + 1));
  return string;
}

static inline uint32_t hash_of(struct pk_str text) {
  return (uint32_t)XXH3_64bits(text.data, text.size);
}

static inline uint32_t intern(struct pk_strpool *pool, struct pk_str text, uint32_t hash) {
  const struct string *string = find(pool->table, text, hash);
  if (PK_UNLIKELY(!string)) {
    pthread_mutex_lock(&pool->insertion);
    string = find(pool->table, text, hash);
    if (!string)
      string = insert(pool, text, hash);
    pthread_mutex_unlock(&pool->insertion);
  }
  return string->id;
}

void pk_strpool_prefetch(const struct pk_strpool *pool, struct pk_str text) {
  const struct table *table = pool->table;
  pk_prefetch((const void *)&table->slots[hash_of(text) & table->mask]);
}

uint32_t pk_strpool_intern(struct pk_strpool *pool, struct pk_str text) {
  return intern(pool, text, hash_of(text));
}

enum { GROUP_SIZE = 64 };

// A lookup follows three pointers. Each is followed for the whole group, and the next prefetched.
static void intern_group(struct pk_strpool *pool, const struct pk_str *texts, size_t count,
                         uint32_t *ids) {
  struct table *table = pool->table;
  uint32_t hashes[GROUP_SIZE];
  for (size_t i = 0; i < count; i++) {
    hashes[i] = hash_of(texts[i]);
    pk_prefetch((const void *)&table->slots[hashes[i] & table->mask]);
  }
  for (size_t i = 0; i < count; i++) {
    uint64_t slot;
    size_t at = hashes[i];
    do
      slot = atomic_load_explicit(&table->slots[at++ & table->mask], memory_order_acquire);
    while (slot && slot >> 32 != hashes[i]);
    ids[i] = (uint32_t)slot;
    pk_prefetch((const void *)&table->by_id[ids[i] - (slot != 0)]);
  }
  for (size_t i = 0; i < count; i++) {
    if (!ids[i])
      continue;
    const char *string = (const char *)table->by_id[ids[i] - 1];
    pk_prefetch(string);
    pk_prefetch(string + PK_MIN(sizeof(struct string) + texts[i].size, PK_ARENA_SLACK));
  }
  for (size_t i = 0; i < count; i++) {
    const struct string *string = ids[i] ? table->by_id[ids[i] - 1] : NULL;
    bool is_known = string && pk_str_equal((struct pk_str){string->text, string->size}, texts[i]);
    ids[i] = is_known ? string->id : intern(pool, texts[i], hashes[i]);
  }
}

void pk_strpool_intern_all(struct pk_strpool *pool, const struct pk_str *texts, size_t count,
                           uint32_t *ids) {
  for (size_t done = 0; done < count; done += GROUP_SIZE)
    intern_group(pool, texts + done, PK_MIN(count - done, GROUP_SIZE), ids + done);
}

struct pk_str pk_strpool_get(const struct pk_strpool *pool, uint32_t id) {
  const struct string *string = pool->table->by_id[id];
  return (struct pk_str){string->text, string->size};
}

uint32_t pk_strpool_size(const struct pk_strpool *pool) { return pool->size; }

int pk_strpool_compare(uint32_t a, uint32_t b, const void *pool) {
  return a == b ? 0 : pk_str_compare(pk_strpool_get(pool, a), pk_strpool_get(pool, b));
}
