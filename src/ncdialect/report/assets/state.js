// The one state that every part of the page follows. The address keeps it, so Back undoes a step.

const START = {
  groups: data.groupCount,
  view: "groups",
  site: null,
  other: null,
  home: null,
  word: null,
  form: null,
};
const CHOICES = ["site", "other", "home"];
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
  if (next.site === null) [next.site, next.other] = [next.other, null];
  if (next.other === next.site) next.other = null;
  if (next.site !== null) next.home = null;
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
  else if (chose("site", "other", "home")) showResult(byId("result"));
}

/** Return the sites that are chosen: one, a pair, or the speakers of one home. */
function chosenSites() {
  return homes[state.home] ?? [state.site, state.other].filter((site) => site !== null);
}

function chooseGroups(groups) {
  const showsGroups = ["mixtures", "firmness", "word", "borders", "own"].includes(state.view);
  update({ groups, view: showsGroups ? state.view : "groups" });
}

/** Choose a `site` or a `home`. The map of groups gives way to the distances from it. */
function measureFrom(choice) {
  update({ ...choice, view: state.view === "groups" ? "distance" : state.view });
}

function chooseHome(home) {
  measureFrom({ home, site: null, other: null });
}

/** A first click chooses a site and a later one its partner. A click on either lets it go. */
function clickSite(site) {
  if (state.site === null) measureFrom({ site });
  else if (site === state.site) update({ site: null });
  else update({ other: site === state.other ? null : site });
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
    home: homeNames[state.home],
    word: wordNames[state.word],
    form: data.forms?.texts[state.form],
  };
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([key, value]) => [key, bare(String(value))]));
}

function addressed() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  const values = new Map(given.map(([key, value]) => [key, isolated(value)]));
  const among = (names, key) =>
    names.includes(values.get(key)) ? names.indexOf(values.get(key)) : null;
  const word = wordNumbers.get(values.get("word")) ?? null;
  const forms = word !== null && data.forms ? formsOf(word) : [];
  return {
    groups: Number(values.get("groups")),
    view: values.get("view"),
    site: among(data.labels, "site"),
    other: among(data.labels, "with"),
    home: among(homeNames, "home"),
    word,
    form: forms.find((form) => data.forms.texts[form] === values.get("form")) ?? null,
  };
}
