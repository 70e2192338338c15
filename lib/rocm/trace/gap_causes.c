// For each gap, the API function and the range that cover most of it, in the process whose kernel
// ends the gap.
#include "activity.h"

// The gaps of one device that one process ends do not overlap, so they can be searched by time.
struct lane {
  PK_VECTOR(struct pk_keyed) gaps; // start, index
  uint32_t next;                   // of the same process, or PK_NO_ID
};

struct overlap {
  uint64_t total, shortest_event;
};

struct search {
  struct pk_roc_activity *activity;
  struct pk_idmap lane_ids, overlap_ids[2]; // the latter by gap and name, for calls and for ranges
  PK_VECTOR(struct lane) lanes;
  struct pk_remap first_lanes; // by process
  PK_VECTOR(struct overlap) overlaps[2];
};

static void search_cleanup(struct search *search) {
  pk_idmap_cleanup(&search->lane_ids);
  PK_FOR_EACH (lane, search->lanes)
    free(lane->gaps.data);
  free(search->lanes.data);
  pk_remap_cleanup(&search->first_lanes);
  for (size_t is_range = 0; is_range < 2; is_range++) {
    pk_idmap_cleanup(&search->overlap_ids[is_range]);
    free(search->overlaps[is_range].data);
  }
}

static void index_gaps(struct search *search) {
  for (size_t index = 0; index < search->activity->gaps.size; index++) {
    const struct pk_roc_gap *gap = &search->activity->gaps.data[index];
    uint32_t lane = pk_idmap_intern(&search->lane_ids, pk_pair(gap->process, gap->device));
    if (lane == search->lanes.size) {
      PK_PUSH(search->lanes,
              (struct lane){.next = pk_remap_get(&search->first_lanes, gap->process)});
      pk_remap_set(&search->first_lanes, gap->process, lane);
    }
    PK_PUSH(search->lanes.data[lane].gaps, (struct pk_keyed){gap->start, index});
  }
  PK_FOR_EACH (lane, search->lanes)
    pk_sort_keyed(lane->gaps.data, lane->gaps.size);
}

static void add_overlaps(struct search *search, const struct lane *lane,
                         const struct pk_roc_event *event) {
  bool is_range = event->kind == PK_ROC_MARKER;
  for (size_t at = pk_count_keys_up_to(lane->gaps.data, lane->gaps.size, event->end); at--;) {
    uint32_t index = (uint32_t)lane->gaps.data[at].value;
    const struct pk_roc_gap *gap = &search->activity->gaps.data[index];
    if (gap->end <= event->start)
      return;
    uint32_t id = pk_idmap_intern(&search->overlap_ids[is_range], pk_pair(index, event->name));
    if (id == search->overlaps[is_range].size)
      PK_PUSH(search->overlaps[is_range], (struct overlap){0, UINT64_MAX});
    struct overlap *overlap = &search->overlaps[is_range].data[id];
    overlap->total = pk_add_capped(overlap->total,
                                   PK_MIN(gap->end, event->end) - PK_MAX(gap->start, event->start));
    overlap->shortest_event = PK_MIN(overlap->shortest_event, event->end - event->start);
  }
}

static struct pk_error *add_event(void *context, const struct pk_roc_event *event) {
  struct search *search = context;
  for (uint32_t lane = pk_remap_get(&search->first_lanes, event->process); lane != PK_NO_ID;
       lane = search->lanes.data[lane].next)
    add_overlaps(search, &search->lanes.data[lane], event);
  return NULL;
}

// Of the ranges that cover more than half, the innermost says most. Of calls that cover as much,
// the outer is the program's own.
static bool is_better(struct overlap a, struct overlap b, bool is_range, uint64_t gap) {
  if (is_range && a.total > gap / 2 && b.total > gap / 2)
    return a.shortest_event < b.shortest_event;
  return a.total != b.total ? a.total > b.total : (a.shortest_event < b.shortest_event) == is_range;
}

static void choose_causes(const struct search *search, bool is_range) {
  PK_AUTO_FREE struct overlap *best = PK_NEW(struct overlap, search->activity->gaps.size);
  for (size_t id = 0; id < search->overlaps[is_range].size; id++) {
    uint64_t key = search->overlap_ids[is_range].keys.data[id];
    struct overlap overlap = search->overlaps[is_range].data[id];
    struct pk_roc_gap *gap = &search->activity->gaps.data[key >> 32];
    if (!overlap.total || !is_better(overlap, best[key >> 32], is_range, gap->end - gap->start))
      continue;
    best[key >> 32] = overlap;
    *(is_range ? &gap->range : &gap->call) = (uint32_t)key;
    gap->call_ns = is_range ? gap->call_ns : overlap.total;
  }
}

struct pk_error *pk_roc_explain_gaps(struct pk_roc_trace *trace, struct pk_roc_activity *activity) {
  PK_AUTO(search) search = {activity};
  index_gaps(&search);
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_HOST_KINDS, PK_ROC_PLACES,
                                                   PK_ROC_ALL_FILTERS, add_event, &search}));
  choose_causes(&search, false);
  choose_causes(&search, true);
  return NULL;
}
