// The call tree as it was recorded: a node for each path of source lines, on each thread of each
// side. Nodes are numbers in preorder, and their fields are arrays. Nothing recurses, for stacks
// may be very deep.
import {Block, description, readNumbers, readValues} from './blocks.js';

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

export const hasInlining = locationRecords.some((flag, i) => i % 4 === 3 && flag);
const hasLines = locationRecords.some((line, i) => i % 4 === 2 && line);

function readTree(block, count) {
  const functions = new Int32Array(count), locations = hasLines ? new Int32Array(count) : null;
  const parents = new Int32Array(count), ends = new Int32Array(count);
  const flags = new Uint8Array(count), timesOnPath = new Int32Array(NO_FUNCTION + 1);
  const tree = {locations, functions, parents, ends, flags, roots: [], rowCount: 0};
  let node = 0, open = -1, depth = 0;
  const readChain = () => {
    for (let levels = block.next(); levels; levels--, depth--, open = parents[open]) {
      ends[open] = node;
      timesOnPath[functions[open]]--;
    }
    for (let length = block.next(); length; length--, depth++, open = node++) {
      const location = block.next(), fn = functions[node] = functionAt(location);
      if (locations) locations[node] = location;
      if (location)
        flags[node] = locationRecords[4 * location - 1] | (timesOnPath[fn] ? 0 : IS_OUTERMOST);
      else
        tree.roots.push(node);
      timesOnPath[fn]++;
      parents[node] = open;
    }
    if (depth > tree.rowCount) tree.rowCount = depth;
  };
  while (block.hasMore) readChain();
  for (; open >= 0; open = parents[open]) ends[open] = count;
  return tree;
}

// `ends` has the node after the last descendant. The parent of a root is -1. `locations` is null if
// there are no lines.
export const nodes = readTree(new Block('tree-0'), nodeCount);
export const nodeCalls = document.getElementById('calls-0') && readValues('calls-0', nodeCount);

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
  const selves = readValues(`selves-${index}`, nodeCount);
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
