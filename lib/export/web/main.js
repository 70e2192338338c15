// Puts the parts together, with the keys that work anywhere.
import {hashPaths} from './data/paths.js';
import {NO_FUNCTION} from './data/profile.js';
import {copyName, showDetails} from './panels/details.js';
import {showFunctionList} from './panels/function_list.js';
import {showGpuTables} from './panels/gpu_tables.js';
import {focusGraph, showGraphs} from './panels/graphs.js';
import {showHeader} from './panels/header.js';
import {showPane} from './panels/panes.js';
import {showStrips} from './panels/strips.js';
import {showToolbar, viewTabs} from './panels/toolbar.js';
import {lowerCaseNames, stepThroughMatches} from './search/search.js';
import {drawPane, runInPauses} from './state/pauses.js';
import {prepareBottomUp, resetZoom, selectedFunction, showView, stepThroughPaths} from './state/selection.js';
import {currentScope, go, onStateChange, redraw, state} from './state/state.js';
import {toggleTheme} from './state/theme.js';
import {byId, handleKey, hideTooltip} from './text/dom.js';

// The details of a function with more nodes come a moment after the graph and the table.
const MOST_NODES_AT_ONCE = 20000;

function showPage() {
  hideTooltip();
  showHeader(currentScope(), state.thread);
  showToolbar();
  showGpuTables();
  showStrips();
  showGraphs();
  showFunctionList();
  const fn = selectedFunction();
  const isLarge = fn !== NO_FUNCTION && currentScope().nodesOf(fn).length > MOST_NODES_AT_ONCE;
  drawPane(byId('details'), showDetails, isLarge);
  runInPauses([hashPaths, prepareBottomUp, lowerCaseNames]);
}

// One thing at a time: the zoom, then the selection, then the search.
function undoNarrowing() {
  if (state.zoom)
    resetZoom();
  else if (state.function)
    go({function: '', frame: ''});
  else
    go({search: ''});
}

const PAGE_KEYS = {
  ...Object.fromEntries(viewTabs.map((tab, i) => [i + 1, () => showView(tab.value)])),
  '/': () => {
    byId('search').focus();
    byId('search').select();
  },
  'n': () => stepThroughMatches(1),
  'N': () => stepThroughMatches(-1),
  'p': () => stepThroughMatches(-1),
  ']': () => stepThroughPaths(1),
  '[': () => stepThroughPaths(-1),
  'g': focusGraph,
  'f': () => {
    showPane('functions');
    redraw();
    byId('functions').focus();
  },
  'c': copyName,
  't': toggleTheme,
  '?': () => byId('help').showModal(),
  'Escape': undoNarrowing,
};

document.addEventListener('keydown', event => {
  if (!event.target.closest('input, select, dialog')) handleKey(event, PAGE_KEYS);
});
byId('theme').addEventListener('click', toggleTheme);
byId('show-help').addEventListener('click', PAGE_KEYS['?']);
byId('help').addEventListener('click', () => byId('help').close());

document.body.classList.remove('loading');
showPane(state.function ? 'details' : 'functions');
onStateChange(showPage);
showPage();
