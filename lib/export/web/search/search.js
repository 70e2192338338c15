// The functions that match the search, in either letter case.
import {names} from '../data/profile.js';
import {memoizeLast} from '../state/memoize.js';
import {selectedFunction, selectFunction} from '../state/selection.js';
import {currentScope, redraw, state} from '../state/state.js';

import {Matcher} from './matcher.js';

const nameMatcher = new Matcher(names);
export const lowerCaseNames = memoizeLast(() => names.map(name => name.toLowerCase()));

function findText(text) {
  const candidates = lowerCaseNames();
  const wanted = text.toLowerCase(), isMatch = new Uint8Array(names.length + 1);
  for (let fn = 0; fn < names.length; fn++) isMatch[fn] = candidates[fn].includes(wanted);
  return isMatch;
}

// A search has `isMatch`, by function, or else a `problem`, or else it is still running.
const startSearch = memoizeLast((text, isExpression) => {
  nameMatcher.cancel();
  if (!text) return null;
  if (!isExpression) return {isMatch: findText(text)};
  let expression;
  try {
    expression = new RegExp(text, 'i');
  } catch {
    return {problem: 'Not a valid expression'};
  }
  const search = {};
  nameMatcher.match(expression, (isMatch, problem) => {
    Object.assign(search, {isMatch, problem});
    redraw();
  });
  return search;
});

export function currentSearch() {
  return startSearch(state.search, Boolean(state.regex));
}

const findMatches = memoizeLast((scope, isMatch) => {
  if (!isMatch) return null;
  const byCost = scope.functionsByWeight.filter(fn => isMatch[fn]);
  return {isMatch, byCost, cost: scope.costOfStacks(scope.now, isMatch)};
});

// Null without a search that has an answer.
export function currentMatches() {
  return findMatches(currentScope(), currentSearch()?.isMatch);
}

export function stepThroughMatches(step) {
  const byCost = currentMatches()?.byCost;
  if (!byCost?.length) return;
  const at = byCost.indexOf(selectedFunction());
  const next = at < 0 ? Math.min(step, 0) : at + step;
  selectFunction(byCost[(next + byCost.length) % byCost.length], 'matches');
}
