// The callers, callees and lines of one function.
import {fileAt, firstNewNode, forEachArc, functionAt, IS_OUTERMOST, lineAt, NO_FUNCTION, nodeCalls, nodes} from './profile.js';

function nodesOnSide(scope, side, fn) {
  const all = scope.nodesOf(fn);
  let oldCount = 0;
  while (oldCount < all.length && all[oldCount] < firstNewNode) oldCount++;
  return side === scope.old ? all.subarray(0, oldCount) : all.subarray(oldCount);
}

// The sums for each neighbor. What the input does not tell stays undefined.
class Tally extends Map {
  add(key, total, calls) {
    const sum = this.get(key) ?? this.set(key, {end: 0}).get(key);
    if (total !== undefined) sum.total = (sum.total ?? 0) + total;
    if (calls !== undefined) sum.calls = (sum.calls ?? 0) + calls;
    return sum;
  }

  // Adds a node, whose cost counts only if no node before it with that key holds it.
  addOnce(key, node, totals) {
    const sum = this.add(key, 0, nodeCalls?.[node]);
    if (node >= sum.end) {
      sum.total += totals[node];
      sum.end = nodes.ends[node];
    }
    return sum;
  }
}

function forEachUsableArc(scope, side, visit) {
  if (side.hasAllThreads)
    forEachArc(side.data, (caller, callee, calls, arc) => {
      visit(caller, callee, side.usesArcs ? scope.values.arcTotals[arc] : undefined, calls);
    });
}

// The cost of a recursive call is in that of the outermost one, so callers add up to the total.
// NO_FUNCTION stands for no caller.
function tallyCallers(scope, side, fn) {
  const tally = new Tally(), {totals} = scope.values;
  for (const node of side.usesArcs ? [] : nodesOnSide(scope, side, fn)) {
    const isOutermost = nodes.flags[node] & IS_OUTERMOST;
    const caller = nodes.functions[nodes.parents[node]];
    tally.add(caller, isOutermost ? totals[node] : 0, nodeCalls?.[node]).isRecursive ||=
        !isOutermost;
  }
  forEachUsableArc(scope, side, (caller, callee, total, calls) => {
    if (callee === fn) tally.add(functionAt(caller), total, calls);
  });
  let rest = side.sums.total[fn];
  for (const sum of tally.values()) rest -= sum.total ?? 0;
  if (side.usesArcs && rest > 0) tally.add(NO_FUNCTION, rest);
  return tally;
}

function tallyCallees(scope, side, fn) {
  const tally = new Tally(), {functions, ends} = nodes, children = [];
  for (const node of side.usesArcs ? [] : nodesOnSide(scope, side, fn))
    for (let child = node + 1; child < ends[node]; child = ends[child]) children.push(child);
  for (const child of new Int32Array(children).sort())
    tally.addOnce(functions[child], child, scope.values.totals);
  forEachUsableArc(scope, side, (caller, callee, total, calls) => {
    if (functionAt(caller) === fn) tally.add(callee, total, calls);
  });
  return tally;
}

// Rows with `fn`, `isRecursive`, and the costs of a pair.
export function listNeighbors(scope, fn, wantsCallers) {
  const rows = new Map();
  for (const side of scope.sides)
    for (const [other, sum] of (wantsCallers ? tallyCallers : tallyCallees)(scope, side, fn)) {
      if (sum.total === 0 && !sum.calls && !sum.isRecursive) continue;
      const row = rows.get(other) ?? rows.set(other, {fn: other}).get(other);
      const cost = side.cost(undefined, sum.total, sum.calls);
      const isSplitEstimated = side.estimates.totals || side.estimates.self;
      if (isSplitEstimated) {
        const {total} = side.markPart(cost, wantsCallers ? fn : other, true).estimated;
        cost.estimated = {total, mean: total, calls: side.estimates.self};
      }
      row[side === scope.old ? 'old' : 'now'] = cost;
      row.isRecursive ||= other === fn || sum.isRecursive;
    }
  return [...rows.values()].sort((a, b) => a.fn - b.fn);
}

// Rows with `file`, `line` and the cost `now`, as in lib/analysis/views/lines.c.
export function listLines(scope, side, fn) {
  if (!nodes.locations) return [];
  const tally = new Tally(), {selves, totals} = scope.values, keys = new Map(), rows = new Map();
  const keyOf = location => {
    if (!keys.has(location)) {
      const file = fileAt(location), line = lineAt(location), key = `${file} ${line}`;
      keys.set(location, rows.get(key) ?? rows.set(key, {file, line, self: 0}).get(key));
    }
    return keys.get(location);
  };
  for (const node of nodesOnSide(scope, side, fn)) {
    const row = keyOf(nodes.locations[node]);
    row.self += selves[node];
    if (side.usesArcs)
      tally.add(row, selves[node]);
    else
      tally.addOnce(row, node, totals);
  }
  forEachUsableArc(scope, side, (caller, callee, total) => {
    if (total && functionAt(caller) === fn) tally.add(keyOf(caller), total);
  });
  const {estimates} = side;
  return [...tally].filter(([, sum]) => sum.total).map(([{file, line, self}, sum]) => {
    const total = Math.min(sum.total, side.sums.total[fn]);
    const estimated = {
      self: estimates.self,
      total: estimates.self || (estimates.totals && total > self)
    };
    return {file, line, now: side.cost(self, total, undefined, estimated)};
  });
}
