// The hot lines of a function, and its source if the page has that.
import {description} from '../data/blocks.js';
import {listLines} from '../data/neighbors.js';
import {comparison, fileOf, files, firstLineOf} from '../data/profile.js';
import {element, fill} from '../text/dom.js';

import {costColumn, shareColumn} from './columns.js';
import {makeTable, rowOf} from './table.js';

// A line's number is 0 where its text says what is wrong with the file.
function sourceByFile(fn) {
  const found = new Map([[fileOf(fn), new Map()]]);
  for (const [owner, file, line, text] of description.source ?? [])
    if (owner === fn) (found.get(file) ?? found.set(file, new Map()).get(file)).set(line, text);
  return [...found].filter(([, texts]) => texts.size);
}

function hotLineTable(costs, rows, fn, sources) {
  const place = ({file, line}) => {
    const name = files[file].split(/[/\\]/).at(-1);
    return line ? `${name || 'line'}:${line}` : '(no line)';
  };
  const textOf = row => row.line && sources.find(([file]) => file === row.file)?.[1].get(row.line);
  const lineColumn = {
    heading: comparison ? 'Hot lines, new' : 'Hot lines',
    isText: true,
    value: row => (row.file === fileOf(fn) ? -1 : row.file) * 2 ** 32 + row.line,
    cell: row => element(
        'td', {title: files[row.file]}, element('span.name', {}, place(row)),
        textOf(row) ? element('span.name.muted', {}, ` ${textOf(row).trim()}`) : null),
  };
  return makeTable('lines', [lineColumn, ...costs], rows);
}

function listing(costs, rows, [file, texts], whole) {
  const costByLine = new Map(rows.filter(row => row.file === file).map(row => [row.line, row.now]));
  const blankIfFree = column => ({cell: row => row.now ? column.cell(row) : element('td')});
  const columns = [
    ...costs.map(blankIfFree), {cell: row => element('td.muted', {}, String(row.line))},
    {cell: row => element('td.code', {}, texts.get(row.line)), isText: true}
  ];
  const lines = [...texts.keys()].filter(Boolean).sort((a, b) => a - b), body = element('tbody');
  fill(body, lines.map((line, i) => {
    const now = costByLine.get(line), row = rowOf(columns, {line, now});
    row.classList.toggle('after-gap', i > 0 && lines[i - 1] !== line - 1);
    row.style.setProperty('--heat', now ? 0.08 + 0.5 * now.total / whole : 0);
    return row;
  }));
  const headings = [...costs.map(column => column.heading), 'Line', ''];
  const head =
      element('thead', {}, element('tr', {}, ...headings.map(text => element('th', {}, text))));
  return element(
      'div.source', {}, element('h3.name', {}, files[file]),
      texts.has(0) && element('p.notice', {}, `${texts.get(0)}.`),
      lines.length > 0 && element('div.listing', {}, element('table', {}, head, body)));
}

// In a comparison, these are of the new profile, since the lines of two builds need not correspond.
export function describeLines(scope, fn) {
  const rows = listLines(scope, scope.now, fn), sources = sourceByFile(fn);
  const whole = scope.now.functionCost(fn)?.total;
  const self = costColumn(scope, 'Self', 'now', 'self');
  const total = {...costColumn(scope, 'Total', 'now', 'total'), isDefault: true};
  // A trace times whole calls, and knows only where a function starts.
  const hasLines = rows.some(row => row.line && row.line !== firstLineOf(fn));
  return [
    hasLines &&
        hotLineTable(
            [{...self, isMinor: true}, total, shareColumn('total', whole)], rows, fn, sources),
    ...sources.map(source => listing([self, total], rows, source, whole)),
  ];
}
