
// A sortable table with a row for each function. A column has a `heading`, gives a row's `value`
// to sort by, and fills its `cell`. Rows become elements a batch at a time.

const ROW_BATCH = 100;

class Table {
  constructor(container, nameHeading, columns, onChoose) {
    this.onChoose = onChoose;
    this.rows = [];
    // Names are numbered in their order.
    this.columns = [{heading: nameHeading, value: row => row.name, cell: nameCell}, ...columns];
    this.sortedBy = columns.find(column => column.isDefault);
    this.isAscending = false;
    this.headings = this.columns.map(
        column => element(
            'th', {scope: 'col', onclick: () => this.sortBy(column)},
            element('button', {type: 'button'}, column.heading)));
    this.body = element('tbody', {onkeydown: event => this.press(event)});
    this.more = element('button', {className: 'more', onclick: () => this.showMore()});
    const head = element('thead', {}, element('tr', {}, ...this.headings));
    container.replaceChildren(element('table', {}, head, this.body), this.more);
  }

  sortBy(column) {
    this.isAscending = column === this.sortedBy ? !this.isAscending : column === this.columns[0];
    this.sortedBy = column;
    this.show(this.rows);
  }

  show(rows) {
    const value = this.sortedBy.value, direction = this.isAscending ? 1 : -1;
    this.rows = rows.sort((a, b) => direction * (value(a) - value(b)) || a.name - b.name);
    for (const heading of this.headings) heading.removeAttribute('aria-sort');
    this.headings[this.columns.indexOf(this.sortedBy)].setAttribute(
        'aria-sort', this.isAscending ? 'ascending' : 'descending');
    this.body.replaceChildren();
    this.showMore();
  }

  showMore() {
    const shown = this.body.rows.length;
    for (const row of this.rows.slice(shown, shown + ROW_BATCH))
      this.body.append(element(
          'tr', {onclick: () => this.onChoose(row.name)},
          ...this.columns.map(column => column.cell(row))));
    const left = this.rows.length - this.body.rows.length;
    this.more.hidden = left === 0;
    this.more.textContent = `Show more (${formatCount(left)} left)`;
    this.mark(this.chosen);
    // Tab stops at one row; the arrows reach the rest.
    this.body.querySelector('button')?.setAttribute('tabindex', 0);
  }

  mark(name) {
    this.chosen = name;
    Array.from(this.body.rows)
        .forEach((line, i) => line.classList.toggle('chosen', this.rows[i].name === name));
  }

  focus() {
    (this.body.querySelector('button') ?? this.headings[0].firstChild).focus();
  }

  press(event) {
    const step = {ArrowUp: -1, ArrowDown: 1}[event.key];
    if (!step || hasModifier(event)) return;
    event.preventDefault();
    const index = event.target.closest('tr').sectionRowIndex + step;
    if (index === this.body.rows.length) this.showMore();
    this.body.rows[index]?.querySelector('button').focus();
  }
}

function nameCell(row) {
  const name = profile.names[row.name];
  return element('td', {title: name}, element('button', {className: 'name', tabIndex: -1}, name));
}
