// The upper pane: the flame graphs of the view, their legend, and the selected frame's figures.
import {hasInlining, moduleOf, modules, NO_FUNCTION} from '../data/profile.js';
import {currentColorScheme, selfByModule} from '../graph/colors.js';
import {FlameGraph} from '../graph/flame_graph.js';
import {memoizeLast} from '../state/memoize.js';
import {colorMetric} from '../state/metric.js';
import {currentRoots, currentView, resetZoom, selectedFunction} from '../state/selection.js';
import {currentScope, state} from '../state/state.js';
import {isDark} from '../state/theme.js';
import {byId, columnsIn, element, fill} from '../text/dom.js';
import {describeFrame, describePair, labelledLine, tags} from '../text/figures.js';
import {shortName} from '../text/short_names.js';

import {swatch} from './cells.js';

const LEGEND_MODULES = 6;
const flameGraphs =
    [new FlameGraph(byId('graph'), false), new FlameGraph(byId('callers-graph'), true)];

const VIEW_HINTS = {
  '': 'Callers are above their callees',
  'bottom-up': 'Self costs, with their callers below',
  'callers': 'Callers above, callees below; a double click moves on',
};

const showLegend = memoizeLast((scope, view, scheme) => {
  const item = (...children) => element('span', {}, ...children);
  const items = [element('span.hint', {}, VIEW_HINTS[view])];
  if (scheme === 'change') {
    const metric = view === 'bottom-up' ? 'self' : view ? 'total' : colorMetric(false);
    items.push(
        item('shrank', element('span.ramp'), 'grew, by ', element('span', {id: 'metric'}, metric)));
  } else if (scheme === 'module') {
    const sums = selfByModule(scope.now);
    const costliest =
        [...modules.keys()].filter(id => id && sums[id]).sort((a, b) => sums[b] - sums[a]);
    items.push(...costliest.slice(0, LEGEND_MODULES).map(id => item(swatch(id), modules[id])));
  }
  if (scope.old) items.push(item('widths add old and new'));
  if (hasInlining) items.push(item(element('span.swatch.corner'), 'inlined'));
  fill(byId('legend'), items);
});

// A function may be selected without a frame, as in bottom-up if it has no self cost.
function describeFunction(scope, fn, columns) {
  const name = element('span.name', {}, shortName(fn, columns));
  return [
    element('div.heading', {}, name, ...tags(modules[moduleOf(fn)])),
    labelledLine('All paths', describePair(scope, scope.functionPair(fn))),
  ];
}

function showSelectedFrame() {
  const frame = flameGraphs.find(graph => graph.root && graph.cursor)?.cursor;
  const fn = selectedFunction(),
        columns = Math.max(20, columnsIn(byId('frame').clientWidth * 0.75));
  const isOfFrame = frame && (frame.fn === fn || frame.isGroup || fn === NO_FUNCTION);
  fill(
      byId('frame'),
      isOfFrame              ? describeFrame(frame, columns) :
          fn === NO_FUNCTION ? [] :
                               describeFunction(currentScope(), fn, columns));
}

export function showGraphs() {
  const view = currentView(), roots = view === 'gpu' ? [] : currentRoots();
  byId('graphs').hidden = !roots.length;
  // Both graphs must have their size before either is drawn.
  byId('callers-graph').hidden = roots.length < 2;
  if (roots.length) showLegend(currentScope(), view, currentColorScheme(), state.metric, isDark());
  flameGraphs.forEach((graph, i) => graph.show(roots[i] ?? null));
  byId('reset').disabled = !state.zoom;
  if (roots.length) showSelectedFrame();
}

export function focusGraph() {
  flameGraphs[0].view.focus();
}

byId('reset').addEventListener('click', resetZoom);
