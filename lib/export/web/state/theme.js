// The theme is the system's, until the reader chooses one.
import {redraw} from './state.js';

const THEME_KEY = 'profkit-theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

// A browser may forbid storage. The choice then lasts as long as the page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

let chosenTheme = withStorage(storage => storage.getItem(THEME_KEY));

export function isDark() {
  return chosenTheme ? chosenTheme === 'dark' : systemIsDark.matches;
}

function applyTheme() {
  document.documentElement.classList.toggle('dark', isDark());
  redraw();
}

export function toggleTheme() {
  chosenTheme = isDark() ? 'light' : 'dark';
  withStorage(storage => storage.setItem(THEME_KEY, chosenTheme));
  applyTheme();
}

systemIsDark.addEventListener('change', applyTheme);
applyTheme();
