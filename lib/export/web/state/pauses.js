// Puts work off, so that the page answers at once.

const PAUSE_MILLISECONDS = 100;
let preparationTimer = null, lateDraw = null;

// Runs the tasks one by one while the reader does nothing. Each keeps its result for a later step.
export function runInPauses(tasks) {
  clearTimeout(preparationTimer);
  if (!tasks.length) return;
  preparationTimer = setTimeout(() => {
    tasks[0]();
    runInPauses(tasks.slice(1));
  }, PAUSE_MILLISECONDS);
}

// Draws a pane now, or if `isLate` after the browser has shown the rest of the page.
export function drawPane(pane, draw, isLate) {
  cancelAnimationFrame(lateDraw);
  pane.ariaBusy = String(isLate);
  if (isLate)
    lateDraw = requestAnimationFrame(
        () => lateDraw = requestAnimationFrame(() => drawPane(pane, draw, false)));
  else
    draw();
}
