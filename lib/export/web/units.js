
// Costs as text.

const countFormat = new Intl.NumberFormat('en-US');

function formatCount(count) {
  return countFormat.format(count);
}

function formatCountOf(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function formatDuration(nanoseconds) {
  for (const [size, unit] of [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']])
    if (nanoseconds >= size * 0.999995) return `${(nanoseconds / size).toFixed(2)} ${unit}`;
  return `${nanoseconds} ns`;
}

function formatSize(bytes) {
  for (const [size, unit] of [[2 ** 30, 'GiB'], [2 ** 20, 'MiB'], [2 ** 10, 'KiB']])
    if (bytes >= size * 0.999995) return `${(bytes / size).toFixed(2)} ${unit}`;
  return `${bytes} B`;
}

function formatCost(cost) {
  if (profile.unit === 'ns') return formatDuration(cost);
  return profile.unit === 'bytes' ? formatSize(cost) : formatCount(cost);
}

// What goes before a figure that is taken from these costs.
function estimateMark(metric, ...costs) {
  return costs.some(cost => cost?.estimated?.[metric]) ? '~' : '';
}

function formatterOf(metric) {
  return metric === 'calls' ? formatCount : formatCost;
}

function formatShare(part, whole) {
  return `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
}

function signOf(change) {
  return change > 0 ? '+' : change < 0 ? '−' : '';
}

function formatChange(change, format) {
  return signOf(change) + format(Math.abs(change));
}

function formatGrowth(old, now) {
  return signOf(now - old) + formatShare(Math.abs(now - old), old);
}

function formatComparison(old, now) {
  return `${formatCost(old)} → ${formatCost(now)}${old ? ` (${formatGrowth(old, now)})` : ''}`;
}

// The name and the costs of a frame or a function, as elements.
function describe(name, costs) {
  const now = costs.now ?? NO_COST, old = costs.old ?? NO_COST;
  const figures = key => profile.old ?
      formatComparison(metricOf(key, old), metricOf(key, now)) :
      `${formatCost(now[key])} (${formatShare(now[key], profile.now.total)})`;
  const amount = key => estimateMark(key, old, now) + figures(key);
  const parts = [profile.fate(costs), `total ${amount('total')}`, `self ${amount('self')}`];
  if (profile.colorMetric === 'mean') parts.push(`mean ${amount('mean')}`);
  if (profile.hasCalls && (now.calls || old.calls))
    parts.push(
        estimateMark('calls', old, now) + (profile.old ? `${formatCount(old.calls)} → ` : '') +
        formatCountOf(now.calls, 'call'));
  return [
    element('div', {className: 'name'}, name),
    element('div', {className: 'muted'}, parts.filter(Boolean).join(' · ')),
  ];
}
