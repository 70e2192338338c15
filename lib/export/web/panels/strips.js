// A strip for each GPU, whose height is the part of the time in which it ran kernels. All strips
// share one axis, which is the clock of --from and --to.
import {labelBySide} from '../data/profile.js';
import {memoizeLast} from '../state/memoize.js';
import {byId, element, fill, hideTooltip, showTooltip} from '../text/dom.js';
import {formatDuration, formatShare, formatTimePoint} from '../text/units.js';

const TICK_SPACING = 70;   // pixels, at least
const LOWEST_STEP = 0.06;  // of the height, so that no kernel goes unseen
const devices = labelBySide('devices');
const axisStart = devices.reduce((least, device) => Math.min(least, device.from), Infinity);
const axisLength = devices.reduce((most, device) => Math.max(most, device.to - axisStart), 1);

const percentOfAxis = length => `${100 * length / axisLength}%`;

function binOf(device, index) {
  const from = device.from + index * device.binWidth;
  return {from, to: Math.min(from + device.binWidth, device.to), busy: device.busy[index]};
}

function makeStrip(device) {
  // Parsing is what gives an element the SVG namespace.
  const strip = element('div.strip', {innerHTML: '<svg preserveAspectRatio="none"><path/></svg>'});
  const picture = strip.firstChild, length = device.to - device.from;
  const steps = device.busy.map((_, index) => {
    const {from, to, busy} = binOf(device, index);
    return `V${busy ? 1 - Math.max(busy / (to - from), LOWEST_STEP) : 1}h1`;
  });
  picture.setAttribute('viewBox', `0 0 ${length / device.binWidth} 1`);
  picture.firstChild.setAttribute('d', `M0 1${steps.join('')}V1Z`);
  Object.assign(
      picture.style, {left: percentOfAxis(device.from - axisStart), width: percentOfAxis(length)});
  picture.addEventListener('pointerleave', hideTooltip);
  picture.addEventListener('pointermove', event => {
    const bounds = picture.getBoundingClientRect();
    const index =
        Math.floor((event.clientX - bounds.left) / bounds.width * length / device.binWidth);
    if (!(index in device.busy)) return;
    const {from, to, busy} = binOf(device, index);
    showTooltip(event, [
      element('div', {}, `${formatShare(busy, to - from)} busy at ${formatDuration(from)}`),
      element('div.name.muted', {}, `--from=${formatTimePoint(from)} --to=${formatTimePoint(to)}`),
    ]);
  });
  return strip;
}

function describeDevice(device) {
  const busy = device.busy.reduce((sum, part) => sum + part, 0), length = device.to - device.from;
  const figures =
      `${formatShare(busy, length)} busy: ${formatDuration(busy)} of ${formatDuration(length)}`;
  const label = element(
      'div.about', {title: 'Of all threads and names, and never scaled'},
      element('span.name', {}, (device.origin && `${device.origin}: `) + device.name),
      element('span.muted', {}, figures));
  return element('div.device', {}, label, makeStrip(device));
}

// Ticks stand at round times.
const showTicks = memoizeLast(width => {
  const least = Math.max(1, axisLength * TICK_SPACING / width),
        power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= least),
        end = axisStart + axisLength;
  const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs'], [1, 'ns']].find(([ns]) => end >= ns);
  const ticks = [];
  for (let time = Math.ceil(axisStart / step) * step; time <= end && ticks.length < 100;
       time += step) {
    const hasRoom = (end - time) / axisLength * width > TICK_SPACING * 0.7;
    ticks.push(element('span', {}, hasRoom ? `${time / size} ${unit}` : ''));
    ticks.at(-1).style.left = percentOfAxis(time - axisStart);
  }
  fill(byId('axis'), ticks);
});

export function showStrips() {
  if (!devices.length) return;
  showTicks(byId('axis').clientWidth || 1);
  const isCut = byId('devices').scrollHeight > byId('devices').clientHeight;
  byId('more-devices').textContent = isCut ? `Scroll for all ${devices.length} strips` : '';
}

byId('utilization').hidden = !devices.length;
fill(byId('devices'), devices.map(describeDevice));
