// A flame graph on a canvas that is as large as its window, with the pointer and the keys.
import {NO_FUNCTION} from '../data/profile.js';
import {currentMatches} from '../search/search.js';
import {memoizeLast} from '../state/memoize.js';
import {currentView, moveTo, selectedFrame, selectedFunction, showView, zoomedFrame, zoomTo} from '../state/selection.js';
import {state} from '../state/state.js';
import {element, handleKey, hideTooltip, showTooltip} from '../text/dom.js';
import {describeFrame} from '../text/figures.js';

import {Layout} from './layout.js';
import {Painter, ROW_HEIGHT} from './painter.js';

const WORK_MILLISECONDS = 10;  // before the browser gets a turn
const ROWS_AHEAD = 200;        // that are laid out beyond the window, for the scroll bar
const TOOLTIP_COLUMNS = 400;

export class FlameGraph {
  // A graph that is flipped has its root at the bottom.
  constructor(holder, isFlipped) {
    this.holder = holder;
    this.isFlipped = isFlipped;
    this.canvas = element('canvas');
    this.extent = element('div');
    this.view = element('div.view', {tabIndex: 0, role: 'application'}, this.extent);
    this.view.ariaLabel = holder.ariaLabel;
    holder.append(this.canvas, this.view);
    this.findPlace = memoizeLast((root, zoom, frame) => this.takePlace(root, zoom, frame));
    this.layOut = memoizeLast((zoom, width) => new Layout(zoom, width));
    this.listen();
  }

  listen() {
    const {view} = this;
    view.addEventListener('scroll', () => this.draw());
    view.addEventListener('pointerleave', hideTooltip);
    view.addEventListener('pointermove', event => this.hover(event));
    view.addEventListener('click', event => {
      const frame = this.frameAt(event);
      if (frame && event.detail < 2) zoomTo(frame, this.lastClick = event);
    });
    // With its first click, it is one step for Back.
    view.addEventListener('dblclick', () => {
      if (currentView() === 'callers' && this.zoom.fn !== NO_FUNCTION)
        showView('callers', this.zoom.fn, this.lastClick);
    });
    view.addEventListener('keydown', event => handleKey(event, this.keys()));
    new ResizeObserver(() => this.draw()).observe(view);
  }

  // Null hides the graph.
  show(root) {
    this.root = root;
    this.holder.hidden = !root;
    if (!root) return;
    this.findPlace(root, state.zoom, state.frame);
    this.draw();
  }

  takePlace(root) {
    this.zoom = zoomedFrame(root);
    this.cursor = selectedFrame(root);
    this.rowToShow = (this.cursor ?? this.zoom).depth;
  }

  get offset() {
    return Math.abs(this.view.scrollTop);
  }

  // Leaves room for some callees below the row.
  scrollToRow(row) {
    const height = this.view.clientHeight, top = row * ROW_HEIGHT;
    const isInSight = top >= this.offset && top + 2 * ROW_HEIGHT <= this.offset + height;
    const offset = isInSight ? this.offset : Math.max(0, top - Math.floor(height / 3));
    this.view.scrollTop = this.isFlipped ? -offset : offset;
  }

  draw() {
    cancelAnimationFrame(this.nextDraw);
    const {clientWidth: width, clientHeight: height} = this.view;
    if (!this.root || !width) return;
    const lastRow = Math.max(this.offset / ROW_HEIGHT, this.rowToShow ?? 0) + height / ROW_HEIGHT;
    const layout = this.layout = this.layOut(this.zoom, width);
    const isDone = layout.advance(lastRow + ROWS_AHEAD, performance.now() + WORK_MILLISECONDS);
    // The rows that are still to come keep their room, so that the view does not jump.
    const least = isDone ? 0 : Math.min(lastRow * ROW_HEIGHT, this.extent.offsetHeight);
    this.extent.style.height = `${Math.max(layout.rows.length * ROW_HEIGHT, least)}px`;
    if (this.rowToShow !== null && (isDone || layout.rows.length > lastRow)) {
      this.scrollToRow(this.rowToShow);
      this.rowToShow = null;
    }
    this.paint(width, height);
    this.holder.ariaBusy = String(!isDone);
    if (!isDone) this.nextDraw = requestAnimationFrame(() => this.draw());
  }

  paint(width, height) {
    const {canvas, offset, layout: {rows}} = this, context = canvas.getContext('2d');
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
    context.scale(devicePixelRatio, devicePixelRatio);
    const marks = {isMatch: currentMatches()?.isMatch, fn: selectedFunction(), frame: this.cursor};
    const painter = new Painter(context, marks);
    const end = Math.min(rows.length, (offset + height) / ROW_HEIGHT);
    for (let row = Math.floor(offset / ROW_HEIGHT); row < end; row++) {
      const distance = row * ROW_HEIGHT - offset;
      const top = this.isFlipped ? height - distance - ROW_HEIGHT : distance;
      for (const box of rows[row]) painter.paint(box, top);
    }
  }

  frameAt(event) {
    const bounds = this.view.getBoundingClientRect();
    const distance = this.isFlipped ? bounds.bottom - event.clientY : event.clientY - bounds.top;
    const row = Math.floor((distance + this.offset) / ROW_HEIGHT);
    return this.layout?.boxAt(event.clientX - bounds.left, row)?.frame;
  }

  hover(event) {
    const frame = this.frameAt(event);
    this.view.style.cursor = frame ? 'pointer' : '';
    if (frame && event.pointerType !== 'touch')
      showTooltip(event, describeFrame(frame, TOOLTIP_COLUMNS));
    else
      hideTooltip();
  }

  keys() {
    const frame = this.cursor ?? this.zoom, {zoom} = this;
    const child = (parent, index) =>
        index >= 0 && index < parent?.children.length && parent.children.span(index, index + 1);
    const move = find => () => {
      const target = find();
      if (target) moveTo(target);
    };
    const toParent = move(() => frame.parent);
    const toChild = move(() => frame.isGroup ? child(frame.parent, frame.first) : child(frame, 0));
    return {
      ArrowUp: this.isFlipped ? toChild : toParent,
      ArrowDown: this.isFlipped ? toParent : toChild,
      ArrowLeft: move(() => child(frame.parent, frame.first - 1)),
      ArrowRight: move(() => child(frame.parent, frame.end)),
      Enter: () => zoomTo(frame),
      Backspace: () => zoomTo(zoom.parent ?? zoom),
    };
  }
}
