// The colors of frames.
import {comparison, moduleOf, modules, names, NO_FUNCTION} from '../data/profile.js';
import {metricOf} from '../data/scope.js';
import {colorMetric} from '../state/metric.js';
import {defaultScope, state} from '../state/state.js';
import {isDark} from '../state/theme.js';

const PALETTES = {
  light: {
    text: '#1c2128',
    outline: '#0b1220',
    neutral: [220, 223, 228],
    match: 'rgb(214,150,250)',
    grown: [240, 100, 85],
    shrunk: [90, 155, 240],
    saturation: 78,
    lightness: 72,
  },
  dark: {
    text: '#f5f7fa',
    outline: '#ffffff',
    neutral: [62, 68, 78],
    match: 'rgb(140,70,200)',
    grown: [190, 55, 45],
    shrunk: [40, 105, 200],
    saturation: 48,
    lightness: 32,
  },
};
// For modules, the costliest first. Violet is left to the matches of a search.
const MODULE_HUES = [30, 205, 130, 350, 55, 175, 230, 85, 10, 320];

export const COLOR_SCHEMES = {
  ...comparison && {change: 'Color by change'},
  ...modules.length > 2 && {module: 'Color by module'},
  name: 'Color by name',
};

export function currentPalette() {
  return isDark() ? PALETTES.dark : PALETTES.light;
}

export function currentColorScheme() {
  return Object.hasOwn(COLOR_SCHEMES, state.color) ? state.color : Object.keys(COLOR_SCHEMES)[0];
}

export function selfByModule(side) {
  const sums = new Float64Array(modules.length);
  for (let fn = 0; fn < NO_FUNCTION; fn++) sums[moduleOf(fn)] += side.sums.self[fn];
  return sums;
}

// A module keeps its color when the thread or the event changes.
let moduleHues = null;

function hueOfModule(module) {
  if (!moduleHues) {
    const sums = selfByModule(defaultScope().now);
    moduleHues = [];
    [...modules.keys()].slice(1).sort((a, b) => sums[b] - sums[a]).forEach((id, rank) => {
      moduleHues[id] = MODULE_HUES[rank] ?? (rank * 137 + 320) % 300 - 40;
    });
  }
  return moduleHues[module];
}

// Module 0 is that of functions without one.
export function moduleColor(module, shade = 4) {
  const {saturation, lightness} = currentPalette();
  return `hsl(${hueOfModule(module) ?? 0} ${module ? saturation : 0}% ${lightness + shade}%)`;
}

const nameHashes = new Int32Array(names.length);

function hashOfName(fn) {
  if (!nameHashes[fn]) {
    let hash = 0;
    for (let i = 0; i < names[fn].length; i++) hash = (hash * 31 + names[fn].charCodeAt(i)) % 65521;
    nameHashes[fn] = hash + 1;
  }
  return nameHashes[fn];
}

// The square root lets a change of a few percent show.
function changeColor(palette, frame) {
  const metric = colorMetric(frame.tree.isUpward), pair = frame.pair;
  const old = metricOf(metric, pair.old) ?? 0, now = metricOf(metric, pair.now) ?? 0;
  const strength = old === now ? 0 : Math.sqrt(1 - Math.min(old, now) / Math.max(old, now));
  const full = now > old ? palette.grown : palette.shrunk;
  return `rgb(${palette.neutral.map((same, i) => Math.round(same + strength * (full[i] - same)))})`;
}

export function frameColor(palette, scheme, frame) {
  if (scheme === 'change') return changeColor(palette, frame);
  if (frame.fn === NO_FUNCTION) return `rgb(${palette.neutral})`;
  const hash = hashOfName(frame.fn);
  if (scheme === 'module') return moduleColor(moduleOf(frame.fn), hash % 9);
  return `hsl(${12 + hash * 7 % 36} ${palette.saturation + 10}% ${
      palette.lightness - 2 + hash % 7}%)`;
}
