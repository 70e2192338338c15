#include "profkit/model/focus.h"

#include "profkit/support/diagnostics.h"

static const char *const flags[PK_FOCUS_PATTERNS] = {"--focus", "--ignore", "--hide"};
enum { IS_KNOWN = 1 << PK_FOCUS_PATTERNS };

struct pk_error *pk_focus_start(struct pk_focus *focus, const char *const texts[PK_FOCUS_PATTERNS],
                                const struct pk_strpool *names) {
  focus->names = names;
  for (size_t i = 0; i < PK_FOCUS_PATTERNS; i++)
    if (texts[i] && *texts[i])
      PK_TRY(pk_error_within(pk_pattern_new(texts[i], PK_PATTERN_PERL, &focus->patterns[i]), "%s",
                             flags[i]));
  return NULL;
}

void pk_focus_cleanup(struct pk_focus *focus) {
  for (size_t i = 0; i < PK_FOCUS_PATTERNS; i++)
    pk_pattern_free(focus->patterns[i]);
  free(focus->matches.data);
}

unsigned pk_focus_enter(struct pk_focus *focus, unsigned caller_state, uint32_t name) {
  PK_COVER(focus->matches, name);
  if (!focus->matches.data[name]) {
    unsigned matches = IS_KNOWN | (focus->patterns[PK_FOCUS] ? 0 : 1U << PK_FOCUS);
    for (unsigned i = 0; i < PK_FOCUS_PATTERNS; i++)
      if (focus->patterns[i] &&
          pk_pattern_matches(focus->patterns[i], pk_strpool_get(focus->names, name).data))
        matches |= 1U << i;
    focus->matches.data[name] = (uint8_t)matches;
    focus->matched |= matches;
  }
  return (caller_state & ~(1U << PK_HIDE)) | focus->matches.data[name];
}

void pk_focus_apply(struct pk_focus *focus, struct pk_costs *costs) {
  if (!pk_focus_is_used(focus))
    return;
  PK_AUTO(pk_costs) old = {.tree = costs->tree};
  memcpy(&old.nodes, &costs->nodes, sizeof old.nodes);
  memset(&costs->tree, 0, sizeof costs->tree);
  memset(&costs->nodes, 0, sizeof costs->nodes);
  costs->functions.size = costs->arcs.size = 0;
  costs->has_estimated_functions = costs->has_estimated_stacks;

  uint32_t count = (uint32_t)old.nodes.size;
  PK_AUTO_FREE struct {
    unsigned state;
    uint32_t copy;
    bool is_needed;
  } *marks = pk_alloc(count, sizeof *marks);
  for (uint32_t node = 0; node < count; node++) {
    uint32_t parent = pk_calltree_parent(&old.tree, node);
    marks[node].state = pk_focus_enter(focus, parent == PK_NO_ID ? 0 : marks[parent].state,
                                       pk_calltree_name(&old.tree, node));
  }
  for (uint32_t node = count; node--;) {
    uint32_t parent = pk_calltree_parent(&old.tree, node);
    marks[node].is_needed |= pk_focus_keeps(marks[node].state);
    if (parent != PK_NO_ID)
      marks[parent].is_needed |= marks[node].is_needed;
  }
  for (uint32_t node = 0; node < count; node++) {
    uint32_t parent = pk_calltree_parent(&old.tree, node);
    bool is_shown = marks[node].is_needed && !pk_focus_hides(marks[node].state);
    uint32_t copy = parent == PK_NO_ID ? PK_NO_ID : marks[parent].copy;
    marks[node].copy =
        is_shown ? pk_costs_child(costs, copy, pk_calltree_name(&old.tree, node)) : copy;
    struct pk_cost cost = old.nodes.data[node].cost;
    if (marks[node].copy != PK_NO_ID)
      pk_costs_add(costs, marks[node].copy, pk_focus_keeps(marks[node].state) ? cost.self : 0,
                   is_shown ? cost.calls : 0);
  }
}

struct pk_error *pk_focus_finish(const struct pk_focus *focus) {
  for (unsigned i = 0; i < PK_FOCUS_PATTERNS; i++) {
    PK_TRY(pk_error_within(pk_pattern_check(focus->patterns[i]), "%s", flags[i]));
    if (focus->patterns[i] && !(focus->matched >> i & 1))
      pk_warn("%s matches no name", flags[i]);
  }
  return NULL;
}
