// The costs of one event on the chosen threads, added up by function as in lib/model/costs.c.
//
// A cost has `self`, `total`, `calls` and `mean`, each undefined where the input does not tell, and
// `estimated`, which says by metric whether it is an estimate. A pair has the costs `now` and
// `old`, each undefined where that side lacks the function or path.
import {comparison, events, firstNewNode, forEachArc, IS_INLINED, IS_OUTERMOST, NO_FUNCTION, nodeCalls, nodes, readEvent, sides} from './profile.js';
import {sortDescending} from './sorting.js';
import {ALL_THREADS} from './threads.js';

export const NO_COST = Object.freeze({self: 0, total: 0, calls: 0, mean: 0});
const SEEN_CALLED = 1, SEEN_INLINED = 2;
const ALL_ESTIMATED = {
  self: true,
  total: true,
  calls: true,
  mean: true
};
export const TOTAL_ESTIMATED = {
  total: true,
  mean: true
};

export function metricOf(metric, cost = NO_COST) {
  return cost[metric];
}

// What to say of something that was inlined in some, all or none of its places.
export function inliningOf(isEverInlined, isEverCalled) {
  return !isEverInlined ? '' : isEverCalled ? 'partly inlined' : 'inlined';
}

function addUpThread(root, {selves, totals}, sums) {
  const {functions, flags} = nodes, {self, total, calls, seen} = sums, end = nodes.ends[root];
  for (let node = root + 1; node < end; node++) {
    const fn = functions[node], flag = flags[node];
    self[fn] += selves[node];
    if (flag & IS_OUTERMOST) total[fn] += totals[node];
    seen[fn] |= flag & IS_INLINED ? SEEN_INLINED : SEEN_CALLED;
  }
  if (nodeCalls)
    for (let node = root + 1; node < end; node++) calls[functions[node]] += nodeCalls[node];
}

class SideCosts {
  constructor(data, isOld, values, threads) {
    const isOwn = root => root < firstNewNode === isOld;
    const sumOf = roots => roots.reduce((sum, root) => sum + values.totals[root], 0);
    this.data = data;
    this.roots = threads.roots.filter(isOwn);
    this.recordedTotal = sumOf(this.roots);
    this.totalOfAllThreads = sumOf(nodes.roots.filter(isOwn));
    // A comparison is of the averages of runs.
    this.runShare = this.scale = comparison ? 1 / data.runCount : 1;
    this.hasAllThreads = threads === ALL_THREADS;
    // What was recorded outside stacks is of all threads together.
    this.usesArcs = this.hasAllThreads && Boolean(data.hasRecordedTotals);
    this.estimates =
        data.hasRecordedTotals && !this.usesArcs ? {stacks: true, self: true} : data.estimates;
    const array = () => new Float64Array(NO_FUNCTION);
    this.sums = {self: array(), total: array(), calls: array(), seen: new Uint8Array(NO_FUNCTION)};
    for (const root of this.roots) addUpThread(root, values, this.sums);
    if (this.usesArcs) this.takeRecordedTotals(values.arcTotals);
  }

  takeRecordedTotals(arcTotals) {
    const {self, total, calls, seen} = this.sums;
    total.fill(0);
    calls.fill(0);
    forEachArc(this.data, (caller, callee, count, arc) => {
      seen[callee] ||= SEEN_CALLED;
      total[callee] += arcTotals[arc];
      calls[callee] += count;
    });
    for (let fn = 0; fn < NO_FUNCTION; fn++)
      total[fn] = Math.min(Math.max(total[fn], self[fn]), this.recordedTotal);
  }

  get total() {
    return this.scaled(this.recordedTotal);
  }

  scaled(amount) {
    return amount === undefined ? undefined : Math.round(amount * this.scale);
  }

  cost(self, total, calls, estimated) {
    return {
      self: this.scaled(self),
      total: this.scaled(total),
      calls: this.scaled(calls),
      // Scaling and rounding the calls would falsify it.
      mean: total === undefined ? undefined : calls && Math.round(total / calls),
      estimated
    };
  }

  // The tree also has the paths of the other events.
  has(fn) {
    const {seen, total, calls} = this.sums;
    return seen[fn] !== 0 && (events.length === 1 || total[fn] > 0 || calls[fn] > 0);
  }

  functionCost(fn) {
    if (!this.has(fn)) return undefined;
    const self = this.sums.self[fn], total = this.sums.total[fn];
    const estimated = this.estimates.self     ? ALL_ESTIMATED :
        this.estimates.totals && total > self ? TOTAL_ESTIMATED :
                                                undefined;
    return this.cost(self, total, nodeCalls ? this.sums.calls[fn] : undefined, estimated);
  }

  // A part of a function's cost is an estimate if the whole is, or if it was split off by one.
  markPart(part, fn, isSplitEstimated) {
    const whole = this.functionCost(fn) ?? NO_COST, estimated = {...whole.estimated};
    for (const metric of isSplitEstimated ? ['self', 'total', 'calls'] : [])
      estimated[metric] ||= part[metric] !== whole[metric];
    estimated.mean = estimated.total;
    return {...part, estimated};
  }
}

export class Scope {
  // `previous` may be null. It saves reading the same event again.
  constructor(event, threads, previous) {
    this.event = event;
    this.threads = threads;
    this.values = previous?.event === event ? previous.values : readEvent(event);
    this.now = new SideCosts(sides.at(-1), false, this.values, threads);
    this.old = comparison && new SideCosts(sides[0], true, this.values, threads);
    this.sides = this.old ? [this.old, this.now] : [this.now];
    if (comparison?.isNormalized && this.old.totalOfAllThreads)
      this.old.scale = this.now.scale * this.now.totalOfAllThreads / this.old.totalOfAllThreads;
    const present = new Int32Array(NO_FUNCTION);
    let count = 0;
    for (let fn = 0; fn < NO_FUNCTION; fn++)
      if (this.now.has(fn) || this.old?.has(fn)) present[count++] = fn;
    this.functions = present.subarray(0, count);
  }

  pair(costIn) {
    return {now: costIn(this.now), old: this.old && costIn(this.old)};
  }

  functionPair(fn) {
    return {now: this.now.functionCost(fn), old: this.old?.functionCost(fn)};
  }

  // What makes an old cost comparable with a new one as that was recorded.
  get oldScale() {
    return this.old ? this.old.scale / this.now.scale : 1;
  }

  // What orders functions by cost.
  weightOf(fn) {
    return Math.max(this.now.sums.total[fn], (this.old?.sums.total[fn] ?? 0) * this.oldScale);
  }

  get functionsByWeight() {
    return this.sorted ??= sortDescending(this.functions, fn => this.weightOf(fn));
  }

  inlining(fn) {
    const seen = this.now.sums.seen[fn] || (this.old?.sums.seen[fn] ?? 0);
    return inliningOf(seen & SEEN_INLINED, seen & SEEN_CALLED);
  }

  // All of the function's nodes, in preorder.
  nodesOf(fn) {
    if (this.lastNodes?.fn !== fn) {
      const found = [];
      for (const root of this.threads.roots) {
        const thread = nodes.functions.subarray(root, nodes.ends[root]);
        for (let at = thread.indexOf(fn); at >= 0; at = thread.indexOf(fn, at + 1))
          found.push(root + at);
      }
      this.lastNodes = {fn, nodes: new Int32Array(found)};
    }
    return this.lastNodes.nodes;
  }

  // The cost of the stacks that have any of the marked functions.
  costOfStacks(side, isMarked) {
    const {functions, ends} = nodes, {totals} = this.values;
    let sum = 0;
    for (const root of side.roots)
      for (let node = root + 1, end = ends[root]; node < end; node++)
        if (isMarked[functions[node]]) {
          sum += totals[node];
          node = ends[node] - 1;
        }
    return sum;
  }
}
