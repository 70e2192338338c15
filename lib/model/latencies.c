#include "profkit/model/latencies.h"

#include "profkit/support/sort.h"
#include "profkit/support/sorter.h"

// A sample takes 8 bytes, and 4 more while it is summarized; a long one takes 48 in all.
enum { SAMPLE_LIMIT = 3 << 20, LONG_SAMPLE_WEIGHT = 3, SPILL_SIZE = 1 << 16 };
enum { PACKED_SIZE = 12 }; // in the spool: duration:u64 key:u32

static const unsigned percents[PK_PERCENTILES] = {50, 90, 99};

static uint64_t find_rank(uint64_t calls, size_t percentile) {
  return (uint64_t)((pk_u128)calls * percents[percentile] / 100);
}

static void release_samples(struct pk_latencies *latencies) {
  free(latencies->samples.data);
  free(latencies->long_durations.data);
  memset(&latencies->samples, 0, sizeof latencies->samples);
  memset(&latencies->long_durations, 0, sizeof latencies->long_durations);
}

void pk_latencies_cleanup(struct pk_latencies *latencies) {
  release_samples(latencies);
  free(latencies->by_key.data);
  pk_spool_free(latencies->spool);
}

static uint64_t duration_of(const struct pk_latencies *latencies, uint32_t code) {
  return code < PK_LONG_DURATION ? code : latencies->long_durations.data[code - PK_LONG_DURATION];
}

struct pk_error *pk_latencies_settle(struct pk_latencies *latencies) {
  size_t load = latencies->samples.size + LONG_SAMPLE_WEIGHT * latencies->long_durations.size;
  if (load < (latencies->spool ? SPILL_SIZE : SAMPLE_LIMIT))
    return NULL;
  if (!latencies->spool)
    latencies->spool = pk_spool_new();
  PK_FOR_EACH (sample, latencies->samples) {
    char packed[PACKED_SIZE];
    pk_store_le64(packed, duration_of(latencies, sample->code));
    pk_store_le32(packed + 8, sample->key);
    PK_TRY(pk_spool_append(latencies->spool, (struct pk_str){packed, sizeof packed}));
  }
  release_samples(latencies);
  return NULL;
}

// Moves the codes below `limit` to the front, and counts them.
static size_t partition(uint32_t *codes, size_t count, uint64_t limit) {
  size_t below = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t code = codes[i];
    codes[i] = codes[below];
    codes[below] = code;
    below += code < limit;
  }
  return below;
}

// Quickselect. Afterwards no code before `rank` is larger, and none after it smaller.
static void select_rank(uint32_t *codes, size_t count, size_t rank) {
  for (uint64_t random = count; count > 1;) {
    random = random * UINT64_C(6364136223846793005) + 1;
    uint32_t pivot = codes[(random >> 32) % count];
    size_t below = partition(codes, count, pivot);
    if (rank < below) {
      count = below;
      continue;
    }
    if (!below && rank < (below = partition(codes, count, pivot + UINT64_C(1))))
      return;
    codes += below;
    count -= below;
    rank -= below;
  }
}

static void select_in_memory(const struct pk_latencies *latencies, const uint32_t *groups,
                             struct pk_latency *results, size_t result_count) {
  // Long durations get codes that sort as they do.
  size_t long_count = latencies->long_durations.size;
  PK_AUTO_FREE struct pk_keyed *sorted = PK_NEW(struct pk_keyed, long_count);
  PK_AUTO_FREE uint32_t *places = PK_NEW(uint32_t, long_count);
  for (size_t i = 0; i < long_count; i++)
    sorted[i] = (struct pk_keyed){latencies->long_durations.data[i], i};
  pk_sort_keyed(sorted, long_count);
  for (uint32_t place = 0; place < long_count; place++)
    places[sorted[place].value] = place;

  PK_AUTO_FREE uint32_t *ends = PK_NEW(uint32_t, result_count);
  PK_AUTO_FREE uint32_t *codes = pk_realloc(NULL, latencies->samples.size, sizeof *codes);
  for (size_t group = 1; group < result_count; group++)
    ends[group] = ends[group - 1] + (uint32_t)results[group - 1].calls;
  PK_FOR_EACH (sample, latencies->samples)
    codes[ends[groups ? groups[sample->key] : sample->key]++] =
        sample->code < PK_LONG_DURATION
            ? sample->code
            : PK_LONG_DURATION + places[sample->code - PK_LONG_DURATION];

  for (size_t group = 0; group < result_count; group++) {
    size_t count = results[group].calls, settled = 0;
    uint32_t *own = codes + ends[group] - count;
    for (size_t i = 0; count && i < PK_PERCENTILES; i++) {
      size_t rank = find_rank(count, i);
      select_rank(own + settled, count - settled, rank - settled);
      results[group].percentiles[i] =
          own[rank] < PK_LONG_DURATION ? own[rank] : sorted[own[rank] - PK_LONG_DURATION].key;
      settled = rank;
    }
  }
}

static struct pk_error *sort_samples(const struct pk_latencies *latencies,
                                     struct pk_sorter *sorter) {
  char block[PACKED_SIZE * 1024];
  for (uint64_t offset = 0, size; offset < pk_spool_size(latencies->spool); offset += size) {
    size = PK_MIN(sizeof block, pk_spool_size(latencies->spool) - offset);
    PK_TRY(pk_spool_read(latencies->spool, offset, block, size));
    for (const char *packed = block; packed < block + size; packed += PACKED_SIZE)
      PK_TRY(pk_sorter_add(sorter, pk_le64(packed), (struct pk_str){packed + 8, 4}));
  }
  PK_FOR_EACH (sample, latencies->samples) {
    pk_store_le32(block, sample->key);
    PK_TRY(pk_sorter_add(sorter, duration_of(latencies, sample->code), (struct pk_str){block, 4}));
  }
  return NULL;
}

// All durations pass by in ascending order, and each group notes those at its ranks.
static struct pk_error *select_from_spool(const struct pk_latencies *latencies,
                                          const uint32_t *groups, struct pk_latency *results,
                                          size_t result_count) {
  struct counter {
    uint64_t seen, ranks[PK_PERCENTILES];
  };
  PK_AUTO_FREE struct counter *counters = PK_NEW(struct counter, result_count);
  for (size_t group = 0; group < result_count; group++)
    for (size_t i = 0; i < PK_PERCENTILES; i++)
      counters[group].ranks[i] = find_rank(results[group].calls, i);
  PK_AUTO(pk_sorter) *sorter = pk_sorter_new();
  PK_TRY(sort_samples(latencies, sorter));
  for (;;) {
    uint64_t duration;
    struct pk_str key;
    PK_TRY(pk_sorter_next(sorter, &duration, &key));
    if (!key.data)
      return NULL;
    uint32_t group = groups ? groups[pk_le32(key.data)] : pk_le32(key.data);
    for (size_t i = 0; i < PK_PERCENTILES; i++)
      if (counters[group].ranks[i] == counters[group].seen)
        results[group].percentiles[i] = duration;
    counters[group].seen++;
  }
}

struct pk_error *pk_latencies_summarize(const struct pk_latencies *latencies,
                                        const uint32_t *groups, struct pk_latency *results,
                                        size_t result_count) {
  for (size_t key = 0; key < latencies->by_key.size; key++) {
    const struct pk_latency_totals *totals = &latencies->by_key.data[key];
    if (!totals->calls)
      continue;
    struct pk_latency *result = &results[groups ? groups[key] : key];
    result->min = result->calls ? PK_MIN(result->min, totals->min) : totals->min;
    result->max = PK_MAX(result->max, totals->max);
    result->calls += totals->calls;
    result->total += (pk_u128)totals->total_carry << 64 | totals->total;
  }
  if (latencies->spool)
    return select_from_spool(latencies, groups, results, result_count);
  if (latencies->keeps_percentiles)
    select_in_memory(latencies, groups, results, result_count);
  return NULL;
}
