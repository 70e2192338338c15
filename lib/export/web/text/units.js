// Figures as text.

const countFormat = new Intl.NumberFormat('en-US');

export function formatCount(count) {
  return countFormat.format(count);
}

export function formatCountOf(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function formatInUnits(amount, units, smallest) {
  for (const [size, unit] of units)
    if (Math.abs(amount) >= size * 0.999995) return `${(amount / size).toFixed(2)} ${unit}`;
  return `${Math.round(amount)} ${smallest}`;
}

export function formatDuration(nanoseconds) {
  return formatInUnits(nanoseconds, [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']], 'ns');
}

function formatSize(bytes) {
  return formatInUnits(bytes, [[2 ** 30, 'GiB'], [2 ** 20, 'MiB'], [2 ** 10, 'KiB']], 'B');
}

// Exact, and in a form that --from and --to take.
export function formatTimePoint(nanoseconds) {
  return `${Math.floor(nanoseconds / 1e9)}.${String(nanoseconds % 1e9).padStart(9, '0')}s`;
}

export const UNIT_FORMATS = {
  count: formatCount,
  ns: formatDuration,
  bytes: formatSize
};

export function formatShare(part, whole) {
  const percent = whole ? 100 * part / whole : 0;
  if (percent > 0 && percent < 0.005) return '<0.01%';
  return `${percent.toFixed(percent > 0 && percent < 0.095 ? 2 : 1)}%`;
}

function signOf(change) {
  return change > 0 ? '+' : change < 0 ? '−' : '';
}

export function formatChange(change, format) {
  return signOf(change) + format(Math.abs(change));
}

export function formatGrowth(old, now) {
  return signOf(now - old) + formatShare(Math.abs(now - old), old);
}

export function formatComparison(old, now, format) {
  return `${format(old)} → ${format(now)}${old ? ` (${formatGrowth(old, now)})` : ''}`;
}
