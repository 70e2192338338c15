// An input stands for a stream of traces, of which it holds a sample. If every trace of the stream
// had a random key, that sample would be those with the least keys. So it gets such keys, and the
// least of all inputs are a fair sample of all streams, also when samples are merged again.
#include "parts.h"

#include <math.h>

// SplitMix64, so that the sample is the same every time.
static uint64_t draw(struct pk_iprof_reservoir *reservoir) {
  uint64_t bits = ++reservoir->draws * UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

// Appends the `count` least of `stream_size` exponential variates, in random order.
static void add_keys(struct pk_iprof_reservoir *reservoir, size_t count, uint64_t stream_size) {
  size_t first = reservoir->keys.size;
  double least = 0;
  for (size_t i = 0; i < count; i++) {
    least -= log((double)((draw(reservoir) >> 11) + 1) * 0x1p-53) / (double)(stream_size - i);
    uint64_t key = ~pk_descending_key(least);
    PK_PUSH(reservoir->keys, key);
    uint64_t *other = &reservoir->keys.data[first + draw(reservoir) % (i + 1)];
    PK_LAST(reservoir->keys) = *other;
    *other = key;
  }
}

static uint64_t key_of(uint32_t id, const void *keys) { return ((const uint64_t *)keys)[id]; }

void pk_iprof_trim_traces(struct pk_iprof_sum *sum) {
  struct pk_u64_vector *keys = &sum->reservoir.keys;
  struct pk_iprof_trace *traces = sum->profile.traces.data;
  if (keys->size <= sum->reservoir.size)
    return;
  PK_AUTO(pk_id_vector) order = {0};
  for (uint32_t id = 0; id < keys->size; id++)
    PK_PUSH(order, id);
  pk_sort_ids_by_key(order.data, order.size, key_of, keys->data);
  for (size_t i = sum->reservoir.size; i < order.size; i++)
    traces[order.data[i]].md5s.size = 0;
  size_t kept = 0;
  for (size_t id = 0; id < keys->size; id++) {
    if (!traces[id].md5s.size) {
      pk_u64_vector_cleanup(&traces[id].md5s);
      continue;
    }
    traces[kept] = traces[id];
    keys->data[kept++] = keys->data[id];
  }
  keys->size = sum->profile.traces.size = kept;
}

void pk_iprof_add_traces(struct pk_iprof_sum *sum, const struct pk_iprof *profile,
                         uint64_t weight) {
  struct pk_iprof_reservoir *reservoir = &sum->reservoir;
  size_t count = 0;
  PK_FOR_EACH (trace, profile->traces) {
    size_t length = PK_MIN(trace->md5s.size, reservoir->max_length);
    if (!length)
      continue;
    // A trace that was merged before has its weight already.
    struct pk_iprof_trace kept = {profile->format == PK_IPROF_RAW ? weight : trace->weight};
    PK_APPEND(kept.md5s, trace->md5s.data, length);
    PK_PUSH(sum->profile.traces, kept);
    count++;
  }
  if (!count)
    return;
  add_keys(reservoir, count, PK_MAX(profile->trace_stream_size, count));
  sum->profile.trace_stream_size =
      pk_add_capped(sum->profile.trace_stream_size, profile->trace_stream_size);
  if (reservoir->keys.size / 2 > reservoir->size)
    pk_iprof_trim_traces(sum);
}
