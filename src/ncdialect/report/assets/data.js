// What Python worked out. Sites are numbered: first those in the tree, then those beside it.

const ARRAYS = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Wrap right-to-left text in Unicode's isolates, or it would reorder the text around it. */
function isolated(text) {
  return RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text;
}

/** Return text as it was typed. */
function bare(text) {
  return text.replace(/[\u2068\u2069]/g, "");
}

function unpacked(key, value) {
  if (typeof value === "string") return key === "base64" ? value : isolated(value);
  if (!value?.base64) return value?.dtype ? [] : value;
  const text = atob(value.base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ARRAYS[value.dtype](bytes.buffer);
}

const data = JSON.parse(document.getElementById("data").textContent, unpacked);
const { clustered, palette, nouns } = data;
const everySite = [...data.labels.keys()];
// Where the rows are speakers, each is shown with its home, and `homes` lists the rows of each.
const sites = data.labels.map((label, site) =>
  data.homes[site] && data.homes[site] !== label ? `${label} (${data.homes[site]})` : label,
);
const homeNames = [...new Set(data.homes)];
const homes = homeNames.map(() => []);
data.homes.forEach((name, site) => homes[homeNames.indexOf(name)].push(site));
// What can be chosen is numbered too: the sites, and after them the homes.
const choiceNames = [...sites, ...homeNames];
const wordNames = (data.forms ?? data.rates)?.names ?? [];
const wordNumbers = new Map(wordNames.map((name, word) => [name, word]));
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/** Return where each of several runs starts when they lie end to end, and the total. */
function offsets(lengths) {
  const starts = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, run) => (starts[run + 1] = starts[run] + length));
  return starts;
}

function isHome(choice) {
  return choice >= sites.length;
}

function rowsOf(choice) {
  return homes[choice - sites.length] ?? [choice];
}

function roleOf(site) {
  return site === data.reference ? "the reference" : "set aside";
}

/** Return the nearest sites, as [site, exact distance]. Foreign speech is near none. */
function nearestTo(site) {
  if (data.foreign.includes(site)) return [];
  const { count, others, apart } = data.nearest;
  const places = Array.from({ length: count }, (_, rank) => site * count + rank);
  return places.map((at) => [others[at], apart[at]]).filter(([, value]) => isFinite(value));
}

/** Look a pair up in rounded values, which are the upper triangle, row by row. */
function levelOf({ low, step, levels }, a, b) {
  const row = Math.min(a, b);
  return low + step * levels[row * clustered - (row * (row + 1)) / 2 + Math.max(a, b) - row - 1];
}

/** Return a rounded distance, or NaN. */
function distance(a, b) {
  if (a === b) return 0;
  if (a < clustered && b < clustered) return levelOf(data.distances, a, b);
  return data.beside[Math.max(a, b) - clustered][Math.min(a, b)] ?? NaN;
}

/** Return the mean distance between two lists of sites, or among the sites of one. */
function meanDistance(ours, theirs) {
  const pairs = ours.flatMap((a) => theirs.filter((b) => b !== a).map((b) => distance(a, b)));
  const known = pairs.filter(isFinite);
  return sum(known) / known.length;
}

function sum(values) {
  return [...values].reduce((total, value) => total + value, 0);
}

function figure(value) {
  return value.toFixed(data.distances.digits);
}

/** Write a distance exactly where the page has it exactly, and else say that it is rounded. */
function distanceText(a, b) {
  const near = (from, to) => nearestTo(from).find(([other]) => other === to);
  const exact = near(a, b) ?? near(b, a);
  const value = exact ? exact[1] : distance(a, b);
  if (!isFinite(value)) return "not measured";
  const { coarse, digits } = data.distances;
  const rounded = coarse && !exact && Math.max(a, b) < clustered;
  return rounded ? `about ${value.toFixed(Math.max(digits - 1, 0))}` : figure(value);
}

function percent(share) {
  return `${Math.round(100 * share) || 0}%`.replace("-", "−");
}

function counted(count, noun = nouns.row) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function extent(values) {
  const known = values.filter((value) => isFinite(value));
  return [
    known.reduce((a, b) => Math.min(a, b), Infinity),
    known.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
}

function shade(shades, value, low, high) {
  if (!isFinite(value)) return palette.blank;
  const along = Math.min(Math.max((value - low) / (high - low || 1), 0), 1);
  return shades[Math.round(along * (shades.length - 1))];
}
