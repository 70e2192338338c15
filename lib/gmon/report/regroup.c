#include "regroup.h"

// Many rates over a long range could make the sum far larger than its inputs.
enum { MAX_GROWTH = 64 };

void pk_gmon_regrouped_cleanup(struct pk_gmon_regrouped *regrouped) {
  pk_gmon_histogram_vector_cleanup(&regrouped->histograms);
  pk_arena_cleanup(&regrouped->memory);
}

// The `count` histograms overlap in a chain that ends at `high`. False if they cannot be widened.
static bool widen(struct pk_gmon_regrouped *result, const struct pk_gmon_histogram *chain,
                  size_t count, uint64_t high) {
  uint64_t low = chain->low, width = (chain->high - low) / chain->bin_count, old_bins = 0;
  PK_AUTO(pk_idmap) rates = {0};
  size_t rate_count = 0;
  for (const struct pk_gmon_histogram *part = chain; part < chain + count; part++) {
    if ((pk_u128)width * part->bin_count != part->high - part->low || (part->low - low) % width)
      return false;
    rate_count += pk_idmap_intern(&rates, part->rate) == rate_count;
    old_bins += part->bin_count;
  }
  uint64_t bin_count = (high - low) / width;
  if (bin_count > UINT32_MAX || bin_count * rate_count > MAX_GROWTH * old_bins)
    return false;
  size_t first = result->histograms.size;
  for (const struct pk_gmon_histogram *part = chain; part < chain + count; part++) {
    size_t place = first + pk_idmap_find(&rates, part->rate);
    if (place == result->histograms.size)
      PK_PUSH(result->histograms,
              (struct pk_gmon_histogram){
                  .low = low,
                  .high = high,
                  .bin_count = (uint32_t)bin_count,
                  .rate = part->rate,
                  .bins = pk_arena_alloc(&result->memory, bin_count * sizeof *part->bins),
              });
    uint64_t *bins = result->histograms.data[place].bins + (part->low - low) / width;
    for (uint32_t bin = 0; bin < part->bin_count; bin++)
      bins[bin] += part->bins[bin];
  }
  return true;
}

struct pk_gmon_regrouped pk_gmon_regroup(const struct pk_gmon *profile) {
  struct pk_gmon_regrouped result = {0};
  const struct pk_gmon_histogram *histograms = profile->histograms.data;
  for (size_t first = 0, end = 0; first < profile->histograms.size; first = end) {
    uint64_t high = histograms[first].high;
    for (; end < profile->histograms.size && histograms[end].low < high; end++)
      high = PK_MAX(high, histograms[end].high);
    if (end - first == 1 || !widen(&result, histograms + first, end - first, high))
      PK_APPEND(result.histograms, histograms + first, end - first);
  }
  return result;
}
