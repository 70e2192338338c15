// Cuts a name to a number of columns. What stays is the function's own name, and then the places
// where the name differs from those most like it.
import {names} from '../data/profile.js';

const FEWEST_COLUMNS = 12;    // below which a name just loses its end
const FEWEST_KEPT = 4;        // characters in a row
const OWN_NAME_SHARE = 0.45;  // of the room, at least

function commonLength(a, b, from) {
  let length = from;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

// The farthest name from `fn` toward `limit` that starts with the prefix. Names are sorted.
function lastWithPrefix(fn, limit, prefix) {
  while (fn !== limit) {
    const step = Math.sign(limit - fn), middle = fn + Math.trunc((limit - fn + step) / 2);
    if (names[middle].startsWith(prefix))
      fn = middle;
    else
      limit = middle - step;
  }
  return fn;
}

// Where the name parts from others that are the same up to there, the last place first.
function findDifferences(fn) {
  const name = names[fn], places = [];
  for (let first = 0, last = names.length - 1, at = 0; first < last && at < name.length; at++) {
    at = commonLength(names[first], names[last], at);
    places.push(Math.min(at, name.length - 1));
    first = lastWithPrefix(fn, first, name.slice(0, at + 1));
    last = lastWithPrefix(fn, last, name.slice(0, at + 1));
  }
  return places.reverse();
}

// The name with all that is inside brackets blanked.
function blankArguments(name) {
  let outside = '', depth = 0;
  const plain = name.replace(/operator(\(\)|\[\]|[^\w(]+)/g, text => 'o'.repeat(text.length));
  for (let i = 0; i < plain.length; i++) {
    if ('>)]}'.includes(plain[i]) && depth) depth--;
    outside += depth ? '\0' : plain[i];
    if ('<([{'.includes(plain[i])) depth++;
  }
  return outside;
}

// A range is a start and an end. This one is of the name without return type, scopes and arguments.
function findOwnName(name, outside) {
  let end = outside.length;
  for (let last;
       (last = outside.slice(Math.max(0, end - 9), end).match(/([^\w$]| const| volatile)$/));)
    end -= last[0].length;
  const head = outside.slice(0, end), isCode = /::|\w[(<]/.test(name);
  const start = Math.max(head.lastIndexOf(':'), head.lastIndexOf(' ')) + 1;
  return isCode && start < end ? [start, end] : [0, name.length];
}

// For each scope before the own name, the nearest first: its ranges, which leave out its arguments.
function findScopes(outside, ownStart) {
  const start = outside.lastIndexOf(' ', ownStart - 1) + 1;
  const scopes = [...outside.slice(start, ownStart).matchAll(/([^:\0]*)(\0*)[^:]*::/g)];
  return scopes.reverse().map(({0: whole, 1: head, 2: blanks, index}) => {
    const from = start + index;
    return [[from, from + head.length], [from + head.length + blanks.length, from + whole.length]];
  });
}

// The word in which a name differs, or the word's end if it is long. A scope says less than what it
// leads to.
function rangeOfDifference(name, place, [ownStart, ownEnd]) {
  const before = name.slice(Math.max(0, place - 10), place);
  const isInOwnName = place >= ownStart && place < ownEnd;
  let start = place - before.match(isInOwnName ? /[A-Z]?[a-z\d]*$/ : /\w*$/)[0].length;
  if (place >= ownEnd)
    start += name.slice(start).match(/^((\w+|\(anonymous namespace\))::)*/)[0].length;
  return [start, start + name.slice(start).match(/^\W{0,2}\w{0,24}/)[0].length];
}

function planName(fn) {
  const name = names[fn], outside = blankArguments(name), own = findOwnName(name, outside);
  const places = findDifferences(fn), rangeOf = place => rangeOfDifference(name, place, own);
  return {
    own,
    scopes: findScopes(outside, own[0]),
    late: places.filter(place => place >= own[0]).map(rangeOf),
    early: places.filter(place => place < own[0] && outside[place] === '\0').map(rangeOf),
  };
}

// The ranges of the name, with an ellipsis for each gap that is longer than one.
function joinRanges(name, ranges) {
  let text = '', end = 0;
  for (const [from, to] of [...ranges, [name.length, name.length]].sort((a, b) => a[0] - b[0])) {
    text += from > end + 1 ? `…${name.slice(from, to)}` : name.slice(end, Math.max(end, to));
    end = Math.max(end, to);
  }
  return text;
}

function cutName(name, {own, scopes, late, early}, columns) {
  const kept = [];
  const keepAll = ranges =>
      joinRanges(name, [...kept, ...ranges]).length <= columns && kept.push(...ranges);
  // As much as fits, and says whether that is all.
  const keepStart = ([start, end], fewest = FEWEST_KEPT) => {
    for (let to = Math.min(end, start + columns); to >= Math.min(end, start + fewest); to--)
      if (keepAll([[start, to]])) return to === end;
    return false;
  };
  keepStart([own[0], Math.min(own[1], own[0] + Math.ceil(columns * OWN_NAME_SHARE))]);
  late.slice(0, 3).forEach(range => keepStart(range));
  keepStart(own);
  if (scopes.length) keepAll(scopes[0]);
  [...late.slice(3, 8), ...early.slice(0, 2)].forEach(range => keepAll([range]));
  scopes.every(keepAll);
  keepStart([own[0], name.length]);
  keepStart([0, own[0]], own[0]);
  return joinRanges(name, kept);
}

const namePlans = new Map(), shortNames = new Map();

export function shortName(fn, columns) {
  const name = names[fn], key = `${fn} ${columns}`;
  if (name.length <= columns) return name;
  if (shortNames.size > 1e5) shortNames.clear();
  if (!shortNames.has(key)) {
    const plan = namePlans.get(fn) ?? namePlans.set(fn, planName(fn)).get(fn);
    const start = `${name.slice(plan.own[0], plan.own[0] + columns - 1)}…`;
    shortNames.set(key, columns < FEWEST_COLUMNS ? start : cutName(name, plan, columns));
  }
  return shortNames.get(key);
}
