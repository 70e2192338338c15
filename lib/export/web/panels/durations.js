// How long single calls of a function took, and the slowest of them.
import {comparison, sides} from '../data/profile.js';
import {element, hideTooltip, showTooltip} from '../text/dom.js';
import {formatCountOf, formatDuration, formatTimePoint} from '../text/units.js';

import {makeTable} from './table.js';

const BINS_PER_OCTAVE = 8, FEWEST_BARS = 12, MOST_BARS = 40;
const MARK_NAMES = ['min', 'median', '90%', '99%', 'max'];

// The shortest duration in a bin, as lib/export/html/durations.c numbers them.
function startOfBin(bin) {
  const octave = Math.floor(bin / BINS_PER_OCTAVE);
  return octave ? (BINS_PER_OCTAVE + bin % BINS_PER_OCTAVE) * 2 ** (octave - 1) : bin;
}

// A bar is never too low to see, since the rare slow calls are what one looks for.
function histogram({firstBin, counts}, from, to) {
  const step = Math.ceil((to - from) / MOST_BARS), bars = [];
  for (let bin = from; bin < to; bin += step) {
    const part = counts.slice(Math.max(0, bin - firstBin), Math.max(0, bin + step - firstBin));
    bars.push({bin, count: part.reduce((sum, count) => sum + count, 0)});
  }
  const highest = Math.max(...bars.map(bar => bar.count));
  const columns = bars.map(({bin, count}) => {
    const range = `${formatDuration(startOfBin(bin))} to ${formatDuration(startOfBin(bin + step))}`;
    const text = `${formatCountOf(count, 'call')} of ${range}`, bar = element('div');
    bar.style.height = count ? `max(2px, ${100 * count / highest}%)` : 0;
    const onpointermove = event => showTooltip(event, [text]);
    return element(
        'div', {role: 'img', ariaLabel: text, onpointermove, onpointerleave: hideTooltip}, bar);
  });
  const ticks = [0, 0.5, 1].map(part => startOfBin(from + Math.round(part * bars.length * step)));
  return [
    element('div.ticks.muted.highest', {}, `highest bar: ${formatCountOf(highest, 'call')}`),
    element('div.histogram', {}, ...columns),
    element('div.ticks.muted', {}, ...ticks.map(tick => element('span', {}, formatDuration(tick)))),
  ];
}

function slowestTable(id, calls) {
  const column = (heading, index, format) =>
      ({heading, value: call => call[index], cell: call => element('td', {}, format(call))});
  const period = ([duration, start]) =>
      `--from=${formatTimePoint(start)} --to=${formatTimePoint(start + duration)}`;
  return makeTable(
      id,
      [
        {...column('Slowest calls', 1, period), isText: true},
        {...column('Thread', 2, call => call[2] ?? '–'), isMinor: true},
        {...column('Duration', 0, call => formatDuration(call[0])), isDefault: true},
      ],
      calls);
}

export function describeDurations(scope, fn) {
  const found = sides.map(side => side.durations.find(entry => entry.function === fn));
  const known = found.filter(Boolean);
  const first = Math.min(...known.map(entry => entry.firstBin));
  const end = Math.max(...known.map(entry => entry.firstBin + entry.counts.length));
  const margin = Math.max(0, (FEWEST_BARS - (end - first)) >> 1);
  const from = Math.max(0, first - margin), to = end + margin;
  return found.map((entry, i) => {
    if (!entry) return null;
    const side = comparison ? ['old', 'new'][i] : '';
    const title = [
      `Durations of ${formatCountOf(entry.calls, 'call')}`, side,
      !scope.now.hasAllThreads && 'on all threads'
    ];
    const marks = entry.marks.map((mark, k) => `${MARK_NAMES[k]} ${formatDuration(mark)}`);
    return element(
        'div.durations', {}, element('h3', {}, title.filter(Boolean).join(', ')),
        element('p.marks', {}, marks.join(' · ')),
        ...entry.calls > 1 ? histogram(entry, from, to) : [],
        slowestTable(side === 'old' ? 'old-slowest' : 'slowest', entry.slowest));
  });
}
