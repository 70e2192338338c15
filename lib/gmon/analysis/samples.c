// A bin's samples are shared among the symbols that it overlaps, so that they add up to its count.
// As in gprof, overlap is measured in half-words: addresses divided by two.
#include "steps.h"

#include "profkit/support/base/remap.h"

enum { GLIBC_SCALE_ONE = 65536 };

// A bin of up to NARROW_BIN bytes holds an instruction or two, and is always divided among its
// symbols. A wider one goes to a joint row if it exceeds WIDE_BIN bytes or is as wide as one of
// them.
enum { NARROW_BIN = 6, WIDE_BIN = 64 };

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

static void add_time(struct pk_gmon_analysis *analysis, size_t symbol, double samples) {
  PK_GROW_TO(analysis->nodes, symbol);
  if (pk_gmon_is_selected(&analysis->selection, PK_GMON_FLAT, symbol))
    analysis->nodes.data[symbol].time += samples;
  else // rounding may leave a trace of a total that should be 0
    analysis->total_time =
        analysis->total_time - samples > 1e-9 ? analysis->total_time - samples : 0;
}

struct bin {
  uint64_t begin, end; // in half-words
  uint64_t samples;
  double time; // the samples, scaled to the clock's rate
};

struct sample_state {
  struct pk_gmon_analysis *analysis;
  uint64_t bin_width;          // in bytes, of the current histogram
  struct pk_remap joint_lasts; // from the first symbol of joint rows to the furthest last one
};

static void sample_state_cleanup(struct sample_state *state) {
  pk_remap_cleanup(&state->joint_lasts);
}

static bool is_too_wide(const struct pk_gmon_symbols *symbols, size_t first, size_t last,
                        uint64_t width) {
  if (width > WIDE_BIN)
    return true;
  for (const struct pk_gmon_symbol *symbol = &symbols->data[first]; symbol <= &symbols->data[last];
       symbol++)
    if (symbol->end > symbol->address && symbol->end - symbol->address <= width)
      return true;
  return false;
}

// The bin overlaps the symbols `first` and `last`, which differ. True if a joint row has taken it.
static bool join_symbols(struct sample_state *state, size_t first, size_t last, struct bin bin) {
  struct pk_gmon_analysis *analysis = state->analysis;
  struct pk_gmon_shared_bins *shared = &analysis->shared_bins;
  uint64_t width = state->bin_width;
  if (width <= NARROW_BIN)
    return false;
  if (!is_too_wide(&analysis->symbols, first, last, width)) {
    shared->divided_samples += bin.samples;
    shared->divided_width = PK_MAX(shared->divided_width, width);
    return false;
  }
  shared->joint_samples += bin.samples;
  shared->joint_width = PK_MAX(shared->joint_width, width);
  uint32_t furthest = pk_remap_get(&state->joint_lasts, (uint32_t)first);
  if (furthest == PK_NO_ID || furthest < last)
    pk_remap_set(&state->joint_lasts, (uint32_t)first, (uint32_t)last);
  size_t row_count = analysis->symbols.size;
  uint32_t row = pk_gmon_joint_row(&analysis->symbols, (uint32_t)first, (uint32_t)last);
  if (row == row_count)
    pk_gmon_select_joint_row(&analysis->selection, &analysis->symbols, row, first, last);
  add_time(analysis, row, bin.time);
  return true;
}

static void count_joint_symbols(const struct sample_state *state) {
  const struct pk_gmon_symbols *symbols = &state->analysis->symbols;
  for (uint32_t i = 0, end = 0; i < symbols->sorted_count; i++) {
    uint32_t last = pk_remap_get(&state->joint_lasts, i);
    if (last != PK_NO_ID)
      end = PK_MAX(end, last + 1);
    state->analysis->shared_bins.joint_symbols +=
        i < end && symbols->data[i].end > symbols->data[i].address;
  }
}

static void share_bin(struct sample_state *state, struct bin bin) {
  struct pk_gmon_analysis *analysis = state->analysis;
  struct pk_gmon_symbols *symbols = &analysis->symbols;
  analysis->total_time += bin.time;
  size_t first = PK_MAX(pk_gmon_symbols_up_to(symbols, 2 * bin.begin + 1), 1) - 1;
  size_t end = pk_gmon_symbols_up_to(symbols, 2 * bin.end - 1);
  while (first < end && !measure_overlap(symbols, first, bin.begin, bin.end))
    first++;
  while (first < end && !measure_overlap(symbols, end - 1, bin.begin, bin.end))
    end--;
  if (first >= end) {
    uint32_t row = pk_gmon_unnamed_code(symbols, 2 * bin.begin, 2 * bin.end);
    if (row == PK_NO_ID)
      analysis->outside.samples += bin.samples;
    else
      add_time(analysis, row, bin.time);
    return;
  }
  if (end - first > 1 && join_symbols(state, first, end - 1, bin))
    return;
  uint64_t covered = 0;
  for (size_t symbol = first; symbol < end; symbol++)
    covered += measure_overlap(symbols, symbol, bin.begin, bin.end);
  for (size_t symbol = first; symbol < end; symbol++)
    add_time(analysis, symbol,
             (double)measure_overlap(symbols, symbol, bin.begin, bin.end) * bin.time /
                 (double)covered);
}

// Histograms without samples are ignored, unless the profile has no samples at all.
static struct pk_gmon_clock find_clock(const struct pk_gmon *profile, uint64_t all_samples) {
  if (!profile->histograms.size)
    return (struct pk_gmon_clock){.rate = 1, .unit = {"seconds", 's'}};
  uint32_t rate = 0;
  bool rates_differ = false;
  double time = 0;
  PK_FOR_EACH (histogram, profile->histograms) {
    if (all_samples && !histogram->samples)
      continue;
    if (!histogram->rate)
      return (struct pk_gmon_clock){.rate = 1, .unit = {"samples", '#'}, .lacks_rate = true};
    rates_differ |= rate && rate != histogram->rate;
    rate = histogram->rate;
    time += (double)histogram->samples / rate;
  }
  return (struct pk_gmon_clock){
      .rate = rates_differ && all_samples ? (double)all_samples / time : rate,
      .unit = profile->unit,
  };
}

static void share_histogram(struct sample_state *state, const struct pk_gmon_histogram *histogram) {
  struct pk_gmon_analysis *analysis = state->analysis;
  struct bin_scale scale = find_scale(histogram, analysis->symbols.object->word.size);
  if (histogram == analysis->profile->histograms.data)
    analysis->bin_width = (double)scale.bytes / (double)scale.bins;
  if (!histogram->samples)
    return;
  state->bin_width = (uint64_t)(((pk_u128)scale.bytes + scale.bins / 2) / scale.bins);
  double weight = analysis->clock.lacks_rate ? 1 : analysis->clock.rate / histogram->rate;
  for (uint32_t index = 0; index < histogram->bin_count; index++) {
    uint64_t samples = histogram->bins[index];
    if (!samples)
      continue;
    struct bin bin = {
        .begin = first_half_word(histogram->low, scale, index),
        .end = first_half_word(histogram->low, scale, index + UINT64_C(1)),
        .samples = samples,
        .time = (double)samples * weight,
    };
    bin.begin -= bin.begin == bin.end; // a bin of one odd byte
    analysis->full_bins += samples % UINT16_MAX == 0;
    share_bin(state, bin);
  }
}

void pk_gmon_assign_samples(struct pk_gmon_analysis *analysis) {
  const struct pk_gmon *profile = analysis->profile;
  PK_FOR_EACH (histogram, profile->histograms)
    analysis->sample_count += histogram->samples;
  analysis->clock = find_clock(profile, analysis->sample_count);
  PK_AUTO(sample_state) state = {analysis};
  PK_FOR_EACH (histogram, profile->histograms)
    share_histogram(&state, histogram);
  if (analysis->shared_bins.joint_samples)
    count_joint_symbols(&state);
}
