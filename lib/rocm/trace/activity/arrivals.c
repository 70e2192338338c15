#include "arrivals.h"

#include "clock_offset.h"

struct rank {
  struct pk_roc_series *series;
  size_t next;     // kernel
  uint64_t offset; // of its clock from that of the group's first rank; it wraps if that is ahead
};

// The ranks of one run that have a series of the same operation.
struct group {
  struct rank *data;
  size_t size, capacity;
};

// Once it is known, how far a process's clock is ahead of that of the process `base`.
struct clock {
  bool is_known;
  uint32_t base;
  uint64_t offset;
};

void pk_roc_arrivals_cleanup(struct pk_roc_arrivals *arrivals) {
  pk_idmap_cleanup(&arrivals->operations);
  pk_idmap_cleanup(&arrivals->series_ids);
  PK_FOR_EACH (series, arrivals->series)
    pk_roc_spans_cleanup(&series->kernels);
  free(arrivals->series.data);
  free(arrivals->by_process.data);
}

void pk_roc_arrivals_add(struct pk_roc_arrivals *arrivals, const struct pk_roc_event *kernel) {
  uint32_t operation = pk_idmap_intern(&arrivals->operations, pk_pair(kernel->name, kernel->group));
  uint32_t id = pk_idmap_intern(&arrivals->series_ids, pk_pair(operation, kernel->process));
  if (id == arrivals->series.size)
    PK_PUSH(arrivals->series, (struct pk_roc_series){operation, kernel->name, kernel->process});
  PK_PUSH(arrivals->series.data[id].kernels, (struct pk_keyed){kernel->start, kernel->end});
}

static struct pk_keyed next_kernel(const struct rank *rank) {
  struct pk_keyed kernel = rank->series->kernels.data[rank->next];
  return (struct pk_keyed){kernel.key - rank->offset, kernel.value - rank->offset};
}

// The next kernel of each rank.
struct collective {
  uint64_t first_start, last_start, first_end;
};

// False once some rank has no more kernels.
static bool find_next(struct group group, struct collective *collective) {
  *collective = (struct collective){.first_start = UINT64_MAX, .first_end = UINT64_MAX};
  PK_FOR_EACH (rank, group) {
    if (rank->next == rank->series->kernels.size)
      return false;
    struct pk_keyed kernel = next_kernel(rank);
    collective->first_start = PK_MIN(collective->first_start, kernel.key);
    collective->last_start = PK_MAX(collective->last_start, kernel.key);
    collective->first_end = PK_MIN(collective->first_end, kernel.value);
  }
  return true;
}

static void count_arrival(const struct rank *rank, const struct collective *collective) {
  struct pk_roc_arrival_totals *totals = &rank->series->totals;
  struct pk_keyed kernel = next_kernel(rank);
  totals->matched++;
  totals->wait += PK_MIN(collective->last_start - kernel.key, kernel.value - kernel.key);
  totals->last_arrivals +=
      kernel.key == collective->last_start && kernel.key > collective->first_start;
}

enum matching { BY_INDEX, BY_TIME };
enum purpose { TO_TRY, TO_COUNT };

// Returns the number of collectives in which all kernels ran at once.
static size_t walk(struct group group, enum matching matching, enum purpose purpose) {
  PK_FOR_EACH (rank, group)
    rank->next = 0;
  size_t overlapping = 0;
  for (struct collective collective; find_next(group, &collective);) {
    bool overlaps = collective.last_start <= collective.first_end;
    bool is_match = matching == BY_INDEX || overlaps;
    overlapping += overlaps;
    PK_FOR_EACH (rank, group) {
      if (is_match && purpose == TO_COUNT)
        count_arrival(rank, &collective);
      if (is_match || next_kernel(rank).value < collective.last_start)
        rank->next++;
    }
  }
  return overlapping;
}

struct matcher {
  struct pk_roc_arrivals *arrivals;
  const struct pk_roc_trace *trace;
  const struct pk_roc_runs *runs;
  struct clock *clocks; // by process
};

// PyTorch does not say on which host a rank ran.
static bool may_have_two_clocks(const struct pk_roc_trace *trace, uint32_t a, uint32_t b) {
  return pk_roc_process(trace, a)->is_pytorch ||
         pk_roc_process(trace, a)->host != pk_roc_process(trace, b)->host;
}

// Uses what longer series have shown of the clocks. Returns whether this one shows the offset.
static bool find_offset(const struct matcher *matcher, const struct pk_roc_series *first,
                        struct rank *rank) {
  const struct pk_roc_series *own = rank->series;
  struct clock reference = matcher->clocks[first->process], clock = matcher->clocks[own->process];
  if (reference.is_known && clock.is_known && clock.base == reference.base) {
    rank->offset = clock.offset - reference.offset;
    return false;
  }
  int64_t offset = 0;
  bool is_shown = own->kernels.size == first->kernels.size &&
                  may_have_two_clocks(matcher->trace, first->process, own->process) &&
                  pk_roc_find_clock_offset(&first->kernels, &own->kernels, &offset);
  rank->offset = (uint64_t)offset;
  return is_shown;
}

static void remember_offsets(struct matcher *matcher, struct group group) {
  uint32_t first = group.data[0].series->process;
  struct clock *reference = &matcher->clocks[first];
  if (!reference->is_known)
    *reference = (struct clock){true, first};
  PK_FOR_EACH (rank, group) {
    struct clock *clock = &matcher->clocks[rank->series->process];
    if (!clock->is_known)
      *clock = (struct clock){true, reference->base, reference->offset + rank->offset};
  }
}

// Of the ways to pair the kernels, that is right under which most of them run at once.
static void match_group(struct matcher *matcher, struct group group) {
  const struct pk_roc_series *first = group.data[0].series;
  size_t as_recorded = walk(group, BY_TIME, TO_TRY);
  bool has_equal_counts = true, shows_offsets = false;
  for (struct rank *rank = group.data + 1; rank < group.data + group.size; rank++) {
    has_equal_counts &= rank->series->kernels.size == first->kernels.size;
    shows_offsets |= find_offset(matcher, first, rank);
  }
  if (walk(group, BY_TIME, TO_TRY) < as_recorded) {
    PK_FOR_EACH (rank, group)
      rank->offset = 0;
  } else if (shows_offsets && has_equal_counts) {
    remember_offsets(matcher, group);
  }
  PK_FOR_EACH (rank, group)
    matcher->arrivals->largest_offset =
        PK_MAX(matcher->arrivals->largest_offset, PK_MIN(rank->offset, -rank->offset));
  // The order is trusted unless it does far worse than the times, since not all kernels of a
  // collective overlap: the root of a broadcast may be done before the others begin.
  size_t by_index = has_equal_counts ? walk(group, BY_INDEX, TO_TRY) : 0;
  bool trusts_order = by_index > walk(group, BY_TIME, TO_TRY) / 2;
  walk(group, trusts_order ? BY_INDEX : BY_TIME, TO_COUNT);
}

static uint64_t group_key(const struct matcher *matcher, const struct pk_roc_series *series) {
  return pk_pair(matcher->runs->by_process.data[series->process].run, series->operation);
}

struct order {
  const struct matcher *matcher;
  const size_t *lengths; // by operation: that of its longest series
};

// Long series come first, since they show the clocks best.
static int compare_series(uint32_t a, uint32_t b, const void *context) {
  const struct order *order = context;
  const struct pk_roc_series *all = order->matcher->arrivals->series.data;
  int by_length = PK_COMPARE(order->lengths[all[b].operation], order->lengths[all[a].operation]);
  return by_length
             ? by_length
             : PK_COMPARE(group_key(order->matcher, &all[a]), group_key(order->matcher, &all[b]));
}

static void add_up(struct pk_roc_arrivals *arrivals, const struct pk_roc_trace *trace) {
  PK_AUTO(pk_id_set) seen = {0};
  PK_GROW_TO(arrivals->by_process, trace->topology.processes.size);
  PK_FOR_EACH (series, arrivals->series) {
    struct pk_roc_arrival_totals *totals = &arrivals->by_process.data[series->process];
    totals->matched += series->totals.matched;
    totals->last_arrivals += series->totals.last_arrivals;
    totals->wait += series->totals.wait;
    arrivals->unmatched += series->kernels.size - series->totals.matched;
    arrivals->ranks += !pk_id_set_has(&seen, series->process);
    pk_id_set_add(&seen, series->process);
    uint64_t world_size = pk_roc_process(trace, series->process)->world_size;
    if (world_size != PK_ROC_NONE)
      arrivals->world_size = PK_MAX(arrivals->world_size, world_size);
  }
}

void pk_roc_arrivals_match(struct pk_roc_arrivals *arrivals, const struct pk_roc_trace *trace,
                           const struct pk_roc_runs *runs) {
  PK_AUTO_FREE struct clock *clocks = PK_NEW(struct clock, trace->topology.processes.size);
  PK_AUTO_FREE size_t *lengths = PK_NEW(size_t, arrivals->operations.keys.size);
  PK_FOR_EACH (series, arrivals->series) {
    pk_sort_keyed(series->kernels.data, series->kernels.size);
    lengths[series->operation] = PK_MAX(lengths[series->operation], series->kernels.size);
  }
  struct matcher matcher = {arrivals, trace, runs, clocks};
  struct pk_roc_series *all = arrivals->series.data;
  size_t count = arrivals->series.size;
  PK_AUTO_FREE uint32_t *order =
      pk_sorted_ids(count, compare_series, &(struct order){&matcher, lengths});
  PK_AUTO_FREE struct group group = {0};
  for (size_t i = 0; i < count; i++) {
    PK_PUSH(group, (struct rank){&all[order[i]]});
    if (i + 1 < count &&
        group_key(&matcher, &all[order[i + 1]]) == group_key(&matcher, &all[order[i]]))
      continue;
    if (group.size > 1)
      match_group(&matcher, group);
    group.size = 0;
  }
  add_up(arrivals, trace);
}

uint32_t pk_roc_find_straggler(const struct pk_roc_arrivals *arrivals) {
  uint32_t straggler = PK_NO_ID;
  uint64_t most = 0;
  for (uint32_t process = 0; process < arrivals->by_process.size; process++) {
    const struct pk_roc_arrival_totals *totals = &arrivals->by_process.data[process];
    if (totals->last_arrivals > PK_MAX(most, totals->matched / 2)) {
      straggler = process;
      most = totals->last_arrivals;
    }
  }
  return straggler;
}
