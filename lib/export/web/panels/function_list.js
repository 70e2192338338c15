// The table of functions. Only the rows in sight exist, so it may have any number of them.
import {comparison, nodeCalls} from '../data/profile.js';
import {sortDescending} from '../data/sorting.js';
import {currentMatches} from '../search/search.js';
import {memoizeLast} from '../state/memoize.js';
import {tableMetric} from '../state/metric.js';
import {selectedFunction, selectFunction} from '../state/selection.js';
import {currentScope, go, state} from '../state/state.js';
import {byId, columnsIn, fill, handleKey} from '../text/dom.js';

import {functionCell} from './cells.js';
import {costColumns} from './columns.js';
import {showPane} from './panes.js';
import {headingRow, rowOf} from './table.js';

const LIST_ROW_HEIGHT = 24, SPARE_ROWS = 6;
const TALLEST_EXTENT = 8e6;  // pixels; browsers have a limit
const list = byId('functions'), listTable = list.querySelector('table');
let listedFunctions = new Int32Array(0), listColumns = [], nameColumns = 0;

const makeListColumns = memoizeLast((scope, metric) => {
  const metrics = [metric, metric === 'total' ? 'self' : 'total'];
  if (nodeCalls && !comparison) metrics.push('calls');
  const cell = ({fn}) => functionCell(fn, nameColumns, scope.inlining(fn));
  return [
    {key: 'name', heading: 'Function', isText: true, value: (_, fn) => -fn, cell},
    ...costColumns(scope, metrics, scope.now.total)
  ];
});

const sortFunctions = memoizeLast((scope, columns, key) => {
  const column = columns.find(({key: own}) => own === key.replace(/^-/, '')) ??
      columns.find(({isDefault}) => isDefault);
  const isReversed = key.startsWith('-'), sign = isReversed ? -1 : 1;
  const changeSort = sort => go({sort: (sort.isReversed ? '-' : '') + sort.column.key});
  const focused = [...listTable.tHead.querySelectorAll('button')].indexOf(document.activeElement);
  fill(listTable.tHead, [headingRow(columns, {column, isReversed}, changeSort)]);
  listTable.tHead.querySelectorAll('button')[focused]?.focus();
  return sortDescending(
      scope.functionsByWeight, fn => sign * column.value(scope.functionPair(fn), fn));
});

const keepMatches = memoizeLast((sorted, matches) => {
  list.scrollTop = 0;
  return matches ? sorted.filter(fn => matches.isMatch[fn]) : sorted;
});

// How many pixels of rows pass for each pixel that is scrolled.
function scrollRatio() {
  const full = (listedFunctions.length + 1) * LIST_ROW_HEIGHT, shown = list.clientHeight;
  return full > TALLEST_EXTENT ? (full - shown) / (TALLEST_EXTENT - shown) : 1;
}

function drawRows() {
  if (!list.clientHeight) return;
  const scope = currentScope(), selected = selectedFunction(), top = list.scrollTop * scrollRatio();
  const first = Math.max(0, Math.floor(top / LIST_ROW_HEIGHT) - SPARE_ROWS);
  const end = first + Math.ceil(list.clientHeight / LIST_ROW_HEIGHT) + 2 * SPARE_ROWS;
  nameColumns = columnsIn(listTable.tHead.querySelector('th').clientWidth - 16);
  listTable.style.top = `${list.scrollTop - top + first * LIST_ROW_HEIGHT}px`;
  fill(listTable.tBodies[0], Array.from(listedFunctions.subarray(first, end), fn => {
    const row = rowOf(listColumns, {fn, ...scope.functionPair(fn)});
    row.dataset.function = fn;
    row.ariaSelected = String(fn === selected);
    return row;
  }));
}

const scrollToFunction = memoizeLast((functions, fn) => {
  const at = functions.indexOf(fn), ratio = scrollRatio();
  const top = at * LIST_ROW_HEIGHT, room = list.clientHeight - 2 * LIST_ROW_HEIGHT;
  const distance = top - list.scrollTop * ratio;
  if (at < 0 || (distance >= 0 && distance <= room)) return;
  const isNear = distance >= -LIST_ROW_HEIGHT && distance <= room + LIST_ROW_HEIGHT;
  list.scrollTop = (top - (!isNear ? room / 2 : distance < 0 ? 0 : room)) / ratio;
});

// A new order starts at its top; it is a new selection that the table follows.
const followSelection = memoizeLast(fn => scrollToFunction(listedFunctions, fn));

export function showFunctionList() {
  const scope = currentScope(), matches = currentMatches();
  listColumns = makeListColumns(scope, tableMetric());
  listedFunctions = keepMatches(sortFunctions(scope, listColumns, state.sort), matches);
  const height = Math.min((listedFunctions.length + 1) * LIST_ROW_HEIGHT, TALLEST_EXTENT);
  list.firstElementChild.style.height = `${height}px`;
  byId('no-functions').hidden = listedFunctions.length > 0;
  if (list.clientHeight) followSelection(selectedFunction(), scope, matches, state.frame);
  drawRows();
}

function moveInList(rows) {
  const at = listedFunctions.indexOf(selectedFunction());
  const next =
      Math.max(0, Math.min(at < 0 && rows === 1 ? 0 : at + rows, listedFunctions.length - 1));
  if (listedFunctions.length) selectFunction(listedFunctions[next], 'arrows');
}

list.addEventListener('scroll', drawRows);
list.addEventListener('click', event => {
  const fn = event.target.closest('tr')?.dataset.function;
  if (fn === undefined) return;
  showPane('details');
  selectFunction(Number(fn));
});
list.addEventListener('keydown', event => {
  const page = Math.floor(list.clientHeight / LIST_ROW_HEIGHT) - 2;
  const steps = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: 1e9, Home: -1e9};
  handleKey(event, {[event.key]: event.key in steps && (() => moveInList(steps[event.key]))});
});
