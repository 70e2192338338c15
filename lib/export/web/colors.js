
// The colours of frames. svg.c has the light ones too.

const PALETTES = {
  light: {
    text: '#1c2128',
    neutral: [220, 220, 220],
    match: [214, 150, 250],
    warm: [240, 150, 90],
    grown: [240, 100, 85],
    shrunk: [90, 155, 240]
  },
  dark: {
    text: '#ffffff',
    neutral: [68, 74, 84],
    match: [140, 70, 200],
    warm: [160, 50, 10],
    grown: [190, 55, 45],
    shrunk: [40, 105, 200]
  },
};

function currentPalette() {
  return document.documentElement.classList.contains('dark') ? PALETTES.dark : PALETTES.light;
}

function cssColor(channels) {
  return `rgb(${channels.map(Math.round).join()})`;
}

function nameColor(palette, name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 65521;
  const [red, green, blue] = palette.warm;
  return [red + hash % 16, green + hash * 7 % 71, blue + hash * 13 % 41];
}

// The square root lets a change of a few percent show.
function changeColor(palette, old, now) {
  const strength = old === now ? 0 : Math.sqrt(1 - Math.min(old, now) / Math.max(old, now));
  const full = now > old ? palette.grown : palette.shrunk;
  return palette.neutral.map((same, i) => same + strength * (full[i] - same));
}
