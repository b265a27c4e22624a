// The one state that every part of the page follows. It is kept in the address.

const START = {
  groups: data.groupCount,
  view: "groups",
  site: null,
  other: null,
  word: null,
  form: null,
};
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

/** Return the nearest state that the page can show. */
function settled(wanted) {
  const next = { ...wanted };
  if (!data.cuts.some(({ count }) => count === next.groups)) next.groups = START.groups;
  if (next.site === null) [next.site, next.other] = [next.other, null];
  if (next.other === next.site) next.other = null;
  if (next.word === null) next.form = null;
  const view = VIEWS.get(next.view);
  if (!view || next[view.needs] === null) next.view = START.view;
  return next;
}

function update(change) {
  const next = settled({ ...state, ...change });
  const changed = Object.keys(next).filter((key) => next[key] !== state[key]);
  Object.assign(state, next);
  history.replaceState(null, "", `#${address()}`);
  redraw(changed);
}

function chooseGroups(groups) {
  const showsGroups = ["firmness", "word", "borders", "own"].includes(state.view);
  update({ groups, view: showsGroups ? state.view : "groups" });
}

function chooseSite(site) {
  const measuring = site !== null && state.view === "groups";
  update({ site, view: measuring ? "distance" : state.view });
}

/** A first click chooses a site and a later one its partner. A click on either lets it go. */
function clickSite(site) {
  if (state.site === null) chooseSite(site);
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
    site: sites[state.site],
    with: sites[state.other],
    word: wordNames[state.word],
    form: data.forms?.texts[state.form],
  };
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([key, value]) => [key, bare(String(value))]));
}

function addressed() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  const values = new Map(given.map(([key, value]) => [key, isolated(value)]));
  const site = (key) => (sites.includes(values.get(key)) ? sites.indexOf(values.get(key)) : null);
  const word = wordNumbers.get(values.get("word")) ?? null;
  const forms = word !== null && data.forms ? formsOf(word) : [];
  return settled({
    groups: Number(values.get("groups")),
    view: values.get("view"),
    site: site("site"),
    other: site("with"),
    word,
    form: forms.find((form) => data.forms.texts[form] === values.get("form")) ?? null,
  });
}
