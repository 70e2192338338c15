// A bin's samples are shared among the symbols that it overlaps, so that they add up to its count.
// As in gprof, overlap is measured in half-words: addresses divided by two.
#include "steps.h"

enum { GLIBC_SCALE_ONE = 65536 };

bool pk_gmon_is_from_glibc(const struct pk_gmon_histogram *histogram, unsigned word_size) {
  uint64_t range = histogram->high - histogram->low;
  return histogram->low % 4 == 0 && range % 4 == 0 &&
         2 * (uint64_t)histogram->bin_count == (range / 2 + word_size - 1) / word_size * word_size;
}

// A byte at `offset` from the histogram's start is in bin offset * bins / bytes.
struct bin_scale {
  uint64_t bins, bytes;
};

static struct bin_scale find_scale(const struct pk_gmon_histogram *histogram, unsigned word_size) {
  uint64_t range = histogram->high - histogram->low, size = 2 * (uint64_t)histogram->bin_count;
  if (!pk_gmon_is_from_glibc(histogram, word_size))
    return (struct bin_scale){histogram->bin_count, range};
  // glibc goes through a float, and keeps 16 bits.
  uint64_t scale = size < range ? (uint64_t)((float)size / (float)range * (float)GLIBC_SCALE_ONE)
                                : GLIBC_SCALE_ONE;
  return (struct bin_scale){scale, 2 * (uint64_t)GLIBC_SCALE_ONE};
}

static uint64_t first_half_word(uint64_t low, struct bin_scale scale, uint64_t bin) {
  pk_u128 address = low + ((pk_u128)bin * scale.bytes + scale.bins - 1) / scale.bins;
  return (uint64_t)((address + 1) / 2);
}

static uint64_t measure_overlap(const struct pk_gmon_symbols *symbols, size_t index, uint64_t begin,
                                uint64_t end) {
  const struct pk_gmon_symbol *symbol = &symbols->data[index];
  uint64_t symbol_end = symbol->end / 2 + symbol->end % 2;
  if (index + 1 < symbols->sorted_count)
    symbol_end = PK_MIN(symbol_end, symbol[1].address / 2);
  begin = PK_MAX(begin, symbol->address / 2);
  end = PK_MIN(end, symbol_end);
  return begin < end ? end - begin : 0;
}

static void credit(struct pk_gmon_analysis *analysis, size_t symbol, double samples) {
  PK_COVER(analysis->nodes, symbol);
  if (pk_gmon_is_selected(&analysis->selection, PK_GMON_FLAT, symbol))
    analysis->nodes.data[symbol].time += samples;
  else // rounding may leave a trace of a total that should be 0
    analysis->total_time =
        analysis->total_time - samples > 1e-9 ? analysis->total_time - samples : 0;
}

// `first` is the last symbol that starts at or before the bin, or 0.
static void share_bin(struct pk_gmon_analysis *analysis, size_t first, uint64_t begin, uint64_t end,
                      uint64_t samples) {
  struct pk_gmon_symbols *symbols = &analysis->symbols;
  analysis->total_time += (double)samples;
  analysis->strays.all_samples += samples;
  uint64_t covered = 0;
  size_t last = first;
  for (; last < symbols->sorted_count && symbols->data[last].address / 2 < end; last++)
    covered += measure_overlap(symbols, last, begin, end);
  for (size_t symbol = first; covered && symbol < last; symbol++)
    credit(analysis, symbol,
           (double)measure_overlap(symbols, symbol, begin, end) * (double)samples /
               (double)covered);
  if (covered)
    return;
  uint32_t row = pk_gmon_unnamed_code(symbols, 2 * begin, 2 * end);
  if (row == PK_NO_ID)
    analysis->strays.samples += samples;
  else
    credit(analysis, row, (double)samples);
}

void pk_gmon_assign_samples(struct pk_gmon_analysis *analysis) {
  const struct pk_gmon_symbols *symbols = &analysis->symbols;
  size_t first = 0;
  PK_FOR_EACH (histogram, analysis->profile->histograms) {
    struct bin_scale scale = find_scale(histogram, symbols->object->word.size);
    if (histogram == analysis->profile->histograms.data)
      analysis->bin_width = (double)scale.bytes / (double)scale.bins;
    for (uint32_t bin = 0; bin < histogram->bin_count; bin++) {
      if (!histogram->bins[bin])
        continue;
      uint64_t begin = first_half_word(histogram->low, scale, bin);
      uint64_t end = first_half_word(histogram->low, scale, bin + UINT64_C(1));
      begin -= begin == end; // a bin of one odd byte
      while (first + 1 < symbols->sorted_count && symbols->data[first + 1].address / 2 <= begin)
        first++;
      share_bin(analysis, first, begin, end, histogram->bins[bin]);
    }
  }
}
