#include "split.h"

static size_t split_plain(struct pk_str text, struct pk_csv_dialect dialect, size_t width,
                          size_t wanted, uint32_t *ends) {
  size_t lines = 0;
  for (uint32_t at = 0; lines < wanted && at < text.size; at++, lines++, ends += width) {
    size_t count = 0;
    bool in_quotes = false;
    for (; text.data[at] != dialect.newline && count < width; at++) {
      in_quotes ^= text.data[at] == '"';
      ends[count] = at;
      count += text.data[at] == dialect.separator && !in_quotes;
    }
    ends[count] = at;
    if (count + 1 != width || in_quotes)
      break;
  }
  return lines;
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,popcnt,pclmul")))
#define AVX512 __attribute__((target("avx512bw,avx512vbmi2,bmi,popcnt,pclmul")))

// A bit for each of 64 bytes that equals `byte`.
typedef uint64_t byte_finder(const char *block, char byte);
// Writes the place of each bit, plus `base`. It may write 16 entries too many.
typedef void bit_lister(uint64_t bits, uint32_t base, uint32_t *out);

AVX2 static inline uint64_t find_bytes_avx2(const char *block, char byte) {
  __m256i wanted = _mm256_set1_epi8(byte);
  __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)block), wanted);
  __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)block + 1), wanted);
  return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

// Writing six at a time, needed or not, saves a mispredicted branch. Without `volatile`, gcc would
// gather them in a vector first, which is slower.
AVX2 static inline void list_bits_avx2(uint64_t bits, uint32_t base, uint32_t *out) {
  for (volatile uint32_t *next = out; bits;) {
    for (int i = 0; i < 6; i++) {
      *next++ = base + (uint32_t)_tzcnt_u64(bits);
      bits = _blsr_u64(bits);
    }
  }
}

AVX512 static inline uint64_t find_bytes_avx512(const char *block, char byte) {
  return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(byte));
}

AVX512 static inline void list_bits_avx512(uint64_t bits, uint32_t base, uint32_t *out) {
  const __m512i all_places = _mm512_set_epi64(
      0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
      0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
  __m512i places = _mm512_maskz_compress_epi8(bits, all_places);
  const uint32_t *end = out + _mm_popcnt_u64(bits);
  do {
    _mm512_storeu_si512(out, _mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(places)),
                                              _mm512_set1_epi32((int)base)));
    places = _mm512_alignr_epi32(places, places, 4);
  } while ((out += 16) < end);
}

// Each bit becomes the parity of itself and all lower bits.
AVX2 static inline uint64_t prefix_parity(uint64_t bits) {
  return (uint64_t)_mm_cvtsi128_si64(
      _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
}

AVX2 __attribute__((always_inline)) static inline size_t
split_blocks(struct pk_str text, struct pk_csv_dialect dialect, size_t width, size_t wanted,
             uint32_t *ends, byte_finder *find_bytes, bit_lister *list_bits) {
  size_t lines = 0, count = 0, count_at_newline = width;
  uint64_t in_quotes = 0;
  for (uint32_t offset = 0; count < count_at_newline; offset += 64) {
    const char *block = text.data + offset;
    uint64_t newlines = find_bytes(block, dialect.newline);
    in_quotes = prefix_parity(find_bytes(block, '"')) ^ (0 - (in_quotes >> 63));
    uint64_t found = (find_bytes(block, dialect.separator) & ~in_quotes) | newlines;
    list_bits(found, offset, ends + count);
    for (; newlines; newlines = _blsr_u64(newlines), count_at_newline += width) {
      if (in_quotes & _blsi_u64(newlines) ||
          count + (size_t)_mm_popcnt_u64(found & _blsmsk_u64(newlines)) != count_at_newline)
        return lines;
      if (++lines == wanted || offset + _tzcnt_u64(newlines) + 1 >= text.size)
        return lines;
    }
    count += (size_t)_mm_popcnt_u64(found);
  }
  return lines;
}

AVX2 static size_t split_avx2(struct pk_str text, struct pk_csv_dialect dialect, size_t width,
                              size_t wanted, uint32_t *ends) {
  return split_blocks(text, dialect, width, wanted, ends, find_bytes_avx2, list_bits_avx2);
}

AVX512 static size_t split_avx512(struct pk_str text, struct pk_csv_dialect dialect, size_t width,
                                  size_t wanted, uint32_t *ends) {
  return split_blocks(text, dialect, width, wanted, ends, find_bytes_avx512, list_bits_avx512);
}
#endif

pk_line_splitter *pk_choose_line_splitter(void) {
#ifdef __x86_64__
  const char *unwanted = getenv("PROFKIT_NO_SIMD");
  if (!unwanted && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2"))
    return split_avx512;
  if ((!unwanted || strcmp(unwanted, "avx512") == 0) && __builtin_cpu_supports("avx2") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("pclmul"))
    return split_avx2;
#endif
  return split_plain;
}
