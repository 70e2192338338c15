#include "arrivals.h"

// The series of one operation, each with a place in it.
struct member {
  struct pk_roc_series *series;
  size_t next;
};

struct team {
  struct member *data;
  size_t size, capacity;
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

// Of the members' next kernels.
struct meeting {
  uint64_t first_start, last_start, first_end, shortest, longest;
};

// False once some member has no more kernels.
static bool meet(struct team team, struct meeting *meeting) {
  *meeting =
      (struct meeting){.first_start = UINT64_MAX, .first_end = UINT64_MAX, .shortest = UINT64_MAX};
  PK_FOR_EACH (member, team) {
    if (member->next == member->series->kernels.size)
      return false;
    struct pk_keyed kernel = member->series->kernels.data[member->next];
    meeting->first_start = PK_MIN(meeting->first_start, kernel.key);
    meeting->last_start = PK_MAX(meeting->last_start, kernel.key);
    meeting->first_end = PK_MIN(meeting->first_end, kernel.value);
    meeting->shortest = PK_MIN(meeting->shortest, kernel.value - kernel.key);
    meeting->longest = PK_MAX(meeting->longest, kernel.value - kernel.key);
  }
  return true;
}

static bool overlaps(const struct meeting *meeting) {
  return meeting->last_start <= meeting->first_end;
}

// Hosts may have different clocks. But ranks leave a collective together, so the one that spends
// least time in it came last.
static void count_arrival(const struct member *member, const struct meeting *meeting,
                          bool has_one_clock) {
  struct pk_roc_arrival_totals *totals = &member->series->totals;
  struct pk_keyed kernel = member->series->kernels.data[member->next];
  uint64_t duration = kernel.value - kernel.key;
  totals->matched++;
  if (has_one_clock) {
    totals->wait += PK_MIN(meeting->last_start - kernel.key, duration);
    totals->last_arrivals += kernel.key == meeting->last_start && kernel.key > meeting->first_start;
  } else {
    totals->wait += duration - meeting->shortest;
    totals->last_arrivals += duration == meeting->shortest && duration < meeting->longest;
  }
}

enum matching { BY_INDEX, BY_TIME };
enum counting { COUNT_NOTHING, COUNT_ON_ONE_CLOCK, COUNT_ON_SEVERAL_CLOCKS };

// Returns the number of meetings in which all kernels ran at once.
static size_t walk(struct team team, enum matching matching, enum counting counting) {
  PK_FOR_EACH (member, team)
    member->next = 0;
  size_t overlapping = 0;
  for (struct meeting meeting; meet(team, &meeting);) {
    overlapping += overlaps(&meeting);
    bool is_match = matching == BY_INDEX || overlaps(&meeting);
    PK_FOR_EACH (member, team) {
      if (is_match && counting != COUNT_NOTHING)
        count_arrival(member, &meeting, counting == COUNT_ON_ONE_CLOCK);
      if (is_match || member->series->kernels.data[member->next].value < meeting.last_start)
        member->next++;
    }
  }
  return overlapping;
}

// Not all kernels of an operation overlap: the root of a broadcast may be done before others begin.
static void match_team(struct team team, const struct pk_roc_trace *trace) {
  const struct pk_roc_series *first = team.data[0].series;
  bool has_equal_counts = true, has_one_host = true;
  PK_FOR_EACH (member, team) {
    pk_sort_keyed(member->series->kernels.data, member->series->kernels.size);
    has_equal_counts &= member->series->kernels.size == first->kernels.size;
    has_one_host &= pk_roc_process(trace, member->series->process)->host ==
                    pk_roc_process(trace, first->process)->host;
  }
  size_t by_index = has_equal_counts ? walk(team, BY_INDEX, COUNT_NOTHING) : 0;
  size_t by_time = walk(team, BY_TIME, COUNT_NOTHING);
  if (by_index && 2 * by_index >= by_time) {
    bool has_one_clock = has_one_host || 2 * by_index > first->kernels.size;
    walk(team, BY_INDEX, has_one_clock ? COUNT_ON_ONE_CLOCK : COUNT_ON_SEVERAL_CLOCKS);
  } else if (has_equal_counts && !has_one_host && 2 * by_time <= first->kernels.size) {
    walk(team, BY_INDEX, COUNT_ON_SEVERAL_CLOCKS);
  } else {
    walk(team, BY_TIME, COUNT_ON_ONE_CLOCK);
  }
}

static int compare_operations(uint32_t a, uint32_t b, const void *context) {
  const struct pk_roc_series *series = context;
  return PK_COMPARE(series[a].operation, series[b].operation);
}

void pk_roc_arrivals_match(struct pk_roc_arrivals *arrivals, const struct pk_roc_trace *trace) {
  struct pk_roc_series *all = arrivals->series.data;
  size_t count = arrivals->series.size;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_operations, all);
  PK_AUTO_FREE struct team team = {0};
  for (size_t i = 0; i < count; i++) {
    PK_PUSH(team, (struct member){&all[order[i]]});
    if (i + 1 < count && all[order[i + 1]].operation == all[order[i]].operation)
      continue;
    if (team.size > 1)
      match_team(team, trace);
    team.size = 0;
  }
  PK_GROW_TO(arrivals->by_process, trace->topology.processes.size);
  PK_FOR_EACH (series, arrivals->series) {
    struct pk_roc_arrival_totals *totals = &arrivals->by_process.data[series->process];
    totals->matched += series->totals.matched;
    totals->last_arrivals += series->totals.last_arrivals;
    totals->wait += series->totals.wait;
    arrivals->unmatched += series->kernels.size - series->totals.matched;
  }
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
