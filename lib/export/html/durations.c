// For each function of a trace: the percentiles of its durations, their histogram, and its longest
// calls. Memory: an entry for each key of the durations.
#include "writer.h"

// A bin is a duration with all but its four highest bits cleared.
enum { BINS_PER_OCTAVE = 8, BINS = 62 * BINS_PER_OCTAVE };

static unsigned bin_of(uint64_t duration) {
  unsigned shift = 60 - (unsigned)__builtin_clzll(duration | BINS_PER_OCTAVE);
  return shift * BINS_PER_OCTAVE + (unsigned)(duration >> shift);
}

static void count_in_bins(void *counts, const uint64_t *durations, size_t count) {
  for (size_t i = 0; i < count; i++)
    ((uint64_t *)counts)[bin_of(durations[i])]++;
}

PK_DEFINE_VECTOR(by_function, struct pk_keyed) // the page's number of a function, and an index

static struct by_function list_keys(const struct pk_html_writer *writer,
                                    const struct pk_profile *profile) {
  struct by_function keys = {0};
  for (uint32_t key = 0; key < profile->durations.by_key.size; key++) {
    uint32_t node = pk_duration_node(profile, key);
    if (node == PK_NO_ID || !profile->durations.by_key.data[key].calls)
      continue;
    uint32_t number = pk_dictionary_number(&writer->functions, pk_node_function(profile, node));
    PK_PUSH(keys, (struct pk_keyed){number, key});
  }
  pk_sort_keyed(keys.data, keys.size);
  return keys;
}

static struct by_function list_slowest(const struct pk_html_writer *writer,
                                       const struct pk_slowest *slowest) {
  struct by_function calls = {0};
  for (size_t i = 0; i < slowest->calls.size; i++) {
    uint32_t number = pk_dictionary_number(&writer->functions, slowest->calls.data[i].function);
    PK_PUSH(calls, (struct pk_keyed){number, i});
  }
  pk_sort_keyed(calls.data, calls.size);
  return calls;
}

static void put_summary(struct pk_html_writer *writer, const struct pk_latency *latency,
                        const uint64_t *counts) {
  pk_html_put_number(writer, "calls", latency->calls);
  pk_html_open(writer, "marks", '[');
  pk_html_put_number(writer, NULL, latency->min);
  for (size_t i = 0; i < PK_PERCENTILES; i++)
    pk_html_put_number(writer, NULL, latency->percentiles[i]);
  pk_html_put_number(writer, NULL, latency->max);
  pk_html_close(writer, ']');
  pk_html_put_number(writer, "firstBin", bin_of(latency->min));
  pk_html_open(writer, "counts", '[');
  for (unsigned bin = bin_of(latency->min); bin <= bin_of(latency->max); bin++)
    pk_html_put_number(writer, NULL, counts[bin]);
  pk_html_close(writer, ']');
}

static void put_call(struct pk_html_writer *writer, const struct pk_single_call *call) {
  pk_html_open(writer, NULL, '[');
  pk_html_put_number(writer, NULL, call->duration);
  pk_html_put_number(writer, NULL, call->start);
  if (call->has_thread)
    pk_html_put_id(writer, NULL, call->thread);
  pk_html_close(writer, ']');
}

struct pk_error *pk_html_write_durations(struct pk_html_writer *writer,
                                         const struct pk_costs *costs) {
  const struct pk_profile *profile = costs->profile;
  PK_AUTO(by_function) keys = list_keys(writer, profile);
  PK_AUTO(by_function) calls = list_slowest(writer, &profile->slowest);
  pk_html_open(writer, "durations", '[');
  for (size_t key = 0, call = 0; key < keys.size;) {
    uint64_t number = keys.data[key].key, counts[BINS] = {0};
    for (; key < keys.size && keys.data[key].key == number; key++)
      PK_TRY(pk_latencies_read(&profile->durations, (uint32_t)keys.data[key].value, count_in_bins,
                               counts));
    PK_TRY(pk_output_drain(writer->output));
    pk_html_open(writer, NULL, '{');
    pk_html_put_number(writer, "function", number);
    put_summary(writer, &costs->latencies[writer->functions.entries.data[number].key], counts);
    pk_html_open(writer, "slowest", '[');
    for (; call < calls.size && calls.data[call].key <= number; call++)
      if (calls.data[call].key == number)
        put_call(writer, &profile->slowest.calls.data[calls.data[call].value]);
    pk_html_close(writer, ']');
    pk_html_close(writer, '}');
  }
  pk_html_close(writer, ']');
  return NULL;
}
