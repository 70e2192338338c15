// The samples of a recording, a chunk at a time. Memory: one chunk.
#ifndef PROFKIT_PERF_SAMPLES_H
#define PROFKIT_PERF_SAMPLES_H

#include "profkit/perf/recording.h"

enum pk_perf_mode { PK_PERF_IN_USER, PK_PERF_IN_KERNEL, PK_PERF_ELSEWHERE };

// 64-bit words in the recording's byte order.
struct pk_perf_words {
  const char *data;
  size_t size;
  bool big_endian;
};

static inline uint64_t pk_perf_word(struct pk_perf_words words, size_t index) {
  return pk_load64(words.data + 8 * index, words.big_endian);
}

// It borrows from the reader, until the next sample. What the event does not record is 0 or empty.
struct pk_perf_sample {
  uint32_t event;
  int32_t pid, tid;
  enum pk_perf_mode mode;
  uint64_t time, moment;
  uint64_t weight, address;
  // Innermost first, with the kernel's markers. The second is a user part that came later.
  struct pk_perf_words chain, deferred_chain;
  bool lacks_deferred_chain;      // it was announced, and never came
  struct pk_perf_words branches;  // newest first, three words each: from, to and flags
  struct pk_perf_words registers; // one for each bit of the event's `user_registers`
  bool has_32_bit_registers;
  struct pk_str stack; // from the stack pointer up
};

// Starts as all zeros. If the recording has counter values, one reader must read all its chunks, in
// order.
struct pk_perf_reader {
  struct pk_buffer bytes, deferred;
  struct pk_idmap counters;
  struct pk_u64_vector counter_values;
};

void pk_perf_reader_cleanup(struct pk_perf_reader *reader);

typedef void pk_perf_sample_taker(void *context, const struct pk_perf_sample *sample);

// A record that holds the counters of a group gives a sample for each that has moved.
struct pk_error *pk_perf_read_samples(struct pk_perf_reader *reader,
                                      const struct pk_perf_recording *recording, size_t chunk,
                                      pk_perf_sample_taker *take, void *context);

#endif
