// Places frames in rows. The work can stop and go on, so that a huge graph never blocks the page.

const NARROWEST_FRAME = 2, WIDEST_GROUP = 120;  // pixels

// Where a group that starts at `first` ends, if it is to be no wider than `width`.
function endOfGroup(lefts, first, limit, width) {
  let end = first + 1;
  while (end < limit) {
    const middle = (end + limit + 1) >> 1;
    if (lefts[middle] - lefts[first] <= width)
      end = middle;
    else
      limit = middle - 1;
  }
  return end;
}

export class Layout {
  // A box has `frame`, `left` and `width`. A frame's row is its depth.
  constructor(zoom, width) {
    const top = zoom.isGroup ? zoom.parent : zoom;
    this.scale = zoom.figures.width ? width / zoom.figures.width : 0;
    this.rows = [top.tree.root, ...top.path].map(
        frame => [{frame, left: 0, width, isAncestor: frame !== zoom}]);
    if (zoom.isGroup) this.placeChildren(top, 0, zoom.first, zoom.end);
    // The next box whose children are to be placed.
    this.row = zoom.depth;
    this.column = 0;
  }

  placeChildren(parent, left, first, limit) {
    const {children} = parent, {lefts} = children, {scale} = this;
    for (let at = first, end; at < limit; at = end) {
      const isNarrow = (lefts[at + 1] - lefts[at]) * scale < NARROWEST_FRAME;
      end = isNarrow ? endOfGroup(lefts, at, limit, WIDEST_GROUP / scale) : at + 1;
      (this.rows[parent.depth + 1] ??= []).push({
        frame: children.span(at, end),
        left: left + (lefts[at] - lefts[first]) * scale,
        width: (lefts[end] - lefts[at]) * scale,
      });
    }
  }

  // Whether it has placed all frames in the first `rowCount` rows before the deadline.
  advance(rowCount, deadline) {
    for (; this.row < Math.min(this.rows.length, rowCount - 1); this.row++, this.column = 0)
      for (const boxes = this.rows[this.row]; this.column < boxes.length; this.column++) {
        const {frame, left, width} = boxes[this.column];
        if (frame.isGroup || width < NARROWEST_FRAME) continue;
        if (!frame.knownChildren && performance.now() > deadline) return false;
        this.placeChildren(frame, left, 0, frame.children.length);
      }
    return true;
  }

  // A box that is narrower than a pixel can be hit in the pixel around it.
  boxAt(x, row) {
    const boxes = this.rows[row] ?? [];
    return boxes.find(box => x >= box.left && x < box.left + box.width) ??
        boxes.find(box => Math.abs(x - box.left) <= 1);
  }
}
