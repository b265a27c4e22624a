// The controls that set the state: buttons, and boxes that search for a site or a word.

const MOST_SUGGESTIONS = 600;

/** The Latin letters that Unicode does not take apart into a plain letter and a mark. */
const PLAIN_LETTERS = {
  ...{ æ: "ae", œ: "oe", ß: "ss", þ: "th", ø: "o", ł: "l", đ: "d", ð: "d" },
  ...{ ħ: "h", ı: "i", ŧ: "t", ŋ: "n", ə: "e", ɛ: "e", ɔ: "o", ɓ: "b", ɗ: "d", ƙ: "k" },
};

/** Return a name as it is searched for, so that Tromso and Tromsoe both find Tromsø. */
function folded(name) {
  const letters = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{P}\sʻʼʾʿ]/gu, "");
  return letters
    .replace(/[^a-z]/gu, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/([aou])e|(a)a/g, "$1$2");
}

/**
 * Let an input search `options` of { name, text, choose }. It shows the name that `current`
 * returns. Typing changes nothing until Enter, Tab or a click takes an option, or an empty box is
 * left, which calls `clear`. `reason` says why a text may match no option.
 */
function searchBox(id, { options, current, clear, reason }) {
  const [input, list] = [byId(`find-${id}`), byId(`found-${id}`)];
  const entries = options.map((own) => ({ ...own, key: folded(bare(own.name)) }));
  entries.sort((a, b) => byName(a.name, b.name));
  let [found, active] = [[], -1];
  const close = () => {
    list.hidden = true;
    input.value = bare(current() ?? "");
    input.setAttribute("aria-expanded", false);
    input.removeAttribute("aria-activedescendant");
  };
  const pick = (choose) => {
    close();
    choose();
  };
  const commit = () => {
    if (!list.hidden && found[active]) pick(found[active].choose);
    else if (!input.value.trim()) pick(clear);
  };
  const highlight = (place) => {
    active = Math.min(Math.max(place, 0), found.length - 1);
    found.forEach((_, n) => list.children[n].setAttribute("aria-selected", n === active));
    list.children[active]?.scrollIntoView({ block: "nearest" });
    if (found.length) input.setAttribute("aria-activedescendant", `${id}-${active}`);
  };
  const suggest = (typed) => {
    const text = folded(typed);
    const rank = ({ name, key }) =>
      [
        bare(name) === typed,
        bare(name).toLowerCase() === typed.toLowerCase(),
        key === text,
        key.startsWith(text),
        true,
      ].indexOf(true);
    const fits = ({ name, key }) => (text ? key.includes(text) : name.includes(typed));
    const matches = entries.filter(fits).sort((a, b) => rank(a) - rank(b));
    found = matches.slice(0, MOST_SUGGESTIONS);
    const row = ({ name, text, choose }, place) =>
      html("li", { role: "option", id: `${id}-${place}`, click: () => pick(choose) }, text ?? name);
    const rest = matches.length
      ? matches.length > found.length && "Type to find the others."
      : reason;
    refill(list, found.map(row), rest && html("li", { class: "aside", role: "status" }, rest));
    list.hidden = false;
    input.setAttribute("aria-expanded", true);
    active = -1;
    if (typed) highlight(0);
  };
  const keyActions = new Map([
    ["ArrowDown", () => (list.hidden ? suggest("") : highlight(active + 1))],
    ["ArrowUp", () => highlight(active - 1)],
    ["Escape", close],
    ["Enter", commit],
  ]);
  const listeners = {
    click: () => {
      if (!list.hidden) return;
      input.select();
      suggest("");
    },
    input: () => suggest(input.value.trim()),
    blur: () => {
      // A name that was typed in full counts, as when a phone's keyboard is closed.
      if (list.hidden || !found[active] || found[active].key === folded(input.value)) commit();
      close();
    },
    keydown: (event) => {
      if (event.isComposing) return;
      if (event.key === "Tab") {
        commit();
        focusOn(input);
      } else if (keyActions.has(event.key)) {
        event.preventDefault();
        keyActions.get(event.key)();
      }
    },
  };
  filled(input, listeners, []);
  // Pressing in the list must not take the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  follow(Object.keys(START), () => list.hidden && close());
}

function startSearching() {
  const among = (names, take) => names.map((name, n) => ({ name, choose: () => take(n) }));
  const reason = `None of the ${counted(sites.length)} has that in its name.`;
  for (const key of CHOICES) {
    const options = among(choiceNames, (choice) => choose(key, choice));
    const wholeHomes = options.splice(sites.length).map((option, home) => ({
      ...option,
      text: [option.name, html("small", {}, ` site, ${counted(homes[home].length)}`)],
    }));
    searchBox(key, {
      options: [...wholeHomes, ...options],
      current: () => choiceNames[state[key]],
      clear: () => update({ [key]: null }),
      reason,
    });
  }
  if (!wordNames.length) return;
  const held = counted(wordNames.length, nouns.item);
  searchBox("word", {
    options: among(wordNames, chooseWord),
    current: () => wordNames[state.word],
    clear: () => chooseWord(null),
    reason: data.rates
      ? `This page holds only the ${held} that are commonest in the texts, and that is not among them.`
      : `That is not among the ${held} compared. Search by a ${nouns.item}'s name in the atlas, not by a ${nouns.form}.`,
  });
}

/** Copy an element's text. Unlike the clipboard's own interface, this works on any address. */
function offerCopying(button) {
  const label = button.textContent;
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(byId(button.dataset.copies));
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
  });
  button.addEventListener("blur", () => (button.textContent = label));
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
  const { typical, explanation } = cut().groups[0];
  const examples = {
    site: typical,
    word: wordNumbers.get(data.explanations[explanation]?.words[0]?.[0]) ?? 0,
  };
  const [key] = lacks(state, VIEWS.get(view)) ? VIEWS.get(view).needs : [];
  update({ view, ...(key && { [key]: examples[key] }) });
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
  startSearching();
  document.querySelectorAll("[data-copies]").forEach(offerCopying);
  // The address holds the state, so a link to a section must leave it alone.
  for (const anchor of document.querySelectorAll("a[href^='#']")) {
    anchor.addEventListener("click", (event) => {
      event.preventDefault();
      reveal(anchor.hash.slice(1));
    });
  }
  const numbers = new Map(data.labels.map((label, site) => [bare(label), site]));
  for (const name of document.querySelectorAll("[data-name]")) {
    name.replaceWith(siteLink(numbers.get(name.dataset.name)));
  }
}
