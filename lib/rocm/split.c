#include "split.h"

static bool split_plain(const char *line, struct pk_csv_dialect dialect, size_t wanted,
                        uint32_t *ends) {
  size_t count = 0;
  bool in_quotes = false;
  uint32_t at = 0;
  for (; line[at] != dialect.newline && count < wanted; at++) {
    in_quotes ^= line[at] == '"';
    ends[count] = at;
    count += line[at] == dialect.separator && !in_quotes;
  }
  ends[count] = at;
  return count + 1 == wanted && !in_quotes;
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,popcnt,pclmul")))

AVX2 static inline uint64_t find_bytes(__m256i low, __m256i high, char byte) {
  __m256i wanted = _mm256_set1_epi8(byte);
  return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, wanted)) |
         (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, wanted)) << 32;
}

// Each bit becomes the parity of itself and all lower bits.
AVX2 static inline uint64_t prefix_parity(uint64_t bits) {
  return (uint64_t)_mm_cvtsi128_si64(
      _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
}

AVX2 static bool split_avx2(const char *line, struct pk_csv_dialect dialect, size_t wanted,
                            uint32_t *ends) {
  size_t count = 0;
  uint64_t in_quotes = 0;
  for (uint32_t block = 0; count < wanted; block += 64) {
    __m256i low = _mm256_loadu_si256((const __m256i *)(line + block));
    __m256i high = _mm256_loadu_si256((const __m256i *)(line + block + 32));
    uint64_t newlines = find_bytes(low, high, dialect.newline);
    uint64_t in_line = _blsmsk_u64(newlines);
    in_quotes = prefix_parity(find_bytes(low, high, '"') & in_line) ^ (0 - (in_quotes >> 63));
    uint64_t found = ((find_bytes(low, high, dialect.separator) & ~in_quotes) | newlines) & in_line;

    // Writing eight at a time, needed or not, saves a mispredicted branch.
    uint32_t *out = ends + count;
    count += (size_t)_mm_popcnt_u64(found);
    while (found) {
      for (int i = 0; i < 8; i++) {
        *out++ = block + (uint32_t)_tzcnt_u64(found);
        found = _blsr_u64(found);
      }
    }
    if (newlines)
      return count == wanted && !(in_quotes >> 63);
  }
  return false;
}
#endif

pk_line_splitter *pk_choose_line_splitter(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("pclmul") && !getenv("PROFKIT_NO_SIMD"))
    return split_avx2;
#endif
  return split_plain;
}
