
// The data that html.c writes. Arrays of records are flat, and a name is an index into `names`.
//   frames: name, depth; in preorder, with wider siblings first
//   unit: ns, bytes, or the name of what is counted
//   tableMetric, colorMetric: in a comparison, self, total, calls or mean
//   now, and in a comparison old:
//     frames: self, calls; calls is -1 where this profile lacks the path
//     functions: name, self, total, calls
//     arcs: caller, callee, total, calls; -1 stands for what the input does not tell
//     estimates: whether its `stacks`, its `totals` and its `self` costs are estimated
//     devices: objects, with the nanoseconds of kernels in each bin of `binWidth`
// Here frame 0 is added as the root of all. Nothing recurses, for stacks may be very deep.

const NO_COST = Object.freeze({self: 0, total: 0, calls: 0});

// Undefined for a figure that the input does not tell.
function metricOf(metric, cost = NO_COST) {
  if (metric === 'mean' && (cost.total === undefined || cost.calls === undefined)) return undefined;
  return metric !== 'mean' ? cost[metric] : cost.calls && Math.round(cost.total / cost.calls);
}

// One of the profiles on the page. A cost is undefined for what it does not have.
class Side {
  constructor(data, parents) {
    this.data = data;
    this.selves = Float64Array.from(parents, (_, frame) => frame ? data.frames[2 * frame - 2] : 0);
    this.totals = addUp(this.selves, parents);
    this.total = this.totals[0];
    this.functions = new Map();
    for (let i = 0, flat = data.functions; i < flat.length; i += 4)
      this.functions.set(
          flat[i], this.markEstimates({self: flat[i + 1], total: flat[i + 2], calls: flat[i + 3]}));
  }

  // Gives the cost of a function `estimated`, which says by metric whether it is an estimate.
  markEstimates(cost) {
    const {self, totals} = this.data.estimates, total = self || (totals && cost.total > cost.self);
    return total ? {...cost, estimated: {self, total, calls: self, mean: total}} : cost;
  }

  // A part of a function's cost is an estimate if the whole is, or if the split is one.
  markPart(part, name, estimatedSplits) {
    const whole = this.functions.get(name) ?? NO_COST, estimated = {...whole.estimated};
    for (const key of estimatedSplits) estimated[key] ||= part[key] !== whole[key];
    estimated.mean = estimated.total;
    return {...part, estimated};
  }

  frameCost(frame) {
    const calls = frame ? this.data.frames[2 * frame - 1] : 0;
    return calls < 0 ? undefined : {self: this.selves[frame], total: this.totals[frame], calls};
  }

  // Of the siblings from `first` up to `end`, together.
  runCost(first, end, ends) {
    const sum = {...NO_COST};
    for (let frame = first; frame < end; frame = ends[frame]) {
      const cost = this.frameCost(frame) ?? NO_COST;
      for (const key in sum) sum[key] += cost[key];
    }
    return sum;
  }

  // Maps each caller or callee of a function to the cost of the arc.
  neighbors(name, wantsCallers) {
    const found = new Map(), flat = this.data.arcs, own = wantsCallers ? 1 : 0;
    const known = figure => figure < 0 ? undefined : figure;
    const estimatedSplits = this.data.estimates.totals ? ['total'] : [];
    for (let i = 0; i < flat.length; i += 4) {
      if (flat[i + own] !== name) continue;
      const cost = {total: known(flat[i + 2]), calls: known(flat[i + 3])};
      found.set(flat[i + 1 - own], this.markPart(cost, flat[i + 1], estimatedSplits));
    }
    return found;
  }
}

function addUp(selves, parents) {
  const totals = selves.slice();
  for (let frame = parents.length - 1; frame > 0; frame--) totals[parents[frame]] += totals[frame];
  return totals;
}

class Profile {
  constructor(data) {
    this.measure = data.measure;
    this.unit = data.unit;
    this.hasCalls = data.hasCalls;
    this.tableMetric = data.tableMetric ?? 'self';
    this.colorMetric = data.colorMetric;
    this.names = data.names;
    this.readTree(data.frames);
    this.now = new Side(data.now, this.parents);
    this.old = data.old && new Side(data.old, this.parents);
    const selves = this.now.selves, oldSelves = this.old?.selves ?? selves;
    this.widths = addUp(selves.map((self, i) => Math.max(self, oldSelves[i])), this.parents);
  }

  readTree(flat) {
    const count = this.frameCount = flat.length / 2 + 1;
    this.frameNames = new Int32Array(count).fill(-1);
    this.depths = new Int32Array(count);
    this.parents = new Int32Array(count);
    this.ends = new Int32Array(count).fill(count);  // the frame after the last descendant
    this.rowCount = 1;
    const path = [0];
    for (let frame = 1; frame < count; frame++) {
      const depth = this.depths[frame] = flat[2 * frame - 1] + 1;
      while (path.length > depth) this.ends[path.pop()] = frame;
      this.frameNames[frame] = flat[2 * frame - 2];
      this.parents[frame] = path[depth - 1];
      this.rowCount = Math.max(this.rowCount, path.push(frame));
    }
  }

  frameName(frame) {
    return frame ? this.names[this.frameNames[frame]] : 'all';
  }

  frameCosts(frame) {
    const costIn = side => {
      const cost = side?.frameCost(frame);
      if (!cost || !frame || !side.data.estimates.stacks) return cost;
      return side.markPart(cost, this.frameNames[frame], ['self', 'total', 'calls']);
    };
    return {now: costIn(this.now), old: costIn(this.old)};
  }

  children(parent) {
    const found = [];
    for (let frame = parent + 1; frame < this.ends[parent]; frame = this.ends[frame])
      found.push(frame);
    return found;
  }

  contains(outer, frame) {
    return outer <= frame && frame < this.ends[outer];
  }

  // Joins what `costsOf` gives for each side, a map from names to costs.
  rows(costsOf) {
    const now = costsOf(this.now), old = this.old ? costsOf(this.old) : new Map();
    return Array.from(
        new Set([...now.keys(), ...old.keys()]),
        name => ({name, now: now.get(name), old: old.get(name)}));
  }

  // 'new', 'gone' or nothing.
  fate({now, old}) {
    return !this.old || (now && old) ? '' : now ? 'new' : 'gone';
  }
}

const profile = new Profile(JSON.parse(byId('data').textContent));
