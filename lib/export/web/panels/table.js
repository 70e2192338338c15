// The parts of tables, and a table that shows its first rows and more on request.
import {element, fill} from '../text/dom.js';
import {formatCount} from '../text/units.js';

const FIRST_ROWS = 12, MORE_ROWS = 500;

function styleCell(cell, column) {
  cell.classList.toggle('minor', Boolean(column.isMinor));
  cell.classList.toggle('short', Boolean(column.isShort));
  cell.classList.toggle('text', Boolean(column.isText));
  return cell;
}

export function rowOf(columns, row) {
  return element('tr', {}, ...columns.map(column => styleCell(column.cell(row), column)));
}

// A sort has a `column`, and `isReversed`. Text starts with A, and figures with the greatest.
export function headingRow(columns, sort, changeSort) {
  return element('tr', {}, ...columns.map(column => {
    const isSorted = column === sort.column;
    const onclick = () => changeSort({column, isReversed: isSorted && !sort.isReversed});
    const cell = element('th', {}, element('button', {type: 'button', onclick}, column.heading));
    if (isSorted)
      cell.ariaSort = Boolean(column.isText) === sort.isReversed ? 'descending' : 'ascending';
    return styleCell(cell, column);
  }));
}

function sortRows(rows, {column, isReversed}) {
  if (!column) return rows;
  const sign = Boolean(column.isText) === isReversed ? -1 : 1;
  const keyed = rows.map(row => [column.value(row), row]);
  return keyed.sort(([a], [b]) => sign * ((a > b) - (a < b))).map(([, row]) => row);
}

// `choose` is optional, and gives for a row what a click on it does, if anything.
export function makeTable(id, columns, rows, choose) {
  const head = element('thead'), body = element('tbody');
  const more = element('button.more', {type: 'button'});
  let sort = {column: columns.find(column => column.isDefault), isReversed: false};
  let limit = FIRST_ROWS;
  const show = () => {
    fill(head, [headingRow(columns, sort, chosen => show(sort = chosen))]);
    fill(body, sortRows(rows, sort).slice(0, limit).map(row => {
      const made = rowOf(columns, row), action = choose?.(row);
      const onkeydown = event => event.key === 'Enter' && action();
      return Object.assign(made, action && {onclick: action, onkeydown, tabIndex: 0});
    }));
    more.hidden = rows.length <= limit;
    more.textContent = `Show more (${formatCount(rows.length - limit)} left)`;
  };
  more.addEventListener('click', () => show(limit += MORE_ROWS));
  show();
  return element('div.table', {id}, element('table', {}, head, body), more);
}
