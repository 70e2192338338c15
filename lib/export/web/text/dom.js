// Building the page. Text from the profile only ever becomes text nodes, never markup.

export function byId(id) {
  return document.getElementById(id);
}

// The tag may be followed by classes, as in `div.name.muted`. Children that are false, null or
// undefined are left out.
export function element(tag, properties, ...children) {
  const [name, ...classes] = tag.split('.');
  const made = Object.assign(document.createElement(name), properties);
  made.classList.add(...classes.filter(Boolean));
  made.append(...children.filter(child => child || child === ''));
  return made;
}

export function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children)
    if (child) fragment.append(child);
  parent.replaceChildren(fragment);
}

export function showTooltip(event, lines) {
  const tooltip = byId('tooltip');
  fill(tooltip, lines);
  tooltip.hidden = false;
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
  const below = event.clientY + 18, above = event.clientY - tooltip.offsetHeight - 8;
  const top = below + tooltip.offsetHeight > innerHeight ? Math.max(0, above) : below;
  tooltip.style.translate = `${Math.max(0, Math.min(event.clientX + 12, room))}px ${top}px`;
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}

// Runs the action that a table of keys has for the event, if any.
export function handleKey(event, actions) {
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  action(event);
}

export const NAME_FONT = `12px ${getComputedStyle(document.body).getPropertyValue('--mono')}`;

function measureColumn() {
  const context = document.createElement('canvas').getContext('2d');
  context.font = NAME_FONT;
  return context.measureText('m'.repeat(100)).width / 100;
}

const columnWidth = measureColumn();

// How many characters of a name fit.
export function columnsIn(pixels) {
  return Math.max(0, Math.floor(pixels / columnWidth));
}
