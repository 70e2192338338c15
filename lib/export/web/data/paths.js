// The call paths that lead to a function, the costliest first.
import {firstNewNode, nodeCount, nodes} from './profile.js';
import {descendingOrder} from './sorting.js';

// Nodes with the same path of functions share a hash. A collision could only change which frame is
// shown first, and no figure.
let pathHashes = null;

export function hashPaths() {
  if (pathHashes) return pathHashes;
  const {parents, functions} = nodes, hashes = new Int32Array(nodeCount);
  for (let node = 0; node < nodeCount; node++) {
    if (parents[node] < 0) continue;
    const mixed = Math.imul(hashes[parents[node]] + functions[node] + 1, 0x9e3779b1);
    hashes[node] = (mixed ^ mixed >>> 15) >> 1;
  }
  return pathHashes = hashes;
}

// A node of each path, and the path's cost.
function weighPaths(scope, fn) {
  const hashes = hashPaths(), {totals} = scope.values, {oldScale} = scope;
  const places = new Map(), examples = [], weights = [];
  for (const node of scope.nodesOf(fn)) {
    if (!totals[node]) continue;
    let place = places.get(hashes[node]);
    if (place === undefined) {
      places.set(hashes[node], place = examples.length);
      examples.push(node);
      weights.push(0);
    }
    weights[place] += totals[node] * (node < firstNewNode ? oldScale : 1);
  }
  return {examples, weights};
}

// A node of each path.
export function listPaths(scope, fn) {
  const {examples, weights} = weighPaths(scope, fn);
  return descendingOrder(new Float64Array(weights)).map(place => examples[place]);
}

// The first of that list, if any, without sorting.
export function costliestPath(scope, fn) {
  const {examples, weights} = weighPaths(scope, fn);
  return examples[weights.reduce((best, weight, i) => weight > weights[best] ? i : best, 0)];
}

// From the outermost function down.
export function functionsOnPath(node) {
  const path = [];
  for (; nodes.parents[node] >= 0; node = nodes.parents[node]) path.push(nodes.functions[node]);
  return path.reverse();
}
