// How tables and legends show a function or a module.
import {moduleOf, names} from '../data/profile.js';
import {currentColorScheme, moduleColor} from '../graph/colors.js';
import {element} from '../text/dom.js';
import {shortName} from '../text/short_names.js';

export function swatch(module) {
  const made = element('span.swatch');
  made.style.background = moduleColor(module);
  return made;
}

// `columns` is the room for the whole cell.
export function functionCell(fn, columns, note) {
  const hasSwatch = currentColorScheme() === 'module';
  const room = Math.max(4, columns - 2 * hasSwatch), shownNote = room > note.length + 12 && note;
  const name = shortName(fn, room - (shownNote ? note.length + 1 : 0));
  return element(
      'td', {title: names[fn]}, hasSwatch && swatch(moduleOf(fn)), element('span.name', {}, name),
      shownNote ? element('span.tag', {}, note) : null);
}
