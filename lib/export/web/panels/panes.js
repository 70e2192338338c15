// The room that the panes get: a divider between the upper and the lower ones, and on a narrow
// screen a choice between the two lower ones.
import {nodes} from '../data/profile.js';
import {ROW_HEIGHT} from '../graph/painter.js';
import {redraw} from '../state/state.js';
import {byId, handleKey} from '../text/dom.js';

const paneTabs = [...byId('panes').children];

// It takes effect with the next drawing.
export function showPane(name) {
  byId('lower').dataset.pane = name;
  for (const tab of paneTabs) tab.ariaSelected = String(tab.value === name);
}

function moveDivider(y) {
  const {top, height} = byId('main').getBoundingClientRect();
  byId('main').style.setProperty(
      '--upper', `${Math.min(Math.max((y - top) / height, 0.15), 0.9) * 100}%`);
}

for (const tab of paneTabs)
  tab.addEventListener('click', () => {
    showPane(tab.value);
    redraw();
  });

// A shallow graph leaves its room to the tables. That of callers and callees may take twice as
// much.
byId('main').style.setProperty('--rows', `${2 * nodes.rowCount * ROW_HEIGHT}px`);

const divider = byId('divider');
divider.addEventListener('pointerdown', event => divider.setPointerCapture(event.pointerId));
divider.addEventListener('pointermove', event => {
  if (divider.hasPointerCapture(event.pointerId)) moveDivider(event.clientY);
});
divider.addEventListener('keydown', event => {
  const {top} = divider.getBoundingClientRect();
  handleKey(event, {ArrowUp: () => moveDivider(top - 40), ArrowDown: () => moveDivider(top + 40)});
});
new ResizeObserver(() => requestAnimationFrame(redraw)).observe(byId('lower'));
