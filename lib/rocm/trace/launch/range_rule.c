#include "range_rule.h"

// What a thread's ranges say about it. Of the threads of a process that are no helpers, those with
// the highest of the last three traits are the ones that helpers work for.
enum {
  RUNS_BACKWARD = 1,
  HAS_FRAMES = 2,
  HAS_ANNOTATIONS = 4,
  IS_MAIN = 8,
  HAS_STEPS = 16,
};

static bool is_helper(unsigned traits) {
  return !(traits & (IS_MAIN | HAS_STEPS)) &&
         (traits & RUNS_BACKWARD || !(traits & (HAS_FRAMES | HAS_ANNOTATIONS)));
}

// 0 for a thread that no helper works for.
static unsigned standing(unsigned traits) {
  bool may_lead = !is_helper(traits) && traits & (HAS_FRAMES | HAS_ANNOTATIONS);
  // The traits are numbered by weight, and frames alone are the least that can lead.
  return may_lead ? HAS_FRAMES | (traits & (HAS_ANNOTATIONS | IS_MAIN | HAS_STEPS)) : 0;
}

// PyTorch itself annotates each collective, on whichever thread starts it.
static unsigned traits_of_name(struct pk_str domain, struct pk_str name) {
  if (pk_str_equal(domain, PK_STR(PK_ROC_PYTHON_DOMAIN)))
    return HAS_FRAMES;
  if (pk_str_equal(domain, PK_STR(PK_ROC_OPERATOR_DOMAIN)))
    return pk_str_starts_with(name, PK_STR("autograd::engine::")) ? RUNS_BACKWARD : 0;
  if (pk_str_starts_with(name, PK_STR("nccl:")) || pk_str_starts_with(name, PK_STR("gloo:")))
    return 0;
  return HAS_ANNOTATIONS | (pk_roc_is_profiler_step(name) ? HAS_STEPS : 0);
}

static unsigned traits_of(struct pk_roc_range_rule *rule, const struct pk_roc_trace *trace,
                          const struct pk_roc_event *range) {
  const struct pk_roc_process *process = pk_roc_process(trace, range->process);
  if (!process->is_pytorch)
    return HAS_ANNOTATIONS;
  uint32_t id = pk_idmap_intern(&rule->names, pk_pair(range->domain, range->name));
  if (id == rule->name_traits.size)
    PK_PUSH(rule->name_traits,
            traits_of_name(pk_roc_text(trace, range->domain), pk_roc_text(trace, range->name)));
  return rule->name_traits.data[id] | (range->thread == process->pid ? IS_MAIN : 0);
}

void pk_roc_range_rule_cleanup(struct pk_roc_range_rule *rule) {
  pk_idmap_cleanup(&rule->names);
  pk_id_vector_cleanup(&rule->name_traits);
  pk_roc_lanes_cleanup(&rule->lanes);
  PK_FOR_EACH (thread, rule->threads)
    free(thread->outermost.data);
  free(rule->threads.data);
  PK_FOR_EACH (owners, rule->owners) {
    free(owners->lanes.data);
    free(owners->turns.data);
  }
  free(rule->owners.data);
}

static bool encloses(struct pk_keyed outer, struct pk_keyed inner) {
  return outer.key <= inner.key && inner.value <= outer.value;
}

uint32_t pk_roc_rule_add_range(struct pk_roc_range_rule *rule, const struct pk_roc_trace *trace,
                               const struct pk_roc_event *range) {
  uint32_t lane = pk_roc_lane(&rule->lanes, range->process, range->thread);
  if (range->thread == PK_ROC_NONE)
    return lane;
  PK_GROW_TO(rule->threads, lane);
  struct pk_roc_thread_ranges *thread = &rule->threads.data[lane];
  thread->process = range->process;
  unsigned traits = traits_of(rule, trace, range);
  thread->traits |= traits;
  if (!(traits & (HAS_FRAMES | HAS_ANNOTATIONS)))
    return lane;
  struct pk_roc_spans *spans = &thread->outermost;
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
    PK_FOR_EACH (span, rule->threads.data[owners->lanes.data[owner]].outermost) {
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

static void offer_as_owner(struct pk_roc_range_rule *rule, uint32_t lane) {
  const struct pk_roc_thread_ranges *thread = &rule->threads.data[lane];
  PK_GROW_TO(rule->owners, thread->process);
  struct pk_id_vector *lanes = &rule->owners.data[thread->process].lanes;
  unsigned own = standing(thread->traits);
  unsigned best = lanes->size ? standing(rule->threads.data[lanes->data[0]].traits) : 1;
  if (own > best)
    lanes->size = 0;
  if (own >= best)
    PK_PUSH(*lanes, lane);
}

void pk_roc_rule_finish(struct pk_roc_range_rule *rule) {
  for (uint32_t lane = 0; lane < rule->threads.size; lane++)
    offer_as_owner(rule, lane);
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
  bool helps = own >= rule->threads.size || is_helper(rule->threads.data[own].traits);
  return (struct pk_roc_claims){
      .thread_lane = origin->is_outside_own_ranges ? PK_NO_ID : own,
      .helped_lane = helps ? lane_for_helper(rule, origin) : PK_NO_ID,
      .process_lane = pk_roc_lane(&rule->lanes, origin->process, PK_ROC_NONE),
      .own_lane = own,
  };
}
