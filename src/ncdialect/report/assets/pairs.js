// The chosen pair: the words and sounds in which two sites differ, the largest share first.

const FIRST_ROWS = 12;
const EXAMPLES = 3;

function largestFirst(rows) {
  return rows.filter(({ share }) => share > 0).sort((x, y) => y.share - x.share);
}

function shareCell({ share }, [largest]) {
  const bar = svg("rect", {
    width: (36 * share) / largest.share,
    height: 8,
    y: 1,
    fill: "#8aa4b8",
  });
  const text = share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
  return html("span", { class: "share" }, text, svg("svg", { width: 36, height: 10 }, bar));
}

function examples(names, count) {
  const rest = count - Math.min(names.length, EXAMPLES);
  return [joined(names.slice(0, EXAMPLES).map(wordLink)), rest > 0 && ` and ${rest} more`];
}

function formDifferences(a, b) {
  const { exact, words: compared, sounds: changes } = comparedForms(a, b);
  const [words, sounds] = [compared, changes].map(largestFirst);
  const both = ({ word }) => [wordLink(wordNames[word]), cellText(word, a), cellText(word, b)];
  const wordRow = (own) => [...both(own), shareCell(own, words)];
  const soundRow = (own) => [
    ...own.sounds,
    examples([...own.words], own.words.size),
    shareCell(own, sounds),
  ];
  const names = [sites[a], sites[b]];
  const header = [capitalised(nouns.item), ...names, "Share"];
  return {
    summary: `They differ in ${words.length} of the ${counted(compared.length, nouns.item)} that both have.`,
    meaning: exact
      ? "A share is a part of the distance between the two."
      : `A share is a part of all that differs, with every ${nouns.item} counting alike. The distance itself may weigh them otherwise.`,
    leading: words.slice(0, EXAMPLES).map(both),
    tables: words.length > 0 && [
      [`${capitalised(nouns.item)}s`, longTable(header, words, wordRow, FIRST_ROWS, nouns.item)],
      data.forms.sounds.shown && [
        "Sounds",
        longTable([...names, "In", "Share"], sounds, soundRow, FIRST_ROWS, "correspondence"),
      ],
    ],
  };
}

function rateDifferences(a, b) {
  const { exact, words: compared } = comparedRates(a, b);
  const words = largestFirst(compared);
  const both = ({ word }) => [
    wordLink(wordNames[word]),
    ...[a, b].map((site) => rateOf(word, site).toFixed(1)),
  ];
  const row = (own) => [...both(own), ...(exact ? [shareCell(own, words)] : [])];
  const header = ["Word", sites[a], sites[b], ...(exact ? ["Share"] : [])];
  const side = (more, less) => {
    const own = words.filter(({ word }) => rateOf(word, more) > rateOf(word, less));
    return [`More often at ${sites[more]}`, longTable(header, own, row, FIRST_ROWS, "word")];
  };
  const whole = percent(sum(words.map(({ share }) => share)));
  return {
    summary: words.length > 0 && "They differ most in these, by uses in 1,000 words:",
    meaning: [
      "The figures are uses in 1,000 words.",
      exact &&
        ` A share is a part of the distance. These words make up ${whole} of it, and letters and any rarer words the rest.`,
    ],
    leading: words.slice(0, EXAMPLES).map(both),
    tables: words.length > 0 && [side(a, b), side(b, a)],
  };
}

function differences() {
  if (choices().length < 2 || choices().some(isHome) || !wordNames.length) return null;
  return (data.forms ? formDifferences : rateDifferences)(state.site, state.other);
}

function headed(tables) {
  const parts = tables
    .filter(Boolean)
    .map(([name, body]) => html("div", {}, html("h4", {}, name), body));
  return html("div", { class: "two" }, parts);
}

function drawPair(found) {
  byId("pair").hidden = !found?.tables;
  refill(byId("pair-title"), found && `How ${sites[state.site]} and ${sites[state.other]} differ`);
  refill(byId("pair-meaning"), found?.meaning);
  refill(byId("pair-tables"), found?.tables && headed(found.tables));
}
