#include "moves.h"

#include "profkit/support/base/sort.h"

#include <math.h>

// The most functions that work is followed through.
enum { DEPTH_LIMIT = 32 };

// How near a gain must be to a sibling's loss to be taken for the same work.
static const double pair_tolerance = 0.05;

struct channel {
  uint32_t taker, giver;
  double capacity;
};

struct node {
  double old, new;       // in the metric
  double call_rise;      // NAN without call counts
  double spare;          // the work that it has lost, and that has not turned up elsewhere yet
  uint32_t next_channel; // the first into it that may still bring something
  uint32_t anchor;
  bool is_gone, is_new, is_on_path, is_settled;
};

struct finder {
  const struct pk_arc_changes *arcs;
  uint32_t function_count;
  // After the functions come the caller of roots, and a pool for what was split off unknown
  // callers.
  struct node *nodes;
  PK_VECTOR(struct channel) channels; // by taker
  double *moved;
  bool ignores_inlining; // as counts do that were placed in the code before it
};

static void finder_cleanup(struct finder *finder) {
  free(finder->nodes);
  free(finder->channels.data);
}

static uint32_t node_of(const struct finder *finder, uint32_t caller) {
  return caller == PK_NO_ID ? finder->function_count : caller;
}

static void load_nodes(struct finder *finder, const struct pk_side *old, const struct pk_side *new,
                       int metric) {
  for (uint32_t id = 0; id < finder->function_count; id++) {
    struct pk_figures before = pk_side_figures(old, metric, id);
    struct pk_figures after = pk_side_figures(new, metric, id);
    double fall = pk_side_mean(old, PK_METRIC_SELF, id) - pk_side_mean(new, PK_METRIC_SELF, id);
    finder->nodes[id] =
        (struct node){.old = before.values.mean,
                      .new = after.values.mean,
                      .call_rise = new->data->has_calls ? pk_side_mean(new, PK_METRIC_CALLS, id) -
                                                              pk_side_mean(old, PK_METRIC_CALLS, id)
                                                        : NAN,
                      .spare = fmax(0, fall),
                      .is_gone = before.is_present && !after.is_present,
                      .is_new = after.is_present && !before.is_present};
  }
}

static uint64_t size_key(uint32_t id, const void *nodes) {
  const struct node *node = (const struct node *)nodes + id;
  return pk_descending_key(fabs(node->new - node->old));
}

// The nearest caller that is on both sides, going by the costliest calls.
static uint32_t find_anchor(const struct finder *finder, uint32_t id) {
  for (unsigned depth = 0; depth < DEPTH_LIMIT; depth++) {
    struct pk_callers callers = pk_callers_of(finder->arcs, id);
    double most = -1;
    PK_FOR_EACH (arc, callers) {
      double weight = arc->old.outermost + arc->new.outermost + arc->old.calls + arc->new.calls;
      id = weight > most ? node_of(finder, arc->caller) : id;
      most = fmax(most, weight);
    }
    if (!finder->nodes[id].is_gone && !finder->nodes[id].is_new)
      return id;
  }
  return finder->function_count;
}

static uint64_t anchor_key(uint32_t id, const void *nodes) {
  return ((const struct node *)nodes)[id].anchor;
}

enum change { GONE, FELL, ROSE, NEW };

static enum change change_of(const struct node *node) {
  if (node->is_gone || node->is_new)
    return node->is_gone ? GONE : NEW;
  return node->new < node->old ? FELL : ROSE;
}

// Those that are not paired yet: by anchor, and then from the greatest change down.
static struct pk_id_vector list_changed(struct finder *finder, enum change change) {
  struct pk_id_vector ids = {0};
  for (uint32_t id = 0; id < finder->function_count; id++) {
    struct node *node = &finder->nodes[id];
    if (change_of(node) == change && node->new != node->old && !node->is_settled) {
      node->anchor = find_anchor(finder, id);
      PK_PUSH(ids, id);
    }
  }
  pk_sort_ids_by_key(ids.data, ids.size, size_key, finder->nodes);
  pk_sort_ids_by_key(ids.data, ids.size, anchor_key, finder->nodes);
  return ids;
}

// Pairs functions below one caller of which one has gained just what the other has lost.
static void pair_siblings(struct finder *finder, enum change loss, enum change gain) {
  PK_AUTO(pk_id_vector) losers = list_changed(finder, loss);
  PK_AUTO(pk_id_vector) gainers = list_changed(finder, gain);
  for (size_t i = 0, k = 0; i < losers.size && k < gainers.size;) {
    struct node *loser = &finder->nodes[losers.data[i]], *gainer = &finder->nodes[gainers.data[k]];
    double lost = loser->old - loser->new, gained = gainer->new - gainer->old;
    int order = PK_COMPARE(loser->anchor, gainer->anchor);
    if (!order && fabs(gained - lost) > lost * pair_tolerance)
      order = PK_COMPARE(gained, lost);
    if (!order) {
      finder->moved[gainers.data[k]] = lost;
      loser->spare = 0;
      loser->is_settled = gainer->is_settled = true;
    }
    i += order <= 0;
    k += order >= 0;
  }
}

// The cost of the calls that `more` has beyond `fewer`. Recursive calls, and the call targets of a
// sample profile, have no cost of their own to go by.
static double surplus(const struct pk_arc_change *arc, struct pk_arc_average more,
                      struct pk_arc_average fewer) {
  double cost = more.total > 0 || !arc->has_calls ? more.total : INFINITY;
  if (!more.is_present || !fewer.is_present)
    return more.is_present ? cost : 0;
  return arc->has_calls && more.calls > fewer.calls ? cost * (1 - fewer.calls / more.calls) : 0;
}

// A callee that is called as often as before only has a caller of another name.
static double inlined_through(const struct finder *finder, const struct pk_arc_change *arc) {
  const struct node *callee = &finder->nodes[arc->callee];
  return callee->is_gone || !(callee->call_rise >= 0) ? surplus(arc, arc->old, arc->new) : 0;
}

static double split_through(const struct finder *finder, const struct pk_arc_change *arc) {
  const struct node *callee = &finder->nodes[arc->callee];
  bool is_called_more = arc->caller != PK_NO_ID && !(callee->call_rise <= 0);
  return callee->is_new || is_called_more ? surplus(arc, arc->new, arc->old) : 0;
}

static void add_channel(struct finder *finder, uint32_t giver, uint32_t taker, double capacity) {
  if (capacity > 0 && giver != taker)
    PK_PUSH(finder->channels, (struct channel){taker, giver, capacity});
}

// Where nothing says who calls whom, a function may have been inlined into any other, or split off
// it.
static void add_channels_without_callers(struct finder *finder) {
  uint32_t root = finder->function_count, pool = root + 1;
  for (uint32_t id = 0; id < finder->function_count; id++) {
    add_channel(finder, root, id, INFINITY);
    if (finder->nodes[id].is_new)
      add_channel(finder, pool, id, INFINITY);
    else
      add_channel(finder, id, pool, finder->nodes[id].spare);
  }
}

static int compare_channels(const void *a, const void *b) {
  const struct channel *left = a, *right = b;
  return PK_COMPARE(pk_pair(left->taker, left->giver), pk_pair(right->taker, right->giver));
}

static void list_channels(struct finder *finder) {
  bool has_callers = false;
  PK_FOR_EACH (arc, *finder->arcs) {
    uint32_t caller = node_of(finder, arc->caller);
    add_channel(finder, arc->callee, caller, inlined_through(finder, arc));
    add_channel(finder, caller, arc->callee, split_through(finder, arc));
    has_callers |= arc->caller != PK_NO_ID;
  }
  if (!has_callers && !finder->ignores_inlining)
    add_channels_without_callers(finder);
  // The last one leads nowhere, and ends every list.
  PK_PUSH(finder->channels, (struct channel){.taker = PK_NO_ID});
  qsort(finder->channels.data, finder->channels.size, sizeof(struct channel), compare_channels);
  for (uint32_t i = (uint32_t)finder->channels.size - 1; i--;)
    finder->nodes[finder->channels.data[i].taker].next_channel = i;
}

// Takes up to `need` from the node's spare work, and then through its channels. A channel that runs
// dry is never tried again, so all draws together take linear time.
static double draw(struct finder *finder, uint32_t id, double need, unsigned depth) {
  struct node *node = &finder->nodes[id];
  double taken = fmin(need, node->spare), missing = need - taken;
  node->spare -= taken;
  if (node->is_on_path || depth == DEPTH_LIMIT)
    return taken;
  node->is_on_path = true;
  while (missing > 0 && finder->channels.data[node->next_channel].taker == id) {
    struct channel *channel = &finder->channels.data[node->next_channel];
    taken = draw(finder, channel->giver, fmin(missing, channel->capacity), depth + 1);
    channel->capacity -= taken;
    missing -= taken;
    node->next_channel += missing > 0;
  }
  node->is_on_path = false;
  return need - missing;
}

// The smallest rises are served first, so that what is left over falls to the largest.
static void move_self_costs(struct finder *finder, const struct pk_id_vector *risen) {
  list_channels(finder);
  PK_AUTO(pk_id_vector) order = {0};
  PK_APPEND(order, risen->data, risen->size);
  pk_sort_ids_by_key(order.data, order.size, size_key, finder->nodes);
  for (size_t i = order.size; i--;) {
    const struct node *node = &finder->nodes[order.data[i]];
    if (!node->is_settled)
      finder->moved[order.data[i]] = draw(finder, order.data[i], node->new - node->old, 0);
  }
}

// Totals nest, so nothing is used up: a function's new calls are explained by what its caller has
// lost, or for a caller that is new itself, by what explains that one.
static double move_total(struct finder *finder, uint32_t id, unsigned depth) {
  struct node *node = &finder->nodes[id];
  if (node->is_settled || depth == DEPTH_LIMIT)
    return finder->moved[id];
  node->is_settled = true;
  double moved = 0;
  struct pk_callers callers = pk_callers_of(finder->arcs, id);
  PK_FOR_EACH (arc, callers) {
    const struct node *caller = &finder->nodes[node_of(finder, arc->caller)];
    double added = fmin(split_through(finder, arc), arc->new.outermost);
    if (caller->is_new)
      moved += fmax(0, added - (caller->new - move_total(finder, arc->caller, depth + 1)));
    else
      moved += fmin(added, caller->spare);
  }
  return finder->moved[id] = fmin(moved, fmax(0, node->new - node->old));
}

static void move_totals(struct finder *finder, const struct pk_id_vector *risen) {
  PK_FOR_EACH (arc, *finder->arcs)
    finder->nodes[node_of(finder, arc->caller)].spare +=
        fmin(surplus(arc, arc->old, arc->new), arc->old.outermost);
  PK_FOR_EACH (id, *risen)
    move_total(finder, *id, 0);
}

double *pk_find_moves(const struct pk_side *old, const struct pk_side *new,
                      const struct pk_arc_changes *arcs, int metric,
                      const struct pk_id_vector *risen) {
  uint32_t count = (uint32_t)new->data->functions.size;
  PK_AUTO(finder) finder = {arcs, count, PK_NEW(struct node, count + 2),
                            .moved = PK_NEW(double, count)};
  finder.ignores_inlining =
      pk_str_equal(pk_buffer_str(&new->data->profile->provenance.recorder), PK_STR("iprof"));
  load_nodes(&finder, old, new, metric);
  // A function was renamed, split in two, or joined with another.
  pair_siblings(&finder, GONE, NEW);
  pair_siblings(&finder, FELL, NEW);
  pair_siblings(&finder, GONE, ROSE);
  if (metric == PK_METRIC_SELF)
    move_self_costs(&finder, risen);
  else if (metric == PK_METRIC_TOTAL)
    move_totals(&finder, risen);
  return finder.moved;
}
