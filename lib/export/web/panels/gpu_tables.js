// The reports of a GPU trace: its steps, categories, idle time and ranks.
import {labelBySide} from '../data/profile.js';
import {currentView} from '../state/selection.js';
import {byId, element, fill} from '../text/dom.js';
import {formatDuration, formatShare, formatTimePoint, UNIT_FORMATS} from '../text/units.js';

import {shareCell} from './columns.js';
import {makeTable} from './table.js';

const CELL_FORMATS = {
  ...UNIT_FORMATS,
  time: formatTimePoint,
  real: value => value.toFixed(2),
  bool: value => value ? 'yes' : '',
};

const REPORT_ORDER = ['steps', 'ranks', 'categories', 'idle'];
const SCOPE_NOTE =
    'These reports and the strips are of all threads and kernels, whatever the menu ' +
    'of threads, --thread, --focus, --ignore and --hide, and are never scaled.';

// The report counts from a device's first kernel to its last, and the strips span the run.
function describeOuterIdleTime({columns, rows, origin}) {
  const index = columns.findIndex(column => column.key === 'total_ns');
  let length = 0, idle = 0;
  for (const device of labelBySide('devices').filter(other => other.origin === origin)) {
    length += device.to - device.from;
    idle += device.busy.reduce((rest, busy) => rest - busy, device.to - device.from);
  }
  const outer = rows.reduce((rest, row) => rest - row[index], idle);
  return outer > 0 &&
      `That is between the first kernel and the last. Outside that span, ${
          formatDuration(outer)} ` +
      `more were idle, which makes ${formatShare(idle, length)} of the run, as in the strips.`;
}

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

function describeReport(report) {
  const {name, title, columns, rows, origin} = report;
  const notes = [...report.notes, name === 'idle' && describeOuterIdleTime(report)].filter(Boolean);
  return element(
      'section', {}, element('h2', {}, origin ? `${title}, ${origin}` : title),
      ...notes.map(note => element('p', {}, note)),
      makeTable(origin ? '' : name, columns.map(reportColumn), rows));
}

// The sides and runs of a report stand side by side.
function describeReports() {
  const tables = labelBySide('tables');
  const reportNames = new Set([...REPORT_ORDER, ...tables.map(table => table.name)]);
  const groups = [...reportNames].map(name => tables.filter(table => table.name === name));
  const parts = groups.map(group => element('div.report', {}, ...group.map(describeReport)));
  return [element('p', {id: 'gpu-scope'}, SCOPE_NOTE), ...parts];
}

export function showGpuTables() {
  const isShown = currentView() === 'gpu';
  byId('gpu').hidden = !isShown;
  byId('main').classList.toggle('reports', isShown);
  if (isShown && !byId('gpu').children.length) fill(byId('gpu'), describeReports());
}
