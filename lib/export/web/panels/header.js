// What was measured and how much, above everything else.
import {comparison} from '../data/profile.js';
import {memoizeLast} from '../state/memoize.js';
import {byId, element, fill} from '../text/dom.js';
import {formatterOf} from '../text/figures.js';
import {formatComparison, formatCountOf, formatShare} from '../text/units.js';

function describeRuns(scope) {
  const counts = scope.sides.map(side => side.data.runCount);
  if (counts.every(count => count === 1)) return '';
  return `${comparison ? 'averaged' : 'added'} over ${counts.join(' and ')} runs`;
}

function describeThreads({threads, now}) {
  // A filter may have left some threads without a stack.
  const {runCount} = now.data, threadCount = Math.min(now.data.threadCount, now.roots.length);
  if (now.hasAllThreads)
    return threadCount > 1 && runCount === 1 && `added over ${threadCount} threads`;
  const share = formatShare(now.recordedTotal, now.totalOfAllThreads);
  return `only ${threads.label}${comparison ? '' : `, ${share} of all`}`;
}

// The totals are those that were recorded, also where the old figures are scaled.
export const showHeader = memoizeLast((scope, wantedThread) => {
  const {now, old, event, functions} = scope, format = formatterOf(scope, 'total');
  const totalOf = (side, key) => Math.round(side[key] * side.runShare);
  const [oldTotal, newTotal] = [old ?? now, now].map(side => totalOf(side, 'recordedTotal'));
  const recorders = [...new Set(scope.sides.map(side => side.data.recorder))].filter(Boolean);
  const facts = [
    describeRuns(scope),
    describeThreads(scope),
    functions.length ? formatCountOf(functions.length, 'function') : 'the profile is empty',
    recorders.length && `read as ${recorders.join(' and ')}`,
  ];
  const total = old ? formatComparison(oldTotal, newTotal, format) : format(newTotal);
  fill(byId('summary'), [
    `Total ${event.measure}: `, element('strong', {}, total),
    ...facts.filter(Boolean).map(fact => ` · ${fact}`)
  ]);
  byId('absence').textContent = wantedThread === scope.threads.key ?
      '' :
      `This report has no thread "${wantedThread}", so it shows all threads.`;
  if (!comparison?.isNormalized) return;
  const [from, to] = [old, now].map(side => format(totalOf(side, 'totalOfAllThreads')));
  byId('scaling').textContent =
      `In the graphs and the tables of functions, the old figures are scaled from a total of ${
          from} to ` +
      `the new total of ${to}, so they show changes of share.`;
});
