// The trees of the flame graphs. A frame stands for all nodes with one path of functions, whatever
// their lines, thread or side. Its children are found when they are first drawn, so the work goes
// with what is on the screen.
import {firstNewNode, IS_INLINED, IS_OUTERMOST, NO_FUNCTION, nodeCalls, nodeCount, nodes} from './profile.js';
import {inliningOf} from './scope.js';
import {sortDescending} from './sorting.js';

// The nodes that are to be dealt out to the children of a frame, with the cost that each brings.
const foundNodes = new Int32Array(nodeCount), foundWeights = new Float64Array(nodeCount);
// By function, and zero between uses.
const memberCounts = new Int32Array(NO_FUNCTION);
const oldSums = new Float64Array(NO_FUNCTION), newSums = new Float64Array(NO_FUNCTION);

// Each finder fills those two arrays, and gives the count.

function findCallees({members}, {totals}) {
  const {ends} = nodes;
  let count = 0;
  for (let i = 0; i < members.length; i++)
    for (let child = members[i] + 1, end = ends[members[i]]; child < end; child = ends[child])
      if (totals[child] > 0) {
        foundNodes[count] = child;
        foundWeights[count++] = totals[child];
      }
  return count;
}

function findCallers({members, weights}) {
  const {parents} = nodes;
  let count = 0;
  for (let i = 0; i < members.length; i++) {
    const parent = parents[members[i]];
    if (count && foundNodes[count - 1] === parent) {
      foundWeights[count - 1] += weights[i];
    } else if (parents[parent] >= 0) {
      foundNodes[count] = parent;
      foundWeights[count++] = weights[i];
    }
  }
  return count;
}

function findLeaves({members}, {selves}) {
  let count = 0;
  for (const root of members)
    for (let node = root + 1, end = nodes.ends[root]; node < end; node++) {
      // Without a branch, which could not be predicted.
      foundNodes[count] = node;
      foundWeights[count] = selves[node];
      count += selves[node] > 0;
    }
  return count;
}

function findOutermost(candidates, {totals}) {
  let count = 0;
  for (let i = 0; i < candidates.length; i++) {
    const node = foundNodes[count] = candidates[i];
    foundWeights[count] = totals[node];
    if (nodes.flags[node] & IS_OUTERMOST && totals[node] > 0) count++;
  }
  return count;
}

function sumByFunction(count) {
  const {functions} = nodes, seen = [];
  for (let i = 0; i < count; i++) {
    const node = foundNodes[i], fn = functions[node];
    if (memberCounts[fn]++ === 0) seen.push(fn);
    (node < firstNewNode ? oldSums : newSums)[fn] += foundWeights[i];
  }
  return new Int32Array(seen).sort();
}

// `memberCounts` holds the next free place of each function.
function dealOut(count, members, weights) {
  const {functions} = nodes;
  for (let i = 0; i < count; i++) {
    const place = memberCounts[functions[foundNodes[i]]]++;
    members[place] = foundNodes[i];
    if (weights) weights[place] = foundWeights[i];
  }
}

// The children of a frame, the widest first. Objects are made only for those that are asked for.
class Children {
  constructor(parent, count) {
    const {oldScale, isUpward} = parent.tree;
    const widthOf = fn => oldSums[fn] * oldScale + newSums[fn];
    this.parent = parent;
    this.functions = sortDescending(sumByFunction(count), widthOf);
    const length = this.length = this.functions.length;
    const lefts = this.lefts = [0], starts = this.starts = [0];  // the second, in `members`
    for (let i = 0; i < length; i++) {
      const fn = this.functions[i];
      lefts.push(lefts[i] + widthOf(fn));
      starts.push(starts[i] + memberCounts[fn]);
      memberCounts[fn] = starts[i];
    }
    this.members = new Int32Array(count);
    this.weights = isUpward ? new Float64Array(count) : null;
    dealOut(count, this.members, this.weights);
    for (const fn of this.functions) memberCounts[fn] = oldSums[fn] = newSums[fn] = 0;
    this.frames = new Map();
  }

  // The children from `first` up to `end` as one frame, which is a group if they are several.
  span(first, end) {
    const isGroup = end - first > 1;
    if (!isGroup && this.frames.has(first)) return this.frames.get(first);
    const from = this.starts[first], to = this.starts[end];
    const frame = new Frame(
        this.parent.tree, isGroup ? NO_FUNCTION : this.functions[first],
        this.members.subarray(from, to), this.weights?.subarray(from, to));
    Object.assign(frame, {parent: this.parent, depth: this.parent.depth + 1, first, end, isGroup});
    if (!isGroup) this.frames.set(first, frame);
    return frame;
  }

  withFunction(fn) {
    const index = this.functions.indexOf(fn);
    return index < 0 ? null : this.span(index, index + 1);
  }
}

class Frame {
  // Without weights, each member brings its total.
  constructor(tree, fn, members, weights) {
    Object.assign(this, {tree, fn, members, weights, parent: null, depth: 0, isGroup: false});
    this.knownChildren = this.knownFigures = null;
  }

  // A group has none.
  get children() {
    const {isUpward, scope} = this.tree;
    const find = !isUpward ? findCallees : this.fn === NO_FUNCTION ? findLeaves : findCallers;
    return this.knownChildren ??= new Children(this, this.isGroup ? 0 : find(this, scope.values));
  }

  get figures() {
    return this.knownFigures ??= this.addUp();
  }

  addUp() {
    const {members, weights} = this, {scope, isUpward, oldScale} = this.tree;
    const {selves, totals} = scope.values;
    const old = {self: 0, total: 0, calls: 0}, now = {self: 0, total: 0, calls: 0};
    let inlinedCount = 0;
    for (let i = 0; i < members.length; i++) {
      const node = members[i], sum = node < firstNewNode ? old : now;
      sum.total += weights ? weights[i] : totals[node];
      inlinedCount += nodes.flags[node] & IS_INLINED;
      if (isUpward) continue;
      sum.self += selves[node];
      if (nodeCalls) sum.calls += nodeCalls[node];
    }
    const inlining = this.isGroup ? '' : inliningOf(inlinedCount, inlinedCount < members.length);
    return {old, now, inlining, width: old.total * oldScale + now.total};
  }

  // Toward the callers, a frame has only a total: the part of the first function's cost that came
  // this way.
  get pair() {
    const {scope, isUpward} = this.tree;
    return scope.pair(side => {
      const {self, total, calls} = side === scope.old ? this.figures.old : this.figures.now;
      if (!total && this.parent) return undefined;
      const isFunction = this.fn !== NO_FUNCTION;
      const cost = isUpward ? side.cost(undefined, total) :
                              side.cost(self, total, nodeCalls && isFunction ? calls : undefined);
      if (!side.estimates.stacks || (!this.parent && !isFunction)) return cost;
      if (isUpward && this.depth === 1 && this.parent.fn === NO_FUNCTION && !this.isGroup)
        return {...cost, estimated: {total: side.estimates.self}};
      return side.markPart(cost, this.fn, true);
    });
  }

  // From the root's child down to this frame.
  get path() {
    const frames = [];
    for (let frame = this; frame.parent; frame = frame.parent) frames.push(frame);
    return frames.reverse();
  }

  // Whether the other frame is this one, one of this group, or below those.
  contains(other) {
    while (other.depth > this.depth) other = other.parent;
    return other === this ||
        (other.parent === this.parent && other.first >= this.first && other.end <= this.end);
  }
}

// The root of the callees or the callers of a function. For NO_FUNCTION, these are the top-down and
// the bottom-up tree.
export function makeRoot(scope, fn, isUpward) {
  const tree = {scope, isUpward, oldScale: scope.oldScale};
  if (fn === NO_FUNCTION)
    return tree.root = new Frame(tree, fn, new Int32Array(scope.threads.roots));
  const count = findOutermost(scope.nodesOf(fn), scope.values);
  return tree.root = new Frame(tree, fn, foundNodes.slice(0, count), foundWeights.slice(0, count));
}
