// Adds up the samples of all inputs, which must be of one kind, into counts of ranges and branches.
// One thread at a time may use it.
// Memory: the distinct ranges, branches and sampled addresses, and what the unwinder needs.
#ifndef PROFKIT_LIB_PROFGEN_INPUT_COLLECTOR_H
#define PROFKIT_LIB_PROFGEN_INPUT_COLLECTOR_H

#include "batch.h"
#include "counts.h"

// Starts as all zeros but for the first three.
struct pk_collector {
  const struct pk_profgen_options *options;
  struct pk_context_counters *counters;
  struct pk_buffer *report; // for the lines that the options ask for

  enum pk_sample_kind kind;
  struct pk_sample_statistics statistics;
  uint64_t checked, misfits; // as in the statistics, but only of the input that is being read
  struct pk_buffer evidence; // why there may be no counts, if a reader knows

  struct pk_counts ranges, branches; // by their two ends; ranges need not be valid
  struct pk_counts hits;             // by address
  struct pk_unwinder *unwinder;      // null without stacks
  struct pk_idmap bad_returns;
};

void pk_collector_cleanup(struct pk_collector *collector);

// A reader starts with this. The collector's kind is then the one to read, which has no stacks if
// those are to be ignored.
struct pk_error *pk_collector_expect(struct pk_collector *collector, enum pk_sample_kind kind);
void pk_collector_add(struct pk_collector *collector, const struct pk_sample_batch *batch);
// A reader ends with this. Unless it is certain of the binary, the samples must have fitted that.
// `unit` names what was checked, and is null for samples and their branches.
struct pk_error *pk_collector_end_input(struct pk_collector *collector, bool is_certain,
                                        const char *unit);

// Notes that a file was mapped there.
void pk_collector_report_map(struct pk_collector *collector, const char *path, uint64_t start);

// Moves the counts to the counters, and warns of the samples that make no sense.
void pk_collector_finish(struct pk_collector *collector);

#endif
