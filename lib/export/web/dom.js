// Building the page. Text from the profile only ever becomes text nodes, never markup.

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showTooltip(event, lines) {
  const tooltip = byId('tooltip');
  tooltip.replaceChildren(...lines);
  tooltip.hidden = false;
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
  const below = event.clientY + 18, above = event.clientY - tooltip.offsetHeight - 8;
  tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, room))}px`;
  tooltip.style.top =
      `${below + tooltip.offsetHeight > innerHeight ? Math.max(0, above) : below}px`;
}

function hideTooltip() {
  byId('tooltip').hidden = true;
}

function hasModifier(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}
