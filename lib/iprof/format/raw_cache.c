// Keeps the binaries that were met last. One that was met only once soon makes room, since a merge
// of different programs has no use for it. What the cache holds changes only how long a merge
// takes.
#include "raw.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
  BASE_MEMORY = 32 << 20,
  MAX_BINARIES = 1024,
  MEMORY_FOR_NEW = 4 << 20, // beside the newest one
  MAX_CANDIDATES = 4,       // of one shape, which a module is compared with
};

struct pk_iprof_cache {
  pthread_mutex_t lock;
  PK_VECTOR(struct pk_raw_binary *) binaries; // the one that was used last comes last
  struct pk_idmap shapes;                     // the hashes of all that were met
  uint64_t largest_file;
};

struct pk_iprof_cache *pk_iprof_cache_new(void) {
  struct pk_iprof_cache *cache = PK_NEW(struct pk_iprof_cache, 1);
  pthread_mutex_init(&cache->lock, NULL);
  return cache;
}

// The cache is locked, if there is one.
static void release(struct pk_raw_binary *binary) {
  if (--binary->owners)
    return;
  pk_raw_binary_cleanup(binary);
  pthread_mutex_destroy(&binary->loading);
  free(binary);
}

void pk_iprof_cache_cleanup(struct pk_iprof_cache **cache) {
  if (!*cache)
    return;
  PK_FOR_EACH (binary, (*cache)->binaries)
    release(*binary);
  free((void *)(*cache)->binaries.data);
  pk_idmap_cleanup(&(*cache)->shapes);
  pthread_mutex_destroy(&(*cache)->lock);
  free(*cache);
}

void pk_raw_loan_cleanup(struct pk_raw_loan *loan) {
  if (!loan->binary)
    return;
  if (loan->cache)
    pthread_mutex_lock(&loan->cache->lock);
  release(loan->binary);
  loan->binary = NULL;
  if (loan->cache)
    pthread_mutex_unlock(&loan->cache->lock);
}

static struct pk_raw_binary *new_binary(const struct pk_raw_shape *shape) {
  struct pk_raw_binary *binary = PK_NEW(struct pk_raw_binary, 1);
  binary->shape = *shape;
  binary->owners = 1;
  pthread_mutex_init(&binary->loading, NULL);
  return binary;
}

// Lends the next binary of the shape after `skipped` others, or else a new one that is locked for
// loading, so that other threads wait for it instead of loading it too. True for a new one.
static bool lend(struct pk_raw_loan *loan, const struct pk_raw_shape *shape, size_t skipped) {
  struct pk_iprof_cache *cache = loan->cache;
  pthread_mutex_lock(&cache->lock);
  for (size_t i = cache->binaries.size; skipped < MAX_CANDIDATES && !loan->binary && i--;)
    if (memcmp(&cache->binaries.data[i]->shape, shape, sizeof *shape) == 0 && !skipped--)
      loan->binary = cache->binaries.data[i];
  bool is_new = !loan->binary;
  if (is_new) {
    size_t known_shapes = cache->shapes.keys.size;
    loan->binary = new_binary(shape);
    loan->binary->is_repeated =
        pk_idmap_intern(&cache->shapes, XXH3_64bits(shape, sizeof *shape)) < known_shapes;
    // No other thread knows it yet, so this succeeds.
    (void)!pthread_mutex_trylock(&loan->binary->loading);
    PK_PUSH(cache->binaries, loan->binary);
  }
  loan->binary->owners++;
  pthread_mutex_unlock(&cache->lock);
  return is_new;
}

// Roughly, with its table and plan.
static size_t measure(const struct pk_raw_binary *binary) {
  size_t memory = sizeof *binary + 3 * binary->records.size + binary->names.size;
  if (binary->table)
    PK_FOR_EACH (record, binary->table->records)
      memory += record->name_size;
  return memory;
}

struct budget {
  uint64_t used, allowed;
};

static void make_room(struct pk_iprof_cache *cache) {
  struct budget for_new = {.allowed = MEMORY_FOR_NEW};
  struct budget for_repeated = {.allowed = BASE_MEMORY + 4 * cache->largest_file};
  size_t count = cache->binaries.size, first_kept = count;
  struct pk_raw_binary **binaries = cache->binaries.data;
  for (size_t i = count; i--;) {
    struct pk_raw_binary *binary = binaries[i];
    struct budget *budget = binary->is_repeated ? &for_repeated : &for_new;
    if (budget->used <= budget->allowed && count - first_kept < MAX_BINARIES) {
      budget->used += binary->memory;
      binaries[--first_kept] = binary;
    } else {
      release(binary);
    }
  }
  cache->binaries.size = count - first_kept;
  memmove((void *)binaries, (const void *)(binaries + first_kept),
          cache->binaries.size * sizeof *binaries);
}

// Moves the binary to the end, if the cache still has it.
static void note_use(struct pk_iprof_cache *cache, struct pk_raw_binary *binary) {
  for (size_t i = 0; i + 1 < cache->binaries.size; i++) {
    if (cache->binaries.data[i] == binary) {
      cache->binaries.data[i] = cache->binaries.data[i + 1];
      cache->binaries.data[i + 1] = binary;
    }
  }
  binary->is_repeated = true;
}

static struct pk_error *load(struct pk_raw_loan *loan, const struct pk_input *input,
                             const struct pk_raw_header *header) {
  struct pk_iprof_cache *cache = loan->cache;
  struct pk_error *error = pk_raw_binary_load(loan->binary, input, header);
  pthread_mutex_unlock(&loan->binary->loading);
  size_t memory = measure(loan->binary);
  pthread_mutex_lock(&cache->lock);
  loan->binary->memory = memory;
  cache->largest_file = PK_MAX(cache->largest_file, input->size);
  make_room(cache);
  pthread_mutex_unlock(&cache->lock);
  loan->match = (struct pk_raw_match){0};
  return error;
}

struct pk_error *pk_raw_borrow(struct pk_raw_loan *loan, struct pk_reader *reader,
                               const struct pk_input *input, const struct pk_raw_header *header) {
  if (!loan->cache) {
    loan->binary = new_binary(&header->shape);
    return pk_raw_binary_load(loan->binary, input, header);
  }
  for (size_t skipped = 0; !lend(loan, &header->shape, skipped); skipped++) {
    pthread_mutex_lock(&loan->binary->loading);
    pthread_mutex_unlock(&loan->binary->loading);
    PK_TRY(pk_raw_binary_match(loan->binary, reader, input, header, &loan->match));
    if (loan->match.is_same) {
      pthread_mutex_lock(&loan->cache->lock);
      note_use(loan->cache, loan->binary);
      pthread_mutex_unlock(&loan->cache->lock);
      return NULL;
    }
    pk_raw_loan_cleanup(loan);
  }
  return load(loan, input, header);
}
