// The columns of costs that tables share. A column has a `heading`, and for a pair of costs a
// `value` to sort by and a `cell`. One with `isMinor` is the first to go where room is short.
import {comparison} from '../data/profile.js';
import {metricOf} from '../data/scope.js';
import {element} from '../text/dom.js';
import {estimateMark, fateOf, formatterOf} from '../text/figures.js';
import {formatChange, formatCount, formatGrowth, formatShare} from '../text/units.js';

const UNKNOWN = '–';

// A figure that the input does not tell sorts below all others.
export function costColumn(scope, heading, side, metric) {
  const value = pair => pair[side] ? metricOf(metric, pair[side]) ?? -1 : -1;
  const cell = pair => {
    if (value(pair) < 0) return element('td', {}, UNKNOWN);
    const text = estimateMark(metric, pair[side]) + formatterOf(scope, metric)(value(pair));
    return element('td', {title: formatCount(value(pair))}, text);
  };
  return {key: `${side}-${metric}`, heading, value, cell};
}

export function shareCell(text, part) {
  const made = element('td.share', {}, text);
  made.style.setProperty('--part', `${100 * part}%`);
  return made;
}

export function shareColumn(metric, whole) {
  const value = pair => pair.now?.[metric] ?? -1;
  const cell = pair => value(pair) < 0 ?
      element('td', {}, UNKNOWN) :
      shareCell(
          estimateMark(metric, pair.now) + formatShare(value(pair), whole), value(pair) / whole);
  return {key: `${metric}-share`, heading: '%', value, cell, isShort: true};
}

function changeCell(change, text) {
  return element(`td.${change > 0 ? 'grew' : change < 0 ? 'shrank' : ''}`, {}, text);
}

// The greatest rise comes first, and reversed the greatest fall.
function changeColumns(scope, metric, heading) {
  const old = pair => metricOf(metric, pair.old), now = pair => metricOf(metric, pair.now);
  const change = pair => now(pair) - old(pair);
  const mark = pair => estimateMark(metric, pair.old, pair.now);
  const amount = pair => Number.isNaN(change(pair)) ?
      UNKNOWN :
      mark(pair) + formatChange(change(pair), formatterOf(scope, metric));
  const growth = pair => fateOf(pair) ||
      (old(pair) && !Number.isNaN(change(pair)) ? formatGrowth(old(pair), now(pair)) : UNKNOWN);
  return [
    {
      key: `${metric}-change`,
      heading,
      value: pair => change(pair) || 0,
      cell: pair => changeCell(change(pair), amount(pair)),
    },
    {
      key: `${metric}-growth`,
      heading: '%',
      value: pair => change(pair) / old(pair) || 0,
      cell: pair => changeCell(change(pair), growth(pair)),
      isShort: true,
    },
  ];
}

const minor = column => ({...column, isMinor: true});

// In a comparison the first metric leads, and of the others only the change is shown. `whole` is
// what shares are of.
export function costColumns(scope, metrics, whole) {
  const headingOf = metric => metric[0].toUpperCase() + metric.slice(1);
  if (!comparison)
    return metrics.flatMap((metric, i) => {
      const amount = {...costColumn(scope, headingOf(metric), 'now', metric), isDefault: !i};
      if (metric === 'calls') return minor(amount);
      return [amount, i ? minor(shareColumn(metric, whole)) : shareColumn(metric, whole)];
    });
  const [first, ...others] = metrics, [change, growth] = changeColumns(scope, first, 'Change');
  return [
    minor(costColumn(scope, `Old ${first}`, 'old', first)),
    minor(costColumn(scope, `New ${first}`, 'now', first)), {...change, isDefault: true}, growth,
    ...others.map(metric => minor(changeColumns(scope, metric, `Δ ${metric}`)[0]))
  ];
}
