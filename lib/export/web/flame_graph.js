
// The flame graph's zoom and cursor, and how the pointer and the keys move them.

class FlameGraph {
  constructor(search, onChoose) {
    this.search = search;
    this.onChoose = onChoose;
    this.zoomed = this.cursor = 0;
    this.boxes = [];
    this.view = byId('graph');
    this.canvas = byId('flames');
    byId('graph-extent').style.height = `${profile.rowCount * ROW_HEIGHT}px`;

    this.canvas.addEventListener('click', event => {
      const box = this.boxAt(event);
      if (box) this.zoomTo(box.frame);
    });
    this.canvas.addEventListener('mousemove', event => this.hover(event));
    this.canvas.addEventListener('mouseleave', hideTooltip);
    this.view.addEventListener('keydown', event => this.press(event));
    this.view.addEventListener('scroll', () => this.draw());
    byId('reset').addEventListener('click', () => this.zoomTo(0));
    new ResizeObserver(() => this.draw()).observe(this.view);
    this.moveTo(0);
  }

  draw() {
    const {clientWidth: width, clientHeight: height, scrollTop} = this.view;
    this.canvas.style.height = `${height}px`;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    const context = this.canvas.getContext('2d');
    context.scale(devicePixelRatio, devicePixelRatio);
    this.boxes = placeBoxes(
        this.zoomed, width, Math.floor(scrollTop / ROW_HEIGHT),
        Math.floor((scrollTop + height) / ROW_HEIGHT));
    paintBoxes(context, this.boxes, {scrollTop, search: this.search, cursor: this.cursor});
  }

  boxAt(event) {
    const bounds = this.canvas.getBoundingClientRect(), x = event.clientX - bounds.left;
    const row = Math.floor((event.clientY - bounds.top + this.view.scrollTop) / ROW_HEIGHT);
    return this.boxes.find(box => box.row === row && x >= box.left && x < box.left + box.width);
  }

  describe(frame) {
    return describe(profile.frameName(frame), profile.frameCosts(frame));
  }

  hover(event) {
    const box = this.boxAt(event);
    if (box)
      showTooltip(event, box.end ? [boxLabel(box)] : this.describe(box.frame));
    else
      hideTooltip();
  }

  zoomTo(frame) {
    this.zoomed = frame;
    this.moveTo(frame);
  }

  // Zooms out or in, if need be, so that the cursor is on a box of its own.
  moveTo(frame) {
    const {parents, widths} = profile;
    while (!profile.contains(this.zoomed, frame)) this.zoomed = parents[this.zoomed];
    const isNarrowIn = outer =>
        widths[frame] * this.view.clientWidth < widths[outer] * NARROWEST_BOX;
    if (isNarrowIn(this.zoomed)) this.zoomed = isNarrowIn(parents[frame]) ? frame : parents[frame];
    this.cursor = frame;

    const top = profile.depths[frame] * ROW_HEIGHT;
    const least = top + 2 * ROW_HEIGHT - this.view.clientHeight;
    this.view.scrollTop = Math.min(Math.max(this.view.scrollTop, least), top);
    byId('reset').disabled = this.zoomed === 0;
    byId('frame').replaceChildren(...this.describe(frame));
    hideTooltip();
    this.draw();
    if (frame) this.onChoose(profile.frameNames[frame]);
  }

  sibling(step) {
    const siblings = profile.children(profile.parents[this.cursor]);
    return this.cursor ? siblings[siblings.indexOf(this.cursor) + step] : undefined;
  }

  press(event) {
    const move = frame => frame !== undefined && this.moveTo(frame);
    const action = {
      ArrowUp: () => move(profile.parents[this.cursor]),
      ArrowDown: () => move(profile.children(this.cursor)[0]),
      ArrowLeft: () => move(this.sibling(-1)),
      ArrowRight: () => move(this.sibling(1)),
      Enter: () => this.zoomTo(this.cursor),
      Backspace: () => this.zoomTo(profile.parents[this.zoomed]),
    }[event.key];
    if (action && !hasModifier(event)) {
      event.preventDefault();
      action();
    }
  }
}
