// The costs of frames and functions, in words.
import {comparison, moduleOf, modules, names, NO_FUNCTION} from '../data/profile.js';
import {metricOf, NO_COST} from '../data/scope.js';

import {element} from './dom.js';
import {shortName} from './short_names.js';
import {formatComparison, formatCount, formatCountOf, formatShare, UNIT_FORMATS} from './units.js';

export function formatterOf(scope, metric) {
  return metric === 'calls' ? formatCount : UNIT_FORMATS[scope.event.unit];
}

// What goes before a figure that is taken from these costs.
export function estimateMark(metric, ...costs) {
  return costs.some(cost => cost?.estimated?.[metric]) ? '~' : '';
}

// 'new', 'gone' or nothing.
export function fateOf({now, old}) {
  return !comparison || Boolean(now) === Boolean(old) ? '' : now ? 'new' : 'gone';
}

function describeMetric(scope, {now = NO_COST, old = NO_COST}, metric) {
  const format = formatterOf(scope, metric), value = metricOf(metric, now);
  const mark = estimateMark(metric, old, now);
  if (comparison) return mark + formatComparison(metricOf(metric, old), value, format);
  const hasShare = metric === 'self' || metric === 'total';
  return mark + format(value) + (hasShare ? ` (${formatShare(value, scope.now.total)})` : '');
}

export function describePair(scope, pair) {
  const hasCalls = pair.now?.calls || pair.old?.calls;
  const metrics = ['total', 'self', ...hasCalls ? ['calls'] : []];
  if (hasCalls && comparison) metrics.push('mean');
  const parts = metrics.map(metric => `${metric} ${describeMetric(scope, pair, metric)}`);
  return [fateOf(pair), ...parts].filter(Boolean).join(' · ');
}

function describePath(frame) {
  const {scope, isUpward} = frame.tree, pair = frame.pair;
  if (!isUpward && frame.fn !== NO_FUNCTION) return describePair(scope, pair);
  const amount = [fateOf(pair), describeMetric(scope, pair, 'total')].filter(Boolean).join(' · ');
  let first = frame;
  while (first.parent && first.parent.fn !== NO_FUNCTION) first = first.parent;
  if (!isUpward || first.fn === NO_FUNCTION) return amount;
  const name = shortName(first.fn, 30);
  return `${amount} in ${name} ${first.parent ? 'itself' : 'and its callees'}`;
}

export function frameName(frame, columns) {
  if (frame.isGroup) return formatCountOf(frame.end - frame.first, 'narrow frame');
  return frame.fn === NO_FUNCTION ? 'all' : shortName(frame.fn, columns);
}

export function labelledLine(label, text) {
  return element('div.figures', {}, element('span.label', {}, label), element('span', {}, text));
}

export function tags(...texts) {
  return texts.filter(Boolean).map(text => element('span.tag', {}, text));
}

// The frame's name, what it costs on this path, and what its function costs on all paths.
export function describeFrame(frame, columns) {
  const {fn, tree: {scope}} = frame, isFunction = fn !== NO_FUNCTION;
  const name = element('span.name', {title: names[fn] ?? ''}, frameName(frame, columns));
  const whole = comparison?.isNormalized ? 'Scaled' : 'Total';
  return [
    element(
        'div.heading', {}, name,
        ...tags(frame.figures.inlining, isFunction && modules[moduleOf(fn)])),
    labelledLine(
        isFunction        ? 'This path' :
            frame.isGroup ? 'Together' :
                            whole,
        describePath(frame)),
    isFunction && labelledLine('All paths', describePair(scope, scope.functionPair(fn))),
  ];
}
