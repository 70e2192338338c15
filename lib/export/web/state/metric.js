// What a comparison goes by.
import {comparison, nodeCalls} from '../data/profile.js';

import {state} from './state.js';

export const METRICS = ['self', 'total', ...nodeCalls ? ['calls', 'mean'] : []];

// The one that the reader has chosen, if any.
export function chosenMetric() {
  return METRICS.find(metric => metric === state.metric);
}

export function tableMetric() {
  return comparison ? chosenMetric() ?? comparison.tableMetric : 'self';
}

// Toward the callers, frames have only a total.
export function colorMetric(isUpward) {
  return isUpward ? 'total' : chosenMetric() ?? comparison.colorMetric;
}
