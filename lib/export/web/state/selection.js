// The graphs of the current view, and the steps that keep them and the table on one function.
import {makeRoot} from '../data/frames.js';
import {costliestPath, functionsOnPath, listPaths} from '../data/paths.js';
import {NO_FUNCTION, sides} from '../data/profile.js';

import {frameOfKey, functionOfKey, keyOfFrame, keyOfFunction} from './keys.js';
import {memoizeLast} from './memoize.js';
import {currentScope, go, state} from './state.js';

// A frame that is shown takes at least this part of the graph's width.
const LEAST_SHOWN_WIDTH = 0.02;

export const hasGpuView = sides.some(side => side.tables.length);

const topDownRoot = memoizeLast(scope => makeRoot(scope, NO_FUNCTION, false));
const bottomUpRoot = memoizeLast(scope => makeRoot(scope, NO_FUNCTION, true));
const rootsAround =
    memoizeLast((scope, fn) => [false, true].map(isUp => makeRoot(scope, fn, isUp)));
const pathsTo = memoizeLast(listPaths);

export function currentView() {
  const views = ['bottom-up', 'callers', ...hasGpuView ? ['gpu'] : []];
  return views.includes(state.view) ? state.view : '';
}

export function selectedFunction() {
  return functionOfKey(state.function);
}

// That of the main graph, and then that of the callers if they are shown.
export function currentRoots() {
  const scope = currentScope(), view = currentView(), center = functionOfKey(state.around);
  if (view === 'callers' && scope.functions.length)
    return rootsAround(scope, center === NO_FUNCTION ? costliestBySelf() : center);
  return [view === 'bottom-up' ? bottomUpRoot(scope) : topDownRoot(scope)];
}

// Where the state does not hold a frame of this graph, its root.
export function zoomedFrame(root) {
  return frameOfKey(root, state.zoom) ?? root;
}

// Null if no frame of this graph is selected.
export function selectedFrame(root) {
  return frameOfKey(root, state.frame || state.zoom);
}

// The changes that select a frame. The zoom changes only if the frame would not be in sight.
function changesToShow(frame, zoom, leastWidth) {
  const isWideEnough = outer => frame.figures.width >= outer.figures.width * leastWidth;
  const isInSight = frame.contains(zoom) || (zoom.contains(frame) && isWideEnough(zoom));
  if (!isInSight) zoom = [frame.tree.root, ...frame.path].find(isWideEnough);
  // The root has the empty key, which in `frame` stands for the frame of the zoom.
  if (!frame.parent) zoom = frame;
  const zoomKey = keyOfFrame(zoom), key = keyOfFrame(frame);
  return {zoom: zoomKey, frame: key === zoomKey ? '' : key};
}

export function resetZoom() {
  go({zoom: '', frame: state.frame || state.zoom});
}

export function zoomTo(frame, run) {
  const selection = frame.isGroup ? {} : {function: keyOfFunction(frame.fn)};
  go({zoom: keyOfFrame(frame), frame: '', ...selection}, run);
}

export function moveTo(frame) {
  const changes = changesToShow(frame, zoomedFrame(frame.tree.root), LEAST_SHOWN_WIDTH / 5);
  go({...changes, function: keyOfFunction(frame.fn)}, 'arrows');
}

function frameOfNode(root, node) {
  return functionsOnPath(node).reduce((frame, fn) => frame.children.withFunction(fn), root);
}

// The changes that bring a function into sight in a view.
function changesToFind(fn, view) {
  const scope = currentScope(), nowhere = {around: '', zoom: '', frame: ''};
  if (fn === NO_FUNCTION || view === 'gpu') return nowhere;
  if (view === 'callers') return {...nowhere, around: keyOfFunction(fn)};
  const root = (view ? bottomUpRoot : topDownRoot)(scope);
  const node = view ? undefined : costliestPath(scope, fn);
  const frame = view ? root.children.withFunction(fn) : node && frameOfNode(root, node);
  if (!frame) return nowhere;
  const zoom = view === currentView() ? zoomedFrame(root) : root;
  return {
    around: '',
    ...changesToShow(frame, zoom.contains(frame) ? zoom : root, LEAST_SHOWN_WIDTH)
  };
}

export function selectFunction(fn, run) {
  go({function: keyOfFunction(fn), ...changesToFind(fn, currentView())}, run);
}

function costliestBySelf() {
  const {functions, now: {sums: {self}}} = currentScope();
  return functions.reduce((a, b) => self[b] > self[a] ? b : a, functions[0] ?? NO_FUNCTION);
}

// Where the reader left each view. That holds again as long as the selection is the same.
const placesByView = new Map();

export function showView(view, fn = selectedFunction(), run = null) {
  const {function: selected, around, zoom, frame} = state, isOtherView = view !== currentView();
  placesByView.set(currentView(), {function: selected, around, zoom, frame});
  const place = isOtherView && placesByView.get(view);
  if (view === 'callers' && fn === NO_FUNCTION) fn = costliestBySelf();
  const key = keyOfFunction(fn), isSame = place && (!place.function || place.function === key);
  go(isSame && place.zoom ? {view, ...place} : {view, function: key, ...changesToFind(fn, view)},
     run);
}

// Goes to the selected function's next or previous call path, by cost.
export function stepThroughPaths(step) {
  const scope = currentScope(), fn = selectedFunction(), root = topDownRoot(scope);
  const paths = fn === NO_FUNCTION ? [] : pathsTo(scope, fn);
  if (!paths.length) return;
  const shown = currentView() ? null : selectedFrame(root);
  const members = new Set(shown?.fn === fn ? shown.members : []);
  const at = paths.findIndex(node => members.has(node));
  const frame = frameOfNode(root, paths[at < 0 ? 0 : (at + step + paths.length) % paths.length]);
  go({view: '', around: '', ...changesToShow(frame, root, LEAST_SHOWN_WIDTH)}, 'paths');
}

export function prepareBottomUp() {
  return bottomUpRoot(currentScope()).children;
}
