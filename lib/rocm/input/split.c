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

// The places of the bits of each byte, one to a byte, from the lowest on.
#define WITH_BIT(places, bit) ((places) << 8 | (bit))
#define PLACES_0(higher) higher, WITH_BIT(higher, 0)
#define PLACES_1(higher) PLACES_0(higher), PLACES_0(WITH_BIT(higher, 1))
#define PLACES_2(higher) PLACES_1(higher), PLACES_1(WITH_BIT(higher, 2))
#define PLACES_3(higher) PLACES_2(higher), PLACES_2(WITH_BIT(higher, 3))
#define PLACES_4(higher) PLACES_3(higher), PLACES_3(WITH_BIT(higher, 4))
#define PLACES_5(higher) PLACES_4(higher), PLACES_4(WITH_BIT(higher, 5))
#define PLACES_6(higher) PLACES_5(higher), PLACES_5(WITH_BIT(higher, 6))
static const uint64_t places_of_bits[256] = {PLACES_6(UINT64_C(0)), PLACES_6(UINT64_C(7))};

AVX2 static inline void list_bits_avx2(uint64_t bits, uint32_t base, uint32_t *out) {
  __m256i bases = _mm256_set1_epi32((int)base);
#pragma GCC unroll 8
  for (int i = 0; i < 8; i++, bits >>= 8) {
    __m128i places = _mm_loadl_epi64((const __m128i *)&places_of_bits[bits & 0xff]);
    _mm256_storeu_si256((__m256i *)out, _mm256_add_epi32(_mm256_cvtepu8_epi32(places), bases));
    out += _mm_popcnt_u64(bits & 0xff);
    bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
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

// How many of the first lines have `width` cells, given the ends of all cells of `lines` lines.
static size_t count_even_lines(const char *text, char newline, size_t width, size_t lines,
                               const uint32_t *ends, size_t count) {
  size_t even = 0;
  if (lines * width <= count)
    while (even < lines && text[ends[even * width + width - 1]] == newline)
      even++;
  if (even == lines)
    return lines;
  // Two short lines can add up to one, so every end needs a look.
  size_t at = 0;
  while (at < count && (text[ends[at]] == newline) == ((at + 1) % width == 0))
    at++;
  return at / width;
}

// The newlines of a block at which the work stops: those in quotes, and that of the last line.
static inline uint64_t find_stops(uint64_t newlines, uint64_t in_quotes, size_t offset,
                                  size_t size) {
  size_t before_last = offset < size ? size - 1 - offset : 0;
  return newlines & (in_quotes | (before_last < 64 ? UINT64_MAX << before_last : 0));
}

// No branch depends on where in a block the cells and lines end, since none could be predicted.
// Blocks that have any ends are gathered first, which passes quickly over long names.
AVX2 __attribute__((always_inline)) static inline size_t
split_blocks(struct pk_str text, struct pk_csv_dialect dialect, size_t width, size_t wanted,
             uint32_t *ends, byte_finder *find_bytes, bit_lister *list_bits) {
  enum { BLOCKS_AT_ONCE = 256 };
  const size_t last_block = (text.size - 1) / 64 * 64, most = wanted * width;
  size_t lines = 0, count = 0, offset = 0;
  uint64_t in_quotes = 0;
  while (lines < wanted && count < most) {
    uint64_t masks[BLOCKS_AT_ONCE];
    uint32_t offsets[BLOCKS_AT_ONCE];
    size_t blocks = 0;
    for (; lines < wanted && blocks < BLOCKS_AT_ONCE; offset += 64) {
      const char *block = text.data + offset;
      uint64_t newlines = find_bytes(block, dialect.newline);
      in_quotes = prefix_parity(find_bytes(block, '"')) ^ (0 - (in_quotes >> 63));
      uint64_t found = (find_bytes(block, dialect.separator) | newlines) & ~in_quotes;
      if (PK_UNLIKELY(newlines & in_quotes || offset >= last_block)) {
        uint64_t stops = find_stops(newlines, in_quotes, offset, text.size);
        found &= _blsmsk_u64(stops);
        newlines &= found;
        wanted = stops ? PK_MIN(wanted, lines + (size_t)_mm_popcnt_u64(newlines)) : wanted;
      }
      masks[blocks] = found;
      offsets[blocks] = (uint32_t)offset;
      blocks += found != 0;
      lines += (size_t)_mm_popcnt_u64(newlines);
    }
    for (size_t i = 0; i < blocks && count < most; i++) {
      list_bits(masks[i], offsets[i], ends + count);
      count += (size_t)_mm_popcnt_u64(masks[i]);
    }
  }
  return PK_MIN(wanted, count_even_lines(text.data, dialect.newline, width, lines, ends, count));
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
