
// Places and paints the frames that are in view. The canvas is only as tall as its window.

const ROW_HEIGHT = 19, NARROWEST_BOX = 1, LABEL_PADDING = 4;

// A box is a frame, or a run of siblings too narrow to see, which then has an `end`.
function placeBoxes(zoomed, fullWidth, firstRow, lastRow) {
  const {depths, ends, parents, widths} = profile, boxes = [];
  const add = box => box.row >= firstRow && box.row <= lastRow && boxes.push(box);
  for (let frame = zoomed, row = depths[zoomed]; row >= 0; frame = parents[frame], row--)
    add({frame, row, left: 0, width: fullWidth, isAncestor: frame !== zoomed});

  const scale = widths[zoomed] ? fullWidth / widths[zoomed] : 0, top = depths[zoomed] + 1;
  const nextLefts = [0];  // by row, from `top`
  for (let frame = zoomed + 1; frame < ends[zoomed];) {
    const row = depths[frame], left = nextLefts[row - top], width = widths[frame] * scale;
    const end = ends[parents[frame]];
    if (row > lastRow) {
      frame = end;
    } else if (width < NARROWEST_BOX) {
      const run = {frame, end, row, left, width: 0, count: 0};
      for (; frame < end; frame = ends[frame], run.count++) run.width += widths[frame] * scale;
      add(run);
    } else {
      add({frame, row, left, width});
      nextLefts[row - top] += width;
      nextLefts[row - top + 1] = left;
      frame++;
    }
  }
  return boxes;
}

function boxColor(palette, box, search) {
  if (box.end ? search.hasFrameIn(box.frame, box.end) : search.hasFrame(box.frame))
    return palette.match;
  if (profile.old) {
    const value = side => metricOf(
        profile.colorMetric, side.runCost(box.frame, box.end ?? box.frame + 1, profile.ends));
    return changeColor(palette, value(profile.old), value(profile.now));
  }
  return box.end || !box.frame ? palette.neutral : nameColor(palette, profile.frameName(box.frame));
}

function boxLabel(box) {
  if (box.end) return `[${formatCount(box.count)} too narrow to draw]`;
  const fate = profile.fate(profile.frameCosts(box.frame));
  return (fate && `[${fate}] `) + profile.frameName(box.frame);
}

function paintBoxes(context, boxes, {scrollTop, search, cursor}) {
  const palette = currentPalette();
  context.font = `11px ${getComputedStyle(document.body).getPropertyValue('--code')}`;
  const characterWidth = context.measureText('m').width;
  for (const box of boxes) {
    const top = box.row * ROW_HEIGHT - scrollTop, color = boxColor(palette, box, search);
    const isFaded = color !== palette.match && (box.isAncestor || search.isActive);
    context.globalAlpha = isFaded ? 0.45 : 1;
    context.fillStyle = cssColor(color);
    context.fillRect(box.left, top, box.width > 3 ? box.width - 1 : box.width, ROW_HEIGHT - 1);
    context.globalAlpha = 1;
    context.fillStyle = context.strokeStyle = palette.text;

    const room = box.width - 2 * LABEL_PADDING, columns = Math.floor(room / characterWidth);
    if (columns >= 3) {
      const label = boxLabel(box);
      context.fillText(
          label.length > columns ? `${label.slice(0, columns - 1)}…` : label,
          box.left + LABEL_PADDING, top + 13, room);
    }
    if (cursor && box.frame === cursor) {
      context.lineWidth = 1.5;
      context.strokeRect(box.left + 1, top + 1, Math.max(box.width - 3, 1), ROW_HEIGHT - 3);
    }
  }
}
