
// Puts the parts together, with the search box, the theme and the keys that work anywhere.

const systemDark = matchMedia('(prefers-color-scheme: dark)');
document.documentElement.classList.toggle('dark', systemDark.matches);

const functionTables = new FunctionTables();
const graph = new FlameGraph(new Search(''), name => functionTables.choose(name));

function showSummary() {
  const {now, old} = profile;
  const total = old ? formatComparison(old.total, now.total) : formatCost(now.total);
  const count = functionTables.rows.length;
  const threads = now.data.threads > 1 ? `, added over ${now.data.threads} threads` : '';
  byId('summary').textContent = count ?
      `Total ${profile.measure}${threads}: ${total} · ${formatCountOf(count, 'function')}` :
      'The profile is empty.';
  byId('legend').hidden = !old;
  byId('metric').textContent = profile.colorMetric;
  document.body.classList.toggle('comparison', Boolean(old));
}

// Without an argument, it changes to the other theme.
function setDark(isDark) {
  document.documentElement.classList.toggle('dark', isDark);
  graph.draw();
}

function runSearch() {
  graph.search = new Search(byId('search').value);
  byId('matches').textContent = graph.search.summary();
  functionTables.filter(graph.search);
  graph.draw();
}

function goToNextMatch() {
  const frame = graph.search.frameAfter(graph.cursor);
  if (frame !== undefined) {
    graph.view.focus();
    graph.moveTo(frame);
  }
}

function reset() {
  byId('search').value = '';
  runSearch();
  graph.view.focus();
  graph.zoomTo(0);
}

const PAGE_KEYS = {
  '/': () => {
    byId('search').focus();
    byId('search').select();
  },
  n: goToNextMatch,
  g: () => graph.view.focus(),
  f: () => functionTables.table.focus(),
  t: () => setDark(),
  Escape: reset,
};
const SEARCH_KEYS = {
  Enter: goToNextMatch,
  Escape: reset
};

document.addEventListener('keydown', event => {
  const action = (event.target === byId('search') ? SEARCH_KEYS : PAGE_KEYS)[event.key];
  if (action && !hasModifier(event)) {
    event.preventDefault();
    action();
  }
});
byId('search').addEventListener('input', runSearch);
byId('theme').addEventListener('click', () => setDark());
systemDark.addEventListener('change', () => setDark(systemDark.matches));

showSummary();
if (profile.old) showUtilization(profile.old.data, 'old: ');
showUtilization(profile.now.data, profile.old ? 'new: ' : '');
