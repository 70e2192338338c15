// All that is known of the selected function, or without one, the modules.
import {listNeighbors} from '../data/neighbors.js';
import {comparison, fileOf, files, firstLineOf, moduleOf, modules, names, NO_FUNCTION} from '../data/profile.js';
import {currentColorScheme, selfByModule} from '../graph/colors.js';
import {memoizeLast} from '../state/memoize.js';
import {tableMetric} from '../state/metric.js';
import {selectedFunction, selectFunction, showView, stepThroughPaths} from '../state/selection.js';
import {currentScope} from '../state/state.js';
import {isDark} from '../state/theme.js';
import {byId, columnsIn, element, fill} from '../text/dom.js';
import {describePair, labelledLine, tags} from '../text/figures.js';
import {formatCountOf} from '../text/units.js';

import {functionCell, swatch} from './cells.js';
import {costColumns} from './columns.js';
import {describeDurations} from './durations.js';
import {describeLines} from './lines.js';
import {makeTable} from './table.js';

// Where the clipboard is closed to scripts, a selection can still be copied.
export async function copyName() {
  const name = byId('full-name'), button = byId('copy');
  if (!name) return;
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(name.textContent);
  } catch {
    getSelection().selectAllChildren(name);
    isCopied = document.execCommand('copy');
  }
  button.textContent = isCopied ? 'Copied' : 'Selected';
}

function describeIdentity(scope, fn) {
  const button = (id, text, title, onclick) =>
      element('button', {type: 'button', id, title, onclick}, text);
  const line = firstLineOf(fn),
        place = files[fileOf(fn)] && files[fileOf(fn)] + (line ? `:${line}` : '');
  return element(
      'div', {id: 'selected'}, element('div.name', {id: 'full-name', tabIndex: 0}, names[fn]),
      element('div.heading', {}, ...tags(modules[moduleOf(fn)], place, scope.inlining(fn))),
      labelledLine('All paths', describePair(scope, scope.functionPair(fn))),
      element(
          'div.actions', {}, button('copy', 'Copy name', 'Key: c', copyName),
          button('draw-callers', 'Graph of callers', 'Key: 3', () => showView('callers')),
          button(
              'previous-path', '‹ Path', 'The next costlier call path. Key: [',
              () => stepThroughPaths(-1)),
          button(
              'next-path', 'Path ›', 'The next cheaper call path. Key: ]',
              () => stepThroughPaths(1))));
}

function plainCell(text) {
  return element('td.muted', {}, text);
}

// In pixels, as in page.css: the table's width below which minor columns go, and the widths of
// columns.
const NARROW_TABLE = 490, COLUMN_WIDTH = 88, SHORT_COLUMN_WIDTH = 66, PANE_PADDING = 8,
      CELL_PADDING = 18;

function roomForNames(columns) {
  let room = byId('details').clientWidth - PANE_PADDING;
  for (const column of room > NARROW_TABLE ? columns : columns.filter(({isMinor}) => !isMinor))
    room -= column.isShort ? SHORT_COLUMN_WIDTH : COLUMN_WIDTH;
  return columnsIn(room - CELL_PADDING);
}

// Shares are of the function's total. A row for NO_FUNCTION is the cost without a caller or callee.
function neighborTable(scope, fn, wantsCallers) {
  const rows = listNeighbors(scope, fn, wantsCallers), own = scope.functionPair(fn);
  const noun = wantsCallers ? 'caller' : 'callee';
  const count = rows.filter(row => row.fn !== NO_FUNCTION).length;
  const selfOf = cost => cost && {total: cost.self, estimated: {total: cost.estimated?.self}};
  if (!wantsCallers && (own.now?.self || own.old?.self))
    rows.push({fn: NO_FUNCTION, now: selfOf(own.now), old: selfOf(own.old)});
  const hasCalls = rows.some(row => (row.now ?? row.old).calls !== undefined);
  const first = tableMetric() === 'self' || !hasCalls ? 'total' : tableMetric();
  const costs = costColumns(
      scope, hasCalls && first !== 'calls' ? [first, 'calls'] : [first], own.now?.total);
  const room = roomForNames(costs);
  const nameColumn = {
    heading: count   ? formatCountOf(count, noun) :
        wantsCallers ? 'Callers' :
                       'Callees',
    isText: true,
    value: row => row.fn,
    cell: row => row.fn === NO_FUNCTION ?
        plainCell(wantsCallers ? '(no caller)' : '(self)') :
        functionCell(row.fn, room, row.isRecursive ? 'recursive' : ''),
  };
  const choose = row => row.fn !== NO_FUNCTION && (() => {
                          byId('details').focus({preventScroll: true});
                          selectFunction(row.fn);
                        });
  return makeTable(`${noun}s`, [nameColumn, ...costs], rows, choose);
}

function moduleTable(scope) {
  const sums = scope.pair(selfByModule);
  const costIn = (key, id) => sums[key]?.[id] ?
      scope[key].cost(sums[key][id], undefined, undefined, {self: scope[key].estimates.self}) :
      undefined;
  const rows =
      [...modules.keys()].map(id => ({id, now: costIn('now', id), old: costIn('old', id)}));
  const hasSwatches = currentColorScheme() === 'module';
  const nameColumn = {
    heading: 'Module',
    isText: true,
    value: row => row.id,
    cell: ({id}) => element(
        'td', {title: modules[id]}, hasSwatches && swatch(id),
        element('span.name', {}, modules[id] || '(none)')),
  };
  const columns = [nameColumn, ...costColumns(scope, ['self'], scope.now.total)];
  return makeTable('modules', columns, rows.filter(row => row.now || row.old));
}

function describeProfile(scope) {
  const order = comparison ? 'The table starts with what grew most. ' : '';
  const hint =
      `${order}Choose a function in the graph or the table for its callers, callees and lines.`;
  return [element('p.muted', {}, hint), modules.length > 1 && moduleTable(scope)];
}

const fillDetails = memoizeLast((scope, fn) => {
  fill(byId('details'), fn === NO_FUNCTION ? describeProfile(scope) : [
    describeIdentity(scope, fn), neighborTable(scope, fn, true), neighborTable(scope, fn, false),
    ...describeLines(scope, fn), ...describeDurations(scope, fn)
  ]);
});

const scrollDetailsToTop = memoizeLast(() => byId('details').scrollTo(0, 0));

export function showDetails() {
  const fn = selectedFunction(), width = byId('details').clientWidth;
  if (!width) return;
  scrollDetailsToTop(fn);
  fillDetails(currentScope(), fn, width, tableMetric(), currentColorScheme(), isDark());
}
