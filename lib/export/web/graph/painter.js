// Draws the boxes of a layout.
import {comparison, NO_FUNCTION} from '../data/profile.js';
import {columnsIn, NAME_FONT} from '../text/dom.js';
import {fateOf, frameName} from '../text/figures.js';
import {formatCount} from '../text/units.js';

import {currentColorScheme, currentPalette, frameColor} from './colors.js';

export const ROW_HEIGHT = 19;
const BOX_HEIGHT = ROW_HEIGHT - 1, LABEL_PADDING = 4, MARK_SIZE = 6;

function hasMatch({isGroup, fn, parent, first, end}, isMatch) {
  if (!isGroup) return isMatch[fn];
  return parent.children.functions.subarray(first, end).some(sibling => isMatch[sibling]);
}

function labelOf(frame, columns) {
  if (frame.isGroup) {
    const count = formatCount(frame.end - frame.first);
    return [`${count} more`, count, ''].find(text => text.length <= columns);
  }
  const fate = comparison && columns > 16 && fateOf(frame.pair);
  const prefix = fate ? `[${fate}] ` : '';
  const name = prefix + frameName(frame, columns - prefix.length);
  const marked = frame.figures.inlining ? `${name} (${frame.figures.inlining})` : name;
  return marked.length <= columns ? marked : name;
}

export class Painter {
  // `marks` has `isMatch` by function or null, the selected function `fn`, and the selected
  // `frame`.
  constructor(context, marks) {
    Object.assign(this, {context, marks, palette: currentPalette(), scheme: currentColorScheme()});
    context.textBaseline = 'middle';
  }

  paint({frame, left, width, isAncestor}, top) {
    const {context, palette, marks} = this, shown = width > 2 ? width - 1 : Math.max(width, 0.5);
    const isMatch = marks.isMatch && hasMatch(frame, marks.isMatch);
    context.globalAlpha = isAncestor || (marks.isMatch && !isMatch) ? 0.45 : 1;
    context.fillStyle = isMatch ? palette.match : frameColor(palette, this.scheme, frame);
    context.fillRect(left, top, shown, BOX_HEIGHT);
    context.fillStyle = palette.text;
    if (frame.isGroup)
      this.paintStripes(left, top, shown);
    else if (shown > MARK_SIZE && frame.figures.inlining)
      this.paintCorner(left + shown, top);
    context.globalAlpha = context.globalAlpha < 1 ? 0.75 : 1;
    this.paintLabel(frame, left, top, shown);
    context.globalAlpha = 1;
    if (frame.fn !== NO_FUNCTION && frame.fn === marks.fn)
      this.paintOutline(left, top, shown, frame === marks.frame ? 2 : 1);
  }

  paintStripes(left, top, width) {
    const {context} = this, alpha = context.globalAlpha;
    context.globalAlpha = 0.12 * alpha;
    for (let x = 2; x < width - 1; x += 3)
      context.fillRect(Math.round(left + x), top, 1, BOX_HEIGHT);
    context.globalAlpha = alpha;
  }

  paintCorner(right, top) {
    const {context} = this, alpha = context.globalAlpha;
    context.globalAlpha = 0.55 * alpha;
    context.beginPath();
    context.moveTo(right - MARK_SIZE, top);
    context.lineTo(right, top);
    context.lineTo(right, top + MARK_SIZE);
    context.fill();
    context.globalAlpha = alpha;
  }

  paintLabel(frame, left, top, width) {
    const room = width - 2 * LABEL_PADDING, columns = columnsIn(room);
    if (columns < 3) return;
    const font = frame.figures.inlining === 'inlined' ? `italic ${NAME_FONT}` : NAME_FONT;
    if (font !== this.font) this.context.font = this.font = font;
    this.context.fillText(
        labelOf(frame, columns), left + LABEL_PADDING, top + ROW_HEIGHT / 2, room);
  }

  paintOutline(left, top, width, thickness) {
    const {context} = this;
    context.strokeStyle = this.palette.outline;
    context.lineWidth = thickness;
    context.strokeRect(
        left + thickness / 2, top + thickness / 2, Math.max(width - thickness, 1),
        BOX_HEIGHT - thickness);
  }
}
