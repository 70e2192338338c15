// Finds the values at some ranks among any number of values, in a few passes over them and in
// constant memory. Each pass narrows a window around every rank, until few enough values lie in it.
#ifndef PROFKIT_LIB_MODEL_RANKS_H
#define PROFKIT_LIB_MODEL_RANKS_H

#include "profkit/model/latencies.h"

enum { PK_RANK_BUCKETS = 59 * 64, PK_RANK_FEW = 1024 };

struct pk_rank_window {
  uint64_t low, high; // equal once the value is found
  uint64_t count, rank;
};

struct pk_rank_search {
  struct pk_rank_window windows[PK_PERCENTILES];
  // What this pass has seen of each window: its values if they are few, or else their distribution.
  struct pk_rank_tally {
    size_t size;
    uint64_t items[PK_RANK_BUCKETS];
  } tallies[PK_PERCENTILES];
};

// Set the windows, in order of rank. Then, while this is true, feed all values and narrow.
bool pk_rank_search_start_pass(struct pk_rank_search *search);
void pk_rank_search_feed(struct pk_rank_search *search, const uint64_t *values, size_t count);
void pk_rank_search_narrow(struct pk_rank_search *search);

#endif
