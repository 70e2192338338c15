// One thread's memory of texts that it has looked up in a pool. It hashes only samples of a text,
// and has no branch on a short one's length, which makes it several times faster than the pool.
#ifndef PROFKIT_LIB_ROCM_INPUT_TEXT_CACHE_H
#define PROFKIT_LIB_ROCM_INPUT_TEXT_CACHE_H

#include "profkit/support/base/bytes.h"
#include "profkit/support/base/strpool.h"

enum { PK_CACHED_TEXT_SIZE = 48, PK_TEXT_CACHE_BITS = 12 };

// All zeros is empty.
struct pk_text_cache {
  struct pk_cached_text {
    uint32_t id, size_plus_one;
    char text[PK_CACHED_TEXT_SIZE]; // a copy: other threads write just past the pool's
  } entries[1 << PK_TEXT_CACHE_BITS];
  struct pk_cached_long_text {
    const char *text; // the pool's
    uint32_t id, size;
  } long_entries[1 << PK_TEXT_CACHE_BITS];
};

// Compares PK_CACHED_TEXT_SIZE bytes, and heeds only the first `size`.
static inline bool pk_short_texts_equal(const char *a, const char *b, size_t size) {
  typedef uint64_t halves __attribute__((vector_size(16)));
  static const uint64_t ones_then_zeros[2 * PK_CACHED_TEXT_SIZE / 8] = {
      UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  const char *masks = (const char *)ones_then_zeros + PK_CACHED_TEXT_SIZE - size;
  halves difference = {0};
  for (size_t at = 0; at < PK_CACHED_TEXT_SIZE; at += sizeof(halves)) {
    halves left, right, mask;
    memcpy(&left, a + at, sizeof left);
    memcpy(&right, b + at, sizeof right);
    memcpy(&mask, masks + at, sizeof mask);
    difference |= (left ^ right) & mask;
  }
  return !(difference[0] | difference[1]);
}

static inline size_t pk_text_cache_place(uint64_t sample) {
  return (sample ^ sample >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PK_TEXT_CACHE_BITS);
}

static inline uint32_t pk_text_cache_intern_long(struct pk_text_cache *cache,
                                                 struct pk_strpool *pool, struct pk_str text) {
  enum { SAMPLES = 8 };
  uint64_t sample = text.size;
  for (size_t i = 1; i <= SAMPLES; i++)
    sample = sample * 33 + pk_le64(text.data + (text.size - 8) * i / SAMPLES);
  struct pk_cached_long_text *entry = &cache->long_entries[pk_text_cache_place(sample)];
  if (PK_UNLIKELY(entry->size != text.size || memcmp(entry->text, text.data, text.size) != 0)) {
    uint32_t id = pk_strpool_intern(pool, text);
    *entry = (struct pk_cached_long_text){pk_strpool_get(pool, id).data, id, (uint32_t)text.size};
  }
  return entry->id;
}

// PK_CACHED_TEXT_SIZE bytes must be readable from the text's start.
static inline uint32_t pk_text_cache_intern(struct pk_text_cache *cache, struct pk_strpool *pool,
                                            struct pk_str text) {
  if (text.size > PK_CACHED_TEXT_SIZE)
    return pk_text_cache_intern_long(cache, pool, text);
  size_t last_word = PK_MAX(text.size, 8) - 8;
  uint64_t sample = (pk_le64(text.data + last_word / 2) * 31 + pk_le64(text.data + last_word))
                    << (8 * (last_word + 8 - text.size) & 63);
  struct pk_cached_text *entry = &cache->entries[pk_text_cache_place(sample ^ text.size)];
  if (PK_UNLIKELY(entry->size_plus_one != text.size + 1 ||
                  !pk_short_texts_equal(entry->text, text.data, text.size))) {
    uint32_t id = pk_strpool_intern(pool, text);
    *entry = (struct pk_cached_text){id, (uint32_t)text.size + 1};
    memcpy(entry->text, text.data, text.size);
  }
  return entry->id;
}

#endif
