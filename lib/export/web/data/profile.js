// The call tree as it was recorded: a node for each path of source lines, on each thread of each
// side. Nodes are numbers in preorder, and their fields are arrays. Nothing recurses, for stacks
// may be very deep.
import {description, readNumbers} from './reading.js';

export const {names, files, events, sides, comparison} = description;
export const modules = description.modules.map(path => path.replace(/^…\//, ''));
// Of the root of a thread, and of the frame that stands for everything.
export const NO_FUNCTION = names.length;
export const IS_INLINED = 1, IS_OUTERMOST = 2;  // the second, of its function on the path

export const nodeCount = sides.reduce((sum, side) => sum + side.nodeCount, 0);
export const firstNewNode = comparison ? sides[0].nodeCount : 0;

const functionRecords = readNumbers('functions-0', Uint32Array);
const locationRecords = readNumbers('locations-0', Uint32Array);

export const moduleOf = fn => functionRecords[3 * fn];
export const fileOf = fn => functionRecords[3 * fn + 1];
export const firstLineOf = fn => functionRecords[3 * fn + 2];

export const functionAt = location => location ? locationRecords[4 * location - 4] : NO_FUNCTION;
export const fileAt = location => locationRecords[4 * location - 3];
export const lineAt = location => locationRecords[4 * location - 2];

function readTree(records, count) {
  const locations = new Int32Array(count), functions = new Int32Array(count);
  const parents = new Int32Array(count), ends = new Int32Array(count);
  const flags = new Uint8Array(count), timesOnPath = new Int32Array(NO_FUNCTION + 1);
  const roots = [];
  let open = -1, depth = 0, rowCount = 0;
  for (let node = 0; node < count; node++) {
    for (let levels = records[2 * node + 1]; levels; levels--, open = parents[open]) {
      ends[open] = node;
      timesOnPath[functions[open]]--;
    }
    depth += 1 - records[2 * node + 1];
    rowCount = Math.max(rowCount, depth);
    const location = locations[node] = records[2 * node];
    const fn = functions[node] = functionAt(location);
    if (location)
      flags[node] = locationRecords[4 * location - 1] | (timesOnPath[fn] ? 0 : IS_OUTERMOST);
    else
      roots.push(node);
    timesOnPath[fn]++;
    parents[node] = open;
    open = node;
  }
  for (; open >= 0; open = parents[open]) ends[open] = count;
  return {locations, functions, parents, ends, flags, roots, rowCount};
}

// `ends` has the node after the last descendant. The parent of a root is -1.
export const nodes = readTree(readNumbers('tree-0', Int32Array, 2 * nodeCount), nodeCount);
export const nodeCalls = readNumbers('calls-0', Float64Array, nodeCount);

const arcRecords = readNumbers('arcs-0', Float64Array);

// Calls `visit` with the caller's location, the callee, the calls and the number of each arc.
export function forEachArc(side, visit) {
  const first = side === sides[0] ? 0 : sides[0].arcCount;
  for (let arc = first; arc < first + side.arcCount; arc++)
    visit(arcRecords[3 * arc], arcRecords[3 * arc + 1], arcRecords[3 * arc + 2], arc);
}

function addUp(selves, parents) {
  const totals = selves.slice();
  for (let node = totals.length - 1; node > 0; node--) {
    const parent = parents[node];
    if (parent >= 0) totals[parent] += totals[node];
  }
  return totals;
}

export function readEvent(event) {
  const index = events.indexOf(event);
  const selves = readNumbers(`selves-${index}`, Float64Array, nodeCount);
  const arcTotals = readNumbers(`arc-totals-${index}`, Float64Array);
  return {event, selves, totals: addUp(selves, nodes.parents), arcTotals};
}

// The `devices` or `tables` of all sides, each with its `origin`, such as `old, run 2`. Every run
// adds its own under the same names.
export function labelBySide(key) {
  return sides.flatMap((side, i) => {
    const counts = new Map();
    return side[key].map(item => {
      const run = counts.set(item.name, (counts.get(item.name) ?? 0) + 1).get(item.name);
      const parts = [comparison && ['old', 'new'][i], side.runCount > 1 && `run ${run}`];
      return {...item, origin: parts.filter(Boolean).join(', ')};
    });
  });
}
