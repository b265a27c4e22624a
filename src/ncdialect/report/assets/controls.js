// The controls that set the state: buttons, and boxes that search for a site or a word.

const MOST_SUGGESTIONS = 600;

/** Return a name as it is searched for: without case or accents. */
function folded(name) {
  return name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

/** Let an input search `names`. It shows `state[key]`, and calls `choose` with a number or null. */
function searchBox(key, shown, choose, homes = {}) {
  const names = shown.map(bare);
  const input = byId(`find-${key}`);
  const list = byId(`found-${key}`);
  const keys = names.map(folded);
  const homeKeys = names.map((_, n) => folded(homes[n] ?? ""));
  const sorted = [...names.keys()].sort((a, b) => byName(names[a], names[b]));
  let [found, active] = [[], 0];
  const close = () => {
    list.hidden = true;
    input.value = names[state[key]] ?? "";
    input.setAttribute("aria-expanded", false);
    input.removeAttribute("aria-activedescendant");
  };
  const pick = (number) => {
    choose(number);
    close();
  };
  const highlight = (place) => {
    active = Math.min(Math.max(place, 0), found.length - 1);
    [...list.children].forEach((row, n) => row.setAttribute("aria-selected", n === active));
    list.children[active]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `${key}-${active}`);
  };
  const suggest = (typed) => {
    const text = folded(typed.trim());
    const rank = (n) =>
      names[n] === typed.trim() ? 0 : keys[n] === text ? 1 : keys[n].startsWith(text) ? 2 : 3;
    const fits = (n) => keys[n].includes(text) || homeKeys[n].includes(text);
    const matches = sorted.filter(fits).sort((a, b) => rank(a) - rank(b));
    found = matches.slice(0, MOST_SUGGESTIONS);
    const row = (n, place) =>
      html("li", { role: "option", id: `${key}-${place}`, click: () => pick(n) }, shown[n]);
    const rest = matches.length
      ? matches.length > found.length && "Type to find the others."
      : "Nothing matches.";
    refill(list, found.map(row), rest && html("li", { class: "aside" }, rest));
    list.hidden = false;
    input.setAttribute("aria-expanded", true);
    active = -1;
    if (text) highlight(0);
  };
  const keyActions = new Map([
    ["ArrowDown", () => (list.hidden ? suggest("") : highlight(active + 1))],
    ["ArrowUp", () => highlight(active - 1)],
    ["Escape", close],
    [
      "Enter",
      () => (!list.hidden && active >= 0 ? pick(found[active]) : input.value || pick(null)),
    ],
  ]);
  const listeners = {
    click: () => {
      if (!list.hidden) return;
      input.select();
      suggest("");
    },
    input: () => {
      if (!input.value) choose(null);
      suggest(input.value);
    },
    blur: close,
    keydown: (event) => {
      if (!keyActions.has(event.key) || event.isComposing) return;
      event.preventDefault();
      keyActions.get(event.key)();
    },
  };
  filled(input, listeners, []);
  // Pressing in the list must not take the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  follow([key], () => list.hidden && close());
}

/** Make a row of buttons, of which the one for `state[key]` is pressed. */
function buttonRow(id, key, choices, choose) {
  const buttons = choices.map(([value, name]) =>
    html("button", { type: "button", "data-value": value, click: () => choose(value) }, name),
  );
  refill(byId(id), buttons);
  follow([key], () => {
    buttons.forEach((button, n) =>
      button.setAttribute("aria-pressed", choices[n][0] === state[key]),
    );
  });
}

/** A view that needs a site or a word starts from the first group's, until one is chosen. */
function chooseView(view) {
  const { typical, cluster } = cut().groups[0];
  const examples = {
    site: typical,
    word: wordNumbers.get(data.explanations[cluster]?.words[0]?.[0]) ?? 0,
  };
  const { needs } = VIEWS.get(view);
  update({ view, ...(needs && { [needs]: state[needs] ?? examples[needs] }) });
}

function startControls() {
  buttonRow(
    "counts",
    "groups",
    data.cuts.map(({ count }) => [count, count]),
    chooseGroups,
  );
  buttonRow(
    "views",
    "view",
    [...VIEWS].map(([view, { name }]) => [view, name]),
    chooseView,
  );
  const first = (site) => (site === null ? update({ site, other: null }) : chooseSite(site));
  searchBox("site", sites, first, data.homes);
  searchBox("other", sites, (other) => update({ other }), data.homes);
  if (wordNames.length) searchBox("word", wordNames, chooseWord);
  // The address holds the state, so a link to a section must leave it alone.
  for (const anchor of document.querySelectorAll("a[href^='#']")) {
    anchor.addEventListener("click", (event) => {
      event.preventDefault();
      reveal(anchor.hash.slice(1));
    });
  }
  for (const name of document.querySelectorAll("[data-name]")) {
    name.replaceWith(siteLink(Number(name.dataset.name)));
  }
}
