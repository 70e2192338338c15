// The reports of a GPU trace: its steps, categories, idle time and ranks.
import {labelBySide} from '../data/profile.js';
import {currentView} from '../state/selection.js';
import {byId, element, fill} from '../text/dom.js';
import {formatTimePoint, UNIT_FORMATS} from '../text/units.js';

import {shareCell} from './columns.js';
import {makeTable} from './table.js';

const CELL_FORMATS = {
  ...UNIT_FORMATS,
  time: formatTimePoint,
  real: value => value.toFixed(2),
  bool: value => value ? 'yes' : '',
};

const IDLE_NOTE =
    'This counts from the first kernel of a device to its last; the strips span the run.';

function reportColumn({heading, type}, index) {
  const isText = type === 'name' || type === 'words';
  const cell = row => {
    const value = row[index];
    if (value === null) return element('td', {}, '–');
    if (type === 'percent') return shareCell(`${value.toFixed(1)}%`, value / 100);
    if (isText) return element(type === 'name' ? 'td.name' : 'td', {title: value}, value);
    return element('td', {}, CELL_FORMATS[type](value));
  };
  return {heading, isText, cell, value: row => row[index] ?? (isText ? '' : -1)};
}

function describeReport({name, title, notes, columns, rows, origin}) {
  return element(
      'section', {}, element('h2', {}, origin ? `${title}, ${origin}` : title),
      ...notes.map(note => element('p', {}, note)), name === 'idle' && element('p', {}, IDLE_NOTE),
      makeTable(origin ? '' : name, columns.map(reportColumn), rows, {firstRows: 25}));
}

// The sides and runs of a report stand together.
function describeReports() {
  const tables = labelBySide('tables');
  const reportNames = new Set(tables.map(table => table.name));
  return [...reportNames]
      .flatMap(name => tables.filter(table => table.name === name))
      .map(describeReport);
}

export function showGpuTables() {
  const isShown = currentView() === 'gpu';
  byId('gpu').hidden = !isShown;
  byId('main').classList.toggle('reports', isShown);
  if (isShown && !byId('gpu').children.length) fill(byId('gpu'), describeReports());
}
