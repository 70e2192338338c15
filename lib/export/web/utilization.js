
// A strip for each GPU, whose height is the part of the time in which it ran kernels.

function utilizationStrip(busy, binWidth) {
  // Parsing is what gives an element the SVG namespace.
  const holder =
      element('div', {innerHTML: '<svg preserveAspectRatio="none" role="img"><path/></svg>'});
  const strip = holder.firstChild;
  const steps = busy.map(time => `V${1 - Math.min(time / binWidth, 1)}h1`);
  strip.setAttribute('viewBox', `0 0 ${busy.length} 1`);
  strip.setAttribute('aria-label', 'Kernel time over the run');
  strip.firstChild.setAttribute('d', `M0 1${steps.join('')}V1Z`);
  strip.addEventListener('mouseleave', hideTooltip);
  strip.addEventListener('mousemove', event => {
    const bounds = strip.getBoundingClientRect();
    const bin = Math.floor((event.clientX - bounds.left) / bounds.width * busy.length);
    if (bin in busy)
      showTooltip(
          event, [`${formatShare(busy[bin], binWidth)} busy at ${formatDuration(bin * binWidth)}`]);
  });
  return strip;
}

function showUtilization({devices, binWidth}, prefix) {
  if (!devices.length) return;
  const section = byId('utilization');
  section.hidden = false;
  for (const {name, busy} of devices) {
    const time = formatDuration(busy.reduce((sum, part) => sum + part, 0));
    const label = element(
        'div', {}, element('div', {className: 'name'}, prefix + name),
        element('div', {className: 'muted'}, `busy for ${time}`));
    section.append(element('div', {className: 'device'}, label, utilizationStrip(busy, binWidth)));
  }
  const length = devices[0].busy.length * binWidth;
  const ticks =
      [0, 1, 2, 3, 4].map(i => element('span', {}, formatDuration(Math.round(length * i / 4))));
  section.append(element('div', {className: 'axis muted'}, ...ticks));
}
