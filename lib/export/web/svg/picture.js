// Zoom and search for the SVG flame graph that svg.c draws. The address keeps both.
import {Matcher} from '../search/matcher.js';
import {formatDuration} from '../text/units.js';

const BAR_HEIGHT = 22, MATCH_FILL = '#d696fa';
const ROUNDING = 1e-4;  // of the spans

const picture = document.documentElement, graph = document.getElementById('frames');
const [ROW_HEIGHT, CHARACTER_WIDTH, LABEL_PADDING] = graph.dataset.sizes.split(' ').map(Number);
const GRAPH_WIDTH = Number(graph.firstElementChild.dataset.span.split(' ')[1]);

// The file has exact nanoseconds, which are hard to read.
function withDurations(figures) {
  return figures.replace(
      /(?:(\d+) to )?(\d+) ns/,
      (_, old, now) => (old ? `${formatDuration(old)} to ` : '') + formatDuration(now));
}

function addElement(parent, tag, attributes, text = '') {
  const made = document.createElementNS(picture.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return parent.appendChild(made);
}

const boxes = Array.from(graph.children, group => {
  const [title, rectangle, label] = group.children, text = title.textContent;
  const [left, width] = group.dataset.span.split(' ').map(Number);
  const split = text.lastIndexOf(' (');
  const caption = title.textContent = text.slice(0, split) + withDurations(text.slice(split));
  return {
    group,
    rectangle,
    label,
    caption,
    left,
    width,
    name: caption.slice(0, split),
    fate: caption.slice(split).match(/^ \((new|gone),/)?.[1],
    row: rectangle.getAttribute('y') / ROW_HEIGHT,
    fill: rectangle.getAttribute('fill'),
    isGroup: group.classList.contains('group'),
  };
});
const boxesByGroup = new Map(boxes.map(box => [box.group, box]));
const matcher = new Matcher(boxes.map(box => box.name));

// The controls go between the heading and the graph, so a picture without its script has none.
function addBar() {
  const {e: margin, f: top} = graph.transform.baseVal[0].matrix;
  const height = picture.viewBox.baseVal.height + 2 * BAR_HEIGHT;
  picture.setAttribute('height', height);
  picture.viewBox.baseVal.height = height;
  graph.setAttribute('transform', `translate(${margin} ${top + 2 * BAR_HEIGHT})`);
  graph.setAttribute('cursor', 'pointer');
  const bar = addElement(picture, 'g', {transform: `translate(${margin} ${top + 12})`});
  const control = (id, x, text) =>
      addElement(bar, 'text', {id, x, fill: '#0b57d0', cursor: 'pointer'}, text);
  return {
    reset: control('unzoom', 0, 'Reset Zoom'),
    search: control('search', GRAPH_WIDTH - 190, 'Search'),
    ignoreCase: control('ignorecase', GRAPH_WIDTH - 90, ''),
    matched:
        addElement(bar, 'text', {'id': 'matched', 'x': GRAPH_WIDTH - 210, 'text-anchor': 'end'}),
    details: addElement(bar, 'text', {id: 'details', y: BAR_HEIGHT}),
  };
}

const controls = addBar();

function placeBox(box, left, width) {
  box.rectangle.setAttribute('x', left);
  box.rectangle.setAttribute('width', width > 2 ? width - 0.5 : width);
  const columns = Math.floor((width - 2 * LABEL_PADDING) / CHARACTER_WIDTH);
  if (columns >= 3) box.label ??= addElement(box.group, 'text', {y: box.row * ROW_HEIGHT + 12});
  if (!box.label) return;
  const mark = box.fate ? `[${box.fate}] ` : '', fits = mark.length + box.name.length <= columns;
  const text = mark + (fits ? box.name : box.group.dataset.label ?? box.name);
  box.label.setAttribute('x', left + LABEL_PADDING);
  box.label.textContent = columns < 3 ? '' :
      text.length > columns           ? `${text.slice(0, columns - 1)}…` :
                                        text;
}

function holds(outer, inner) {
  return outer.row <= inner.row && outer.left <= inner.left + ROUNDING &&
      inner.left + inner.width <= outer.left + outer.width + ROUNDING &&
      inner.left < outer.left + outer.width;
}

function showZoom(zoom) {
  const scale = GRAPH_WIDTH / zoom.width;
  for (const box of boxes) {
    const isInside = holds(zoom, box), isAncestor = !isInside && holds(box, zoom);
    box.group.setAttribute('display', isInside || isAncestor ? 'inline' : 'none');
    box.group.setAttribute('opacity', isAncestor ? 0.5 : 1);
    if (isInside) placeBox(box, (box.left - zoom.left) * scale, box.width * scale);
    if (isAncestor) placeBox(box, 0, GRAPH_WIDTH);
  }
  controls.reset.setAttribute('display', zoom.row ? 'inline' : 'none');
}

// Boxes are in preorder, so one that starts before the end of an earlier match lies inside that.
function showMatches(isMatch, problem = '') {
  let matched = 0, end = 0, mayHideMatches = false;
  boxes.forEach((box, i) => {
    const isHit = isMatch?.[i] && box.row && !box.isGroup, isOutside = box.left >= end - ROUNDING;
    box.rectangle.setAttribute('fill', isHit ? MATCH_FILL : box.fill);
    mayHideMatches ||= box.isGroup && isOutside;
    if (!isHit || !isOutside) return;
    matched += box.width;
    end = box.left + box.width;
  });
  const share = `${mayHideMatches ? 'at least ' : ''}${(100 * matched / GRAPH_WIDTH).toFixed(1)}%`;
  const whole = graph.classList.contains('comparison') ? ' of the width' : '';
  controls.matched.textContent = isMatch ? `Matched: ${share}${whole}` : problem;
}

// Text that is no valid expression is searched for as it is.
function showSearch(text, ignoresCase) {
  controls.search.textContent = text ? 'Reset Search' : 'Search';
  controls.ignoreCase.textContent = `${ignoresCase ? '☑' : '☐'} Ignore case`;
  matcher.cancel();
  if (!text) return showMatches(null);
  const flags = ignoresCase ? 'i' : '';
  try {
    matcher.match(new RegExp(text, flags), showMatches);
  } catch {
    matcher.match(new RegExp(text.replace(/\W/g, '\\$&'), flags), showMatches);
  }
}

let place = null;

function showPlace() {
  showZoom(boxes[Number(place.get('zoom'))] ?? boxes[0]);
  showSearch(place.get('s'), place.has('ic'));
}

// flamegraph.pl's links have the search after a question mark.
function readAddress() {
  place = new URLSearchParams((location.hash || location.search).slice(1));
  showPlace();
}

function go(name, value) {
  if (value)
    place.set(name, value);
  else
    place.delete(name);
  showPlace();
  try {
    history.pushState(null, '', `#${place.size ? place : 'zoom=0'}`);
  } catch {
    // A sandboxed frame has no address of its own. The picture works without one.
  }
}

function askForSearch() {
  const text = prompt('Search for a regular expression', place.get('s') ?? '');
  if (text !== null) go('s', text);
}

const toggleCase = () => go('ic', place.has('ic') ? '' : '1');
const boxOf = event => boxesByGroup.get(event.target.parentNode);

graph.addEventListener('click', event => go('zoom', boxes.indexOf(boxOf(event))));
graph.addEventListener('mouseover', event => controls.details.textContent = boxOf(event).caption);
graph.addEventListener('mouseout', () => controls.details.textContent = '');
controls.reset.addEventListener('click', () => go('zoom', ''));
controls.search.addEventListener('click', () => place.get('s') ? go('s', '') : askForSearch());
controls.ignoreCase.addEventListener('click', toggleCase);
addEventListener('keydown', event => {
  const key = (event.ctrlKey || event.metaKey ? 'Ctrl-' : '') + event.key;
  const action = {
    'Ctrl-f': askForSearch,
    'F3': askForSearch,
    '/': askForSearch,
    'Ctrl-i': toggleCase,
    'Escape': () => go(place.has('zoom') ? 'zoom' : 's', ''),
  }[key];
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener('popstate', readAddress);
readAddress();
