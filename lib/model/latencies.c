#include "profkit/model/latencies.h"

#include "profkit/support/base/sort.h"
#include "profkit/support/io/pipeline.h"
#include "ranks.h"

enum { MEMORY_LIMIT = 16 << 20, BLOCK_DURATIONS = 2048, DURATIONS_PER_JOB = 1 << 16 };

// In the spool, each key's durations are a chain of blocks. A header follows its block's durations.
struct block_header {
  uint64_t previous_end;
  uint32_t count, width;
};

static void release_durations(struct pk_latency_series *series) {
  free(series->narrow.data);
  free(series->wide.data);
  memset(&series->narrow, 0, sizeof series->narrow);
  memset(&series->wide, 0, sizeof series->wide);
}

void pk_latencies_cleanup(struct pk_latencies *latencies) {
  PK_FOR_EACH (series, latencies->by_key)
    release_durations(series);
  free(latencies->by_key.data);
  pk_spool_free(latencies->spool);
}

void pk_latencies_move(struct pk_latencies *from, uint32_t from_key, struct pk_latencies *to,
                       uint32_t to_key) {
  struct pk_latency_series *part = &from->by_key.data[from_key];
  if (!part->calls)
    return;
  PK_GROW_TO(to->by_key, to_key);
  struct pk_latency_series *sum = &to->by_key.data[to_key];
  sum->min = sum->calls ? PK_MIN(sum->min, part->min) : part->min;
  sum->max = PK_MAX(sum->max, part->max);
  sum->calls += part->calls;
  sum->total_carry +=
      part->total_carry + __builtin_add_overflow(sum->total, part->total, &sum->total);
  PK_APPEND(sum->narrow, part->narrow.data, part->narrow.size);
  if (part->wide.size)
    PK_APPEND(sum->wide, part->wide.data, part->wide.size);
  size_t bytes = part->narrow.size * sizeof(uint32_t) + part->wide.size * sizeof(uint64_t);
  to->bytes_held += bytes;
  from->bytes_held -= bytes;
  // Small arrays are kept for the next durations.
  if (bytes > 2048)
    release_durations(part);
  part->calls = part->max = part->total = part->total_carry = 0;
  part->narrow.size = part->wide.size = 0;
}

static struct pk_error *spill(struct pk_spool *spool, struct pk_latency_series *series,
                              const void *durations, size_t count, uint32_t width) {
  for (size_t first = 0; first < count; first += BLOCK_DURATIONS) {
    struct block_header header = {series->spilled_end,
                                  (uint32_t)PK_MIN(count - first, BLOCK_DURATIONS), width};
    PK_TRY(pk_spool_append(spool, (struct pk_str){(const char *)durations + first * width,
                                                  (size_t)header.count * width}));
    PK_TRY(pk_spool_append(spool, (struct pk_str){(const char *)&header, sizeof header}));
    series->spilled_end = pk_spool_size(spool);
  }
  return NULL;
}

struct pk_error *pk_latencies_settle(struct pk_latencies *latencies) {
  if (latencies->bytes_held < MEMORY_LIMIT)
    return NULL;
  if (!latencies->spool)
    latencies->spool = pk_spool_new();
  latencies->bytes_held = 0;
  PK_FOR_EACH (series, latencies->by_key) {
    PK_TRY(spill(latencies->spool, series, series->narrow.data, series->narrow.size, 4));
    PK_TRY(spill(latencies->spool, series, series->wide.data, series->wide.size, 8));
    release_durations(series);
  }
  return NULL;
}

static void pass_narrow(pk_duration_taker *take, void *context, const uint32_t *durations,
                        size_t count) {
  uint64_t widened[BLOCK_DURATIONS];
  for (size_t first = 0; first < count; first += BLOCK_DURATIONS) {
    size_t size = PK_MIN(count - first, BLOCK_DURATIONS);
    for (size_t i = 0; i < size; i++)
      widened[i] = durations[first + i];
    take(context, widened, size);
  }
}

struct pk_error *pk_latencies_read(const struct pk_latencies *latencies, uint32_t key,
                                   pk_duration_taker *take, void *context) {
  const struct pk_latency_series *series = &latencies->by_key.data[key];
  const struct pk_spool *spool = latencies->spool;
  pass_narrow(take, context, series->narrow.data, series->narrow.size);
  take(context, series->wide.data, series->wide.size);
  struct block_header header;
  for (uint64_t end = series->spilled_end; end; end = header.previous_end) {
    union {
      uint32_t narrow[BLOCK_DURATIONS];
      uint64_t wide[BLOCK_DURATIONS];
    } block;
    PK_TRY(pk_spool_read(spool, end - sizeof header, &header, sizeof header));
    size_t size = (size_t)header.count * header.width;
    PK_TRY(pk_spool_read(spool, end - sizeof header - size, &block, size));
    if (header.width == 4)
      pass_narrow(take, context, block.narrow, header.count);
    else
      take(context, block.wide, header.count);
  }
  return NULL;
}

static void feed_search(void *search, const uint64_t *durations, size_t count) {
  pk_rank_search_feed(search, durations, count);
}

// `members` are the keys of one result.
static struct pk_error *find_percentiles(const struct pk_latencies *latencies,
                                         const struct pk_keyed *members, size_t count,
                                         struct pk_rank_search *search, struct pk_latency *result) {
  static const unsigned percents[PK_PERCENTILES] = {50, 90, 99};
  for (size_t i = 0; i < PK_PERCENTILES; i++)
    search->windows[i] =
        (struct pk_rank_window){result->min, result->max, result->calls,
                                (uint64_t)((pk_u128)result->calls * percents[i] / 100)};
  while (pk_rank_search_start_pass(search)) {
    for (size_t i = 0; i < count; i++)
      PK_TRY(pk_latencies_read(latencies, (uint32_t)members[i].value, feed_search, search));
    pk_rank_search_narrow(search);
  }
  for (size_t i = 0; i < PK_PERCENTILES; i++)
    result->percentiles[i] = search->windows[i].low;
  return NULL;
}

static void add_totals(struct pk_latency *result, const struct pk_latency_series *series) {
  result->min = result->calls ? PK_MIN(result->min, series->min) : series->min;
  result->max = PK_MAX(result->max, series->max);
  result->calls += series->calls;
  result->total += (pk_u128)series->total_carry << 64 | series->total;
}

struct summary {
  const struct pk_latencies *latencies;
  struct pk_latency *results;
  PK_VECTOR(struct pk_keyed) members; // a result, and one of its keys; by result
  PK_VECTOR(size_t) job_starts;       // in `members`, and last their end
};

static void summary_cleanup(struct summary *summary) {
  free(summary->members.data);
  free(summary->job_starts.data);
}

static struct pk_error *search_some_results(void *context, struct pk_job *job) {
  const struct summary *summary = context;
  const struct pk_keyed *first = summary->members.data + summary->job_starts.data[job->index];
  const struct pk_keyed *last = summary->members.data + summary->job_starts.data[job->index + 1];
  for (const struct pk_keyed *end = first; first < last; first = end) {
    while (end < last && end->key == first->key)
      end++;
    PK_TRY(find_percentiles(summary->latencies, first, (size_t)(end - first), job->scratch,
                            &summary->results[first->key]));
  }
  return NULL;
}

struct pk_error *pk_latencies_summarize(const struct pk_latencies *latencies,
                                        const uint32_t *groups, unsigned threads,
                                        struct pk_latency *results) {
  PK_AUTO(summary) summary = {latencies, results};
  for (size_t key = 0; key < latencies->by_key.size; key++)
    if (latencies->by_key.data[key].calls)
      PK_PUSH(summary.members, (struct pk_keyed){groups ? groups[key] : key, key});
  pk_sort_keyed(summary.members.data, summary.members.size);
  uint64_t load = DURATIONS_PER_JOB;
  for (size_t i = 0; i < summary.members.size; i++) {
    struct pk_latency *result = &results[summary.members.data[i].key];
    const struct pk_latency_series *series = &latencies->by_key.data[summary.members.data[i].value];
    if (!result->calls && load >= DURATIONS_PER_JOB) {
      PK_PUSH(summary.job_starts, i);
      load = 0;
    }
    add_totals(result, series);
    load += series->calls;
  }
  PK_PUSH(summary.job_starts, summary.members.size);
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{search_some_results, PK_IN_PARALLEL}},
      .context = &summary,
      .job_count = latencies->keeps_percentiles ? summary.job_starts.size - 1 : 0,
      .scratch_size = sizeof(struct pk_rank_search),
      .threads = threads,
      .useful_threads = 8,
  });
}
