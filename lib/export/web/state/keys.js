// How the address names functions and frames. A function goes by a hash of its name, so that a link
// still works when the report is made again from another run.
import {names, NO_FUNCTION} from '../data/profile.js';

const functionsByKey = new Map(), keysByFunction = new Map();

export function keyOfFunction(fn) {
  if (fn === NO_FUNCTION) return '';
  if (!keysByFunction.has(fn)) {
    let high = 1, low = 1;
    for (let i = 0, name = names[fn]; i < name.length; i++) {
      high = Math.imul(high ^ name.charCodeAt(i), 0x01000193);
      low = Math.imul(low ^ low >>> 15 ^ name.charCodeAt(i), 0x9e3779b1);
    }
    const key = ((high >>> 23) * 2 ** 32 + (low >>> 0)).toString(36);
    keysByFunction.set(fn, key);
    functionsByKey.set(key, fn);
  }
  return keysByFunction.get(fn);
}

// NO_FUNCTION if there is none with that key.
export function functionOfKey(key) {
  if (key && !functionsByKey.has(key) && keysByFunction.size < names.length)
    names.forEach((_, fn) => keyOfFunction(fn));
  return functionsByKey.get(key) ?? NO_FUNCTION;
}

const CALLERS = '_';

const isOfCallers = ({tree}) => tree.isUpward && tree.root.fn !== NO_FUNCTION;

// The keys of the functions on the frame's path, where a group is a range of siblings. The root of
// the only graph, or of the callees, is the empty text.
export function keyOfFrame(frame) {
  const steps =
      frame.path.map(step => step.isGroup ? `${step.first}-${step.end}` : keyOfFunction(step.fn));
  return (isOfCallers(frame) ? [CALLERS, ...steps] : steps).join('.');
}

// As much of the path as this tree has; null if the key is for the other graph.
export function frameOfKey(root, key) {
  const steps = key ? key.split('.') : [];
  const isForCallers = steps[0] === CALLERS;
  if (isForCallers !== isOfCallers(root)) return null;
  let frame = root;
  for (const step of steps.slice(Number(isForCallers))) {
    const {children} = frame, [, first, end] = (step.match(/^(\d+)-(\d+)$/) ?? []).map(Number);
    const next = first < end && end <= children.length ? children.span(first, end) :
                                                         children.withFunction(functionOfKey(step));
    if (!next) break;
    frame = next;
  }
  return frame;
}
