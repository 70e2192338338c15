// The reader's place, which the address holds too. Every field is text, and is empty by default.
import {events} from '../data/profile.js';
import {Scope} from '../data/scope.js';
import {ALL_THREADS, threadChoices} from '../data/threads.js';

export const state = {
  view: '',  // bottom-up, callers or gpu; else top-down
  event: '',
  thread: '',
  metric: '',  // that a comparison goes by
  color: '',
  search: '',
  regex: '',     // whether the search is an expression
  function: '',  // the key of the selected one
  around: '',    // that of the function whose callers and callees are drawn
  zoom: '',      // the key of a frame
  frame: '',     // that of the selected frame, if it is not that of the zoom
  sort: '',
};

// Browsers limit how often a page may change its address.
const ADDRESS_INTERVAL = 100;
const stateListeners = [];
let currentRun = null, lastWriteTime = -Infinity, pendingWrite = null;

function addressOfState() {
  const fields = Object.entries(state).filter(([, value]) => value);
  return `#${new URLSearchParams(fields)}`;
}

function writeAddress(method) {
  clearTimeout(pendingWrite);
  pendingWrite = null;
  lastWriteTime = performance.now();
  try {
    history[method](null, '', addressOfState());
  } catch {
    // A sandboxed frame has no address of its own. The page works without one.
  }
}

function readAddress() {
  clearTimeout(pendingWrite);
  pendingWrite = currentRun = null;
  const fields = new URLSearchParams(location.hash.slice(1));
  for (const name in state) state[name] = fields.get(name) ?? '';
}

export function onStateChange(listener) {
  stateListeners.push(listener);
}

export function redraw() {
  for (const listener of stateListeners) listener();
}

// Takes a step that Back undoes. Steps of one `run` in a row, such as the letters of a search, are
// undone together.
export function go(changes, run = null) {
  if (Object.entries(changes).some(([name, value]) => state[name] !== value)) {
    const isSameStep = run !== null && run === currentRun;
    if (!isSameStep && pendingWrite) writeAddress('replaceState');
    Object.assign(state, changes);
    currentRun = run;
    if (!isSameStep || performance.now() > lastWriteTime + ADDRESS_INTERVAL)
      writeAddress(isSameStep ? 'replaceState' : 'pushState');
    else
      pendingWrite ??= setTimeout(writeAddress, ADDRESS_INTERVAL, 'replaceState');
  }
  redraw();
}

let lastScope = null;

// That of the page without choices.
export function defaultScope() {
  const scope = currentScope(),
        isDefault = scope.event === events[0] && scope.threads === ALL_THREADS;
  return isDefault ? scope : new Scope(events[0], ALL_THREADS, scope);
}

export function currentScope() {
  const event = events.find(({name}) => name === state.event) ?? events[0];
  const threads = threadChoices.find(({key}) => key === state.thread) ?? ALL_THREADS;
  if (lastScope?.event !== event || lastScope.threads !== threads)
    lastScope = new Scope(event, threads, lastScope);
  return lastScope;
}

readAddress();
addEventListener('popstate', () => {
  readAddress();
  redraw();
});
