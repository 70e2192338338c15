// For each gap, the API function and the range that cover over half of it, in the process whose
// kernel ends the gap.
#include "activity.h"

// The gaps of one device that one process ends do not overlap, so they can be searched by time.
struct lane {
  PK_VECTOR(struct pk_keyed) gaps; // start, index
  uint32_t next;                   // of the same process, or PK_NO_ID
};

struct overlap {
  uint64_t total, shortest_event;
  uint32_t name;
};

struct search {
  struct pk_roc_activity *activity;
  struct pk_idmap lane_ids;
  PK_VECTOR(struct lane) lanes;
  struct pk_remap first_lanes; // by process
  // For calls and for ranges, by gap and subject. A range's subject is its name. A call's also has
  // its thread, so that threads which wait side by side do not add up.
  struct pk_idmap overlap_ids[2];
  PK_VECTOR(struct overlap) overlaps[2];
  struct pk_roc_lanes call_subjects;
  struct overlap *best[2]; // by gap
  uint32_t operator_domain, python_domain;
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
    free(search->best[is_range]);
  }
  pk_roc_lanes_cleanup(&search->call_subjects);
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

// Of the ranges that cover more than half, the innermost says most. Of calls that cover as much,
// the outer is the program's own.
static void propose(struct search *search, bool is_range, uint32_t index, struct overlap overlap) {
  const struct pk_roc_gap *gap = &search->activity->gaps.data[index];
  struct overlap *best = &search->best[is_range][index];
  if (overlap.total <= (gap->end - gap->start) / 2)
    return;
  bool is_better = overlap.total > best->total;
  if (is_range && best->total)
    is_better = overlap.shortest_event < best->shortest_event;
  else if (overlap.total == best->total)
    is_better = overlap.shortest_event > best->shortest_event;
  if (is_better)
    *best = overlap;
}

static void add_overlap(struct search *search, uint32_t index, const struct pk_roc_event *event) {
  struct pk_roc_gap *gap = &search->activity->gaps.data[index];
  bool is_range = event->kind == PK_ROC_MARKER;
  uint64_t duration = gap->end - gap->start;
  struct overlap own = {PK_MIN(gap->end, event->end) - PK_MAX(gap->start, event->start),
                        event->end - event->start, event->name};
  if (!is_range)
    gap->all_calls_ns = pk_add_capped(gap->all_calls_ns, own.total);
  // Events of one name add up, but for PyTorch's operators and frames, which are too many. Nor is
  // anything stored for a gap that the event spans, since there may be any number of those.
  if (own.total == duration || (is_range && (event->domain == search->operator_domain ||
                                             event->domain == search->python_domain))) {
    propose(search, is_range, index, own);
    return;
  }
  uint32_t subject =
      is_range ? event->name : pk_roc_lane(&search->call_subjects, event->name, event->thread);
  uint32_t id = pk_idmap_intern(&search->overlap_ids[is_range], pk_pair(index, subject));
  if (id == search->overlaps[is_range].size)
    PK_PUSH(search->overlaps[is_range], (struct overlap){0, UINT64_MAX, event->name});
  struct overlap *sum = &search->overlaps[is_range].data[id];
  sum->total = PK_MIN(pk_add_capped(sum->total, own.total), duration);
  sum->shortest_event = PK_MIN(sum->shortest_event, own.shortest_event);
}

static void add_overlaps(struct search *search, const struct lane *lane,
                         const struct pk_roc_event *event) {
  for (size_t at = pk_count_keys_up_to(lane->gaps.data, lane->gaps.size, event->end); at--;) {
    uint32_t index = (uint32_t)lane->gaps.data[at].value;
    if (search->activity->gaps.data[index].end <= event->start)
      return;
    add_overlap(search, index, event);
  }
}

static struct pk_error *add_event(void *context, const struct pk_roc_event *event) {
  struct search *search = context;
  for (uint32_t lane = pk_remap_get(&search->first_lanes, event->process); lane != PK_NO_ID;
       lane = search->lanes.data[lane].next)
    add_overlaps(search, &search->lanes.data[lane], event);
  return NULL;
}

static void choose_causes(struct search *search) {
  for (size_t is_range = 0; is_range < 2; is_range++)
    for (size_t id = 0; id < search->overlaps[is_range].size; id++)
      propose(search, is_range, (uint32_t)(search->overlap_ids[is_range].keys.data[id] >> 32),
              search->overlaps[is_range].data[id]);
  for (size_t index = 0; index < search->activity->gaps.size; index++) {
    struct pk_roc_gap *gap = &search->activity->gaps.data[index];
    struct overlap call = search->best[false][index], range = search->best[true][index];
    gap->call = call.total ? call.name : PK_NO_ID;
    gap->call_ns = call.total;
    gap->range = range.total ? range.name : PK_NO_ID;
  }
}

struct pk_error *pk_roc_explain_gaps(struct pk_roc_trace *trace, unsigned kinds,
                                     struct pk_roc_activity *activity) {
  PK_AUTO(search) search = {activity, .best = {PK_NEW(struct overlap, activity->gaps.size),
                                               PK_NEW(struct overlap, activity->gaps.size)}};
  search.operator_domain = pk_strpool_intern(trace->names, PK_STR(PK_ROC_OPERATOR_DOMAIN));
  search.python_domain = pk_strpool_intern(trace->names, PK_STR(PK_ROC_PYTHON_DOMAIN));
  index_gaps(&search);
  PK_TRY(pk_roc_scan(
      trace, &(struct pk_roc_query){kinds, PK_ROC_LINKS, PK_ROC_ALL_FILTERS, add_event, &search}));
  choose_causes(&search);
  return NULL;
}
