// The choices of view, thread, event, metric and colors, and the search box.
import {comparison, events, firstNewNode} from '../data/profile.js';
import {ALL_THREADS, threadChoices} from '../data/threads.js';
import {COLOR_SCHEMES, currentColorScheme} from '../graph/colors.js';
import {currentMatches, currentSearch, stepThroughMatches} from '../search/search.js';
import {memoizeLast} from '../state/memoize.js';
import {chosenMetric, METRICS} from '../state/metric.js';
import {currentView, hasGpuView, selectedFunction, showView} from '../state/selection.js';
import {currentScope, go, state} from '../state/state.js';
import {byId, element, fill, handleKey} from '../text/dom.js';
import {formatCount, formatCountOf, formatShare} from '../text/units.js';

export const viewTabs =
    [...byId('views').children].filter(tab => tab.value !== 'gpu' || hasGpuView);

// `choices` are pairs of a value and a label. The first is the default.
function offer(id, choices) {
  fill(byId(id), choices.map(([value, label]) => element('option', {value}, label)));
  byId(id).hidden = choices.length < 2;
}

const offerThreads = memoizeLast(({totals}, whole) => {
  const costOf = ({roots}) =>
      roots.reduce((sum, root) => sum + (root < firstNewNode ? 0 : totals[root]), 0);
  const choices = threadChoices.map(choice => ({...choice, cost: costOf(choice)}));
  choices.sort((a, b) => b.cost - a.cost);
  offer('thread', [
    ['', ALL_THREADS.label],
    ...choices.map(({key, label, cost}) => [key, `${label} · ${formatShare(cost, whole)}`])
  ]);
});

function describeMatches(scope, search, matches) {
  if (!matches) return !search ? '' : search.problem ?? 'Searching…';
  const {byCost, cost} = matches, at = byCost.indexOf(selectedFunction());
  if (!byCost.length) return 'No match';
  const count = at < 0 ? formatCountOf(byCost.length, 'function') :
                         `${formatCount(at + 1)} of ${formatCount(byCost.length)}`;
  const mark = scope.now.estimates.stacks ? '~' : '';
  return `${count} · ${mark}${formatShare(cost, scope.now.recordedTotal)}${
      comparison ? ' of new' : ''}`;
}

export function showToolbar() {
  const scope = currentScope(), search = currentSearch(), matches = currentMatches();
  for (const tab of viewTabs) tab.ariaSelected = String(tab.value === currentView());
  offerThreads(scope.values, scope.now.totalOfAllThreads);
  byId('thread').value = scope.threads.key;
  byId('event').value = scope.event.name;
  byId('color').value = currentColorScheme();
  byId('compared').value = chosenMetric() ?? '';
  if (byId('search').value !== state.search) byId('search').value = state.search;
  byId('regex').ariaPressed = String(Boolean(state.regex));
  byId('matches').textContent = describeMatches(scope, search, matches);
  byId('matches').classList.toggle('problem', Boolean(search?.problem));
  byId('next').disabled = byId('previous').disabled = !matches?.byCost.length;
}

function offerMetrics() {
  const {tableMetric, colorMetric} = comparison;
  const usual = tableMetric === colorMetric ? tableMetric : `${tableMetric} and ${colorMetric}`;
  const others = METRICS.filter(m => m !== usual);
  offer(
      'compared',
      [['', `Compare ${usual}`], ...others.map(metric => [metric, `Compare ${metric}`])]);
}

for (const tab of viewTabs) {
  tab.hidden = false;
  tab.addEventListener('click', () => showView(tab.value));
}
offer('event', events.map(({name}) => [name, name]));
offer('color', Object.entries(COLOR_SCHEMES));
if (comparison) offerMetrics();
for (const name of ['thread', 'event', 'color'])
  byId(name).addEventListener('change', () => go({[name]: byId(name).value}));
byId('compared').addEventListener('change', () => go({metric: byId('compared').value, sort: ''}));

byId('search').addEventListener('input', () => go({search: byId('search').value}, 'typing'));
byId('search').addEventListener(
    'keydown', event => handleKey(event, {
                 Enter: () => stepThroughMatches(event.shiftKey ? -1 : 1),
                 Escape: () => state.search ? go({search: ''}) : byId('search').blur(),
               }));
byId('regex').addEventListener('click', () => go({regex: state.regex ? '' : '1'}));
byId('next').addEventListener('click', () => stepThroughMatches(1));
byId('previous').addEventListener('click', () => stepThroughMatches(-1));
