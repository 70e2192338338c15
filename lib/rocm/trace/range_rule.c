#include "range_rule.h"

void pk_roc_range_rule_cleanup(struct pk_roc_range_rule *rule) {
  pk_roc_lanes_cleanup(&rule->lanes);
  PK_FOR_EACH (spans, rule->outermost)
    free(spans->data);
  free(rule->outermost.data);
  PK_FOR_EACH (owners, rule->owners) {
    free(owners->lanes.data);
    free(owners->turns.data);
  }
  free(rule->owners.data);
}

static bool encloses(struct pk_keyed outer, struct pk_keyed inner) {
  return outer.key <= inner.key && inner.value <= outer.value;
}

uint32_t pk_roc_rule_add_range(struct pk_roc_range_rule *rule, const struct pk_roc_event *range) {
  uint32_t lane = pk_roc_lane(&rule->lanes, range->process, range->thread);
  if (range->thread == PK_ROC_NONE)
    return lane;
  PK_GROW_TO(rule->outermost, lane);
  PK_GROW_TO(rule->owners, range->process);
  struct pk_roc_spans *spans = &rule->outermost.data[lane];
  if (!spans->size)
    PK_PUSH(rule->owners.data[range->process].lanes, lane);
  // Files list ranges by their end or by their start. In any other order, more are merely kept.
  struct pk_keyed span = {range->start, range->end};
  while (spans->size && encloses(span, PK_LAST(*spans)))
    spans->size--;
  if (!spans->size || !encloses(PK_LAST(*spans), span))
    PK_PUSH(*spans, span);
  return lane;
}

// Sorts the starts and ends of all ranges, and replaces each by the only lane that is then open.
static void find_turns(const struct pk_roc_range_rule *rule, struct pk_roc_range_owners *owners) {
  for (uint32_t owner = 0; owner < owners->lanes.size; owner++)
    PK_FOR_EACH (span, rule->outermost.data[owners->lanes.data[owner]]) {
      PK_PUSH(owners->turns, (struct pk_keyed){span->key, pk_pair(owner, true)});
      PK_PUSH(owners->turns, (struct pk_keyed){span->value, pk_pair(owner, false)});
    }
  pk_sort_keyed(owners->turns.data, owners->turns.size);
  PK_AUTO_FREE size_t *depths = PK_NEW(size_t, owners->lanes.size);
  uint32_t open_count = 0, open_lanes = 0; // the second is their exclusive or
  PK_FOR_EACH (turn, owners->turns) {
    uint32_t owner = (uint32_t)(turn->value >> 32);
    bool is_start = turn->value & 1;
    if (is_start ? depths[owner]++ == 0 : --depths[owner] == 0) {
      open_count = is_start ? open_count + 1 : open_count - 1;
      open_lanes ^= owners->lanes.data[owner];
    }
    turn->value = open_count == 1 ? open_lanes : PK_NO_ID;
  }
}

void pk_roc_rule_finish(struct pk_roc_range_rule *rule) {
  PK_FOR_EACH (owners, rule->owners)
    if (rule->has_helpers && owners->lanes.size > 1)
      find_turns(rule, owners);
}

static uint32_t lane_for_helper(const struct pk_roc_range_rule *rule,
                                const struct pk_roc_origin *origin) {
  if (!rule->has_helpers || origin->process >= rule->owners.size)
    return PK_NO_ID;
  const struct pk_roc_range_owners *owners = &rule->owners.data[origin->process];
  if (owners->lanes.size == 1)
    return owners->lanes.data[0];
  size_t begun = pk_count_keys_up_to(owners->turns.data, owners->turns.size, origin->start);
  return begun ? (uint32_t)owners->turns.data[begun - 1].value : PK_NO_ID;
}

struct pk_roc_claims pk_roc_rule_claims(struct pk_roc_range_rule *rule,
                                        const struct pk_roc_origin *origin) {
  uint32_t own = pk_roc_lane(&rule->lanes, origin->process, origin->thread);
  struct pk_roc_claims claims = {
      .thread_lane = origin->is_outside_own_ranges ? PK_NO_ID : own,
      .process_lane = pk_roc_lane(&rule->lanes, origin->process, PK_ROC_NONE),
      .own_lane = own,
  };
  if (own >= rule->outermost.size || !rule->outermost.data[own].size)
    claims.thread_lane = lane_for_helper(rule, origin);
  return claims;
}
