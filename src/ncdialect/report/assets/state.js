// The one state that every part of the page follows. The address keeps it, so Back undoes a step.

const START = {
  groups: data.groupCount,
  view: "groups",
  site: null,
  other: null,
  word: null,
  form: null,
};
const CHOICES = ["site", "other"]; // the two boxes, each with a site, a home or nothing
const state = { ...START };
const followers = [];
let printing = false;

/** Call `draw` at the start, and whenever one of the keys, or the "width" of the page, changes. */
function follow(keys, draw) {
  followers.push({ keys, draw });
}

function redraw(changed) {
  for (const { keys, draw } of followers) {
    if (!changed || keys.some((key) => changed.includes(key))) draw();
  }
}

function cut() {
  return data.cuts.find(({ count }) => count === state.groups);
}

/** Return a site's group, if it is in the tree. */
function groupOf(site) {
  return cut().groups[cut().of[site] - 1];
}

/** Return the group that the analysis places a site beside, if it gives it any. */
function placeOf(site) {
  return cut().groups[cut().beside[site - clustered].group - 1];
}

const outlierSets = new Map(data.cuts.map(({ count, outliers }) => [count, new Set(outliers)]));

function isOutlier(site) {
  return outlierSets.get(state.groups).has(site);
}

/** Return [group, percent] for each group that a clustered site has a share of, largest first. */
function sharesOf(site) {
  const { groups, shares } = cut();
  const own = groups.map((group, n) => [group, shares[site * groups.length + n]]);
  return own.filter(([, share]) => share > 0).sort((a, b) => b[1] - a[1]);
}

/** Return the nearest state that the page can show. */
function settled(wanted) {
  const next = { ...wanted };
  if (!data.cuts.some(({ count }) => count === next.groups)) next.groups = START.groups;
  if (next.other === next.site) next.other = null;
  if (next.word === null) next.form = null;
  const view = VIEWS.get(next.view);
  if (!view || lacks(next, view)) next.view = START.view;
  return next;
}

/** Tell whether a state has none of the choices that a view can be drawn from. */
function lacks(own, { needs }) {
  return Boolean(needs) && needs.every((key) => own[key] === null);
}

/** Move to a state, and return the keys that changed. */
function enter(wanted) {
  const next = settled(wanted);
  const changed = Object.keys(next).filter((key) => next[key] !== state[key]);
  Object.assign(state, next);
  return changed;
}

/** Take a step of the reader's, and bring what it chose into view. */
function update(change) {
  const changed = enter({ ...state, ...change });
  if (changed.length) history.pushState(null, "", `#${address()}`);
  redraw(changed);
  const chose = (...keys) => keys.some((key) => (change[key] ?? null) !== null);
  if (chose("word", "form")) showResult(byId("map"));
  else if (chose(...CHOICES)) showResult(byId("result"), rowsOf(change.other ?? change.site));
}

/** Return what is in the two boxes. If the first is empty, the second stands alone. */
function choices() {
  return [state.site, state.other].filter((choice) => choice !== null);
}

/** Return the sites that are chosen, with the speakers of a home in its place. */
function chosenSites() {
  return [...new Set(choices().flatMap(rowsOf))];
}

function chooseGroups(groups) {
  const showsGroups = ["mixtures", "firmness", "word", "borders", "own"].includes(state.view);
  update({ groups, view: showsGroups ? state.view : "groups" });
}

/** Fill one box. With a first choice, the map of groups gives way to the distances from it. */
function choose(key, choice) {
  const measures = state.view === "groups" && (key === "site" || !choices().length);
  update({ [key]: choice, view: measures ? "distance" : state.view });
}

/** A click fills the first box if it is empty, and else the second. Another click lets go. */
function clickSite(choice) {
  const held = CHOICES.find((key) => state[key] === choice);
  if (held) update({ [held]: null });
  else choose(state.site === null ? "site" : "other", choice);
}

function chooseWord(word) {
  update({ word, form: null, view: word === null ? state.view : "word" });
}

// The address holds names rather than numbers, so that a link outlives a new run.
function address() {
  const values = {
    groups: state.groups,
    view: state.view,
    site: data.labels[state.site],
    with: data.labels[state.other],
    home: homeNames[(state.site ?? -1) - sites.length],
    "with-home": homeNames[(state.other ?? -1) - sites.length],
    word: wordNames[state.word],
    form: data.forms?.texts[state.form],
  };
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([key, value]) => [key, bare(String(value))]));
}

function addressed() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  const values = new Map(given.map(([key, value]) => [key, isolated(value)]));
  const among = (names, key, first = 0) =>
    names.includes(values.get(key)) ? first + names.indexOf(values.get(key)) : null;
  const word = wordNumbers.get(values.get("word")) ?? null;
  const forms = word !== null && data.forms ? formsOf(word) : [];
  return {
    groups: Number(values.get("groups")),
    view: values.get("view"),
    site: among(data.labels, "site") ?? among(homeNames, "home", sites.length),
    other: among(data.labels, "with") ?? among(homeNames, "with-home", sites.length),
    word,
    form: forms.find((form) => data.forms.texts[form] === values.get("form")) ?? null,
  };
}
