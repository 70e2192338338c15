#include "profkit/model/focus.h"

#include "profkit/model/rewrite.h"
#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/diagnostics.h"

const char *const pk_focus_flags[PK_FOCUS_PATTERNS] = {"focus", "ignore", "hide", "function"};

enum { IS_KNOWN = 1 << PK_FOCUS_PATTERNS, INHERITED = 1 << PK_FOCUS | 1 << PK_IGNORE };

struct pk_error *pk_focus_start(struct pk_focus *focus, const char *const texts[PK_FOCUS_PATTERNS],
                                const struct pk_functions *functions) {
  focus->functions = functions;
  for (size_t i = 0; i < PK_FOCUS_PATTERNS; i++)
    if (texts[i] && *texts[i])
      PK_TRY(pk_error_within(pk_pattern_new(texts[i], PK_PATTERN_PERL, &focus->patterns[i]), "--%s",
                             pk_focus_flags[i]));
  return NULL;
}

void pk_focus_cleanup(struct pk_focus *focus) {
  for (size_t i = 0; i < PK_FOCUS_PATTERNS; i++)
    pk_pattern_free(focus->patterns[i]);
  free(focus->matches.data);
}

// `helper (a.c)` is matched by `^helper$`, and by `a\.c` too.
static bool matches(const struct pk_focus *focus, struct pk_pattern *pattern, uint32_t id) {
  const struct pk_functions *functions = focus->functions;
  return pk_pattern_matches(pattern, pk_function_name(functions, id).data) ||
         (functions->data[id].label != functions->data[id].name &&
          pk_pattern_matches(pattern, pk_function_label(functions, id).data));
}

// People type a name as they saw it, which may be without its return type, parameters or template
// arguments. Returns a bit for each pattern that matches such a form.
static unsigned match_short_names(const struct pk_focus *focus, uint32_t id) {
  struct pk_str name = pk_function_name(focus->functions, id);
  if (!strpbrk(name.data, "(<"))
    return 0;
  unsigned matched = 0;
  PK_AUTO(pk_buffer) form = {0};
  for (unsigned parts = 0; parts <= (PK_CXX_PARAMETERS | PK_CXX_TEMPLATE_ARGUMENTS); parts++) {
    form.size = 0;
    pk_put_short_name(&form, name, parts);
    pk_put_char(&form, 0);
    for (unsigned i = 0; i < PK_FOCUS_PATTERNS; i++)
      if (focus->patterns[i] && pk_pattern_matches(focus->patterns[i], form.data))
        matched |= 1U << i;
  }
  return matched;
}

unsigned pk_focus_enter(struct pk_focus *focus, unsigned caller_state, uint32_t function) {
  PK_GROW_TO(focus->matches, function);
  if (!focus->matches.data[function]) {
    unsigned state = IS_KNOWN | (focus->patterns[PK_FOCUS] ? 0 : 1U << PK_FOCUS);
    bool has_missed = false;
    for (unsigned i = 0; i < PK_FOCUS_PATTERNS; i++) {
      if (focus->patterns[i] && matches(focus, focus->patterns[i], function))
        state |= 1U << i;
      else if (focus->patterns[i])
        has_missed = true;
    }
    if (has_missed)
      state |= match_short_names(focus, function);
    focus->matches.data[function] = (uint8_t)state;
    focus->matched |= state;
  }
  return (caller_state & INHERITED) | focus->matches.data[function];
}

// What was recorded for a whole function does not hold for some of its stacks. A caller whose cost
// is not known counts as a stack of two frames.
static void filter_recorded_arcs(struct pk_focus *focus, struct pk_profile *profile) {
  size_t count = profile->has_recorded_totals ? 0 : profile->arcs.size;
  profile->has_recorded_totals = false;
  profile->arcs.size = 0;
  pk_idmap_cleanup(&profile->arc_ids);
  profile->arc_ids = (struct pk_idmap){0};
  PK_FOR_EACH (column, profile->columns)
    column->arc_totals.size = 0;
  for (size_t i = 0; i < count; i++) {
    struct pk_recorded_arc arc = profile->arcs.data[i];
    unsigned caller =
        arc.caller == PK_NO_ID
            ? 0
            : pk_focus_enter(focus, 0, pk_profile_location(profile, arc.caller).function);
    if (!(caller >> PK_HIDE & 1) && pk_focus_shows(pk_focus_enter(focus, caller, arc.callee)))
      pk_profile_add_arc(profile, arc);
  }
}

// A hidden frame's cost goes to its caller, so it is lost where every frame of a stack is hidden.
static void note_hidden_roots(struct pk_profile *profile, const uint8_t *states) {
  size_t count = pk_calltree_size(&profile->tree);
  PK_AUTO_FREE bool *is_all_hidden = PK_NEW(bool, count);
  bool loses_cost = false;
  for (uint32_t node = 0; node < count; node++) {
    uint32_t parent = pk_calltree_parent(&profile->tree, node);
    is_all_hidden[node] =
        states[node] >> PK_HIDE & 1 && (parent == PK_NO_ID || is_all_hidden[parent]);
    if (!is_all_hidden[node] || !pk_focus_keeps(states[node]))
      continue;
    PK_FOR_EACH (column, profile->columns)
      loses_cost |= pk_value_at(&column->self, node) && strcmp(column->name, PK_CALLS) != 0;
  }
  if (loses_cost)
    pk_provenance_note(&profile->provenance, "Stacks whose frames are all hidden are left out.");
}

void pk_focus_apply(struct pk_focus *focus, struct pk_profile *profile) {
  if (!pk_focus_changes_stacks(focus))
    return;
  const struct pk_calltree *tree = &profile->tree;
  uint32_t count = (uint32_t)pk_calltree_size(tree);
  PK_AUTO_FREE uint8_t *states = PK_NEW(uint8_t, count);
  PK_AUTO_FREE uint8_t *fates = PK_NEW(uint8_t, count);
  PK_AUTO_FREE bool *leads_to_kept = PK_NEW(bool, count);
  for (uint32_t node = 0; node < count; node++) {
    uint32_t parent = pk_calltree_parent(tree, node);
    states[node] = (uint8_t)pk_focus_enter(focus, parent == PK_NO_ID ? 0 : states[parent],
                                           pk_node_function(profile, node));
  }
  for (uint32_t node = count; node--;) {
    uint32_t parent = pk_calltree_parent(tree, node);
    bool is_kept = pk_focus_keeps(states[node]);
    leads_to_kept[node] |= is_kept;
    if (parent != PK_NO_ID)
      leads_to_kept[parent] |= leads_to_kept[node];
    fates[node] = is_kept ? 0 : PK_NODE_LOSES_SELF;
    if (!leads_to_kept[node] || states[node] >> PK_HIDE & 1)
      fates[node] |= PK_NODE_DISSOLVES;
  }
  note_hidden_roots(profile, states);
  pk_profile_rewrite(profile, fates, NULL);
  filter_recorded_arcs(focus, profile);
  if (profile->provenance.estimates & PK_ESTIMATED_STACKS)
    profile->provenance.estimates |= PK_ESTIMATED_TOTALS | PK_ESTIMATED_SELF;
}

struct pk_error *pk_focus_finish(const struct pk_focus *focus) {
  for (unsigned i = 0; i < PK_FOCUS_PATTERNS; i++) {
    PK_TRY(pk_error_within(pk_pattern_check(focus->patterns[i]), "--%s", pk_focus_flags[i]));
    if (focus->patterns[i] && !(focus->matched >> i & 1))
      pk_warn("--%s matches no name", pk_focus_flags[i]);
  }
  return NULL;
}
