
// The table of functions, and the callers and callees of the chosen one.

// A figure that the input does not tell sorts below all others.
function costColumn(heading, side, key) {
  const value = row => metricOf(key, row[side]) ?? -1, format = formatterOf(key);
  const cell = row => {
    if (!row[side] || value(row) < 0) return element('td', {}, '–');
    const text = estimateMark(key, row[side]) + format(value(row));
    return element('td', {title: formatCount(value(row))}, text);
  };
  return {heading, value, cell};
}

function shareColumn(key) {
  const value = row => row.now[key] ?? -1;
  const cell = row => {
    if (value(row) < 0) return element('td', {}, '–');
    const share = formatShare(value(row), profile.now.total);
    const made = element('td', {className: 'share'}, estimateMark(key, row.now) + share);
    made.style.setProperty('--part', share);
    return made;
  };
  return {heading: '%', value, cell};
}

// Sorts by the size of the change, whichever way it went.
function changeColumn(key) {
  const old = row => metricOf(key, row.old), now = row => metricOf(key, row.now);
  const cell = row => {
    const change = now(row) - old(row);
    if (Number.isNaN(change)) return element('td', {}, '–');
    const note = profile.fate(row) || (change && old(row) && formatGrowth(old(row), now(row)));
    return element(
        'td',
        {className: change > 0 ? 'grew' :
             change < 0        ? 'shrank' :
                                 ''},
        estimateMark(key, row.old, row.now) + formatChange(change, formatterOf(key)) +
            (note ? ` (${note})` : ''));
  };
  return {heading: 'Change', value: row => Math.abs(now(row) - old(row)) || 0, cell};
}

function costColumns(keys, hasCalls) {
  const columns = keys.flatMap(key => {
    const isDefault = key === keys[0];
    if (profile.old)
      return [
        costColumn(`Old ${key}`, 'old', key), costColumn(`New ${key}`, 'now', key),
        {...changeColumn(key), isDefault}
      ];
    return [
      {...costColumn(key === 'self' ? 'Self' : 'Total', 'now', key), isDefault}, shareColumn(key)
    ];
  });
  if (hasCalls && !profile.old) columns.push(costColumn('Calls', 'now', 'calls'));
  return columns;
}

class FunctionTables {
  constructor() {
    this.rows = profile.rows(side => side.functions);
    const keys = [profile.tableMetric, profile.tableMetric === 'total' ? 'self' : 'total'];
    this.table = new Table(
        byId('functions'), 'Function', costColumns(keys, profile.hasCalls),
        name => this.choose(name));
    this.table.show(this.rows);
  }

  filter(search) {
    this.table.show(this.rows.filter(row => !search.isActive || search.names[row.name]));
  }

  choose(name) {
    this.table.mark(name);
    const costs = {now: profile.now.functions.get(name), old: profile.old?.functions.get(name)};
    byId('selected').replaceChildren(...describe(profile.names[name], costs));
    this.showNeighbors('callers', name);
    this.showNeighbors('callees', name);
  }

  showNeighbors(id, name) {
    const wantsCallers = id === 'callers', hadFocus = byId(id).contains(document.activeElement);
    const rows = profile.rows(side => side.neighbors(name, wantsCallers));
    const heading =
        rows.length ? formatCountOf(rows.length, wantsCallers ? 'caller' : 'callee') : `No ${id}`;
    const key =
        profile.tableMetric === 'self' ? 'total' : profile.tableMetric;  // arcs have no self
    // A sample profile counts the calls of an arc, although it has none for a function.
    const hasCalls = rows.some(row => (row.now ?? row.old).calls !== undefined);
    const keys = profile.old && hasCalls && !profile.hasCalls ? [key, 'calls'] : [key];
    const table =
        new Table(byId(id), heading, costColumns(keys, hasCalls), next => this.choose(next));
    table.show(rows);
    if (hadFocus) table.focus();
  }
}
