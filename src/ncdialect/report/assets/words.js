// The chosen word: where each of its forms is said, or how often each text uses it.

const FIRST_FORMS = 12;
const FIRST_SITES = 6;
const PICKED_OUT = "#b2182b";
const PASSED_OVER = "#ececec";
const formStarts = data.forms && offsets(data.forms.perItem);
const cellStarts = data.forms && offsets(data.forms.perCell);

function between(start, stop) {
  return Array.from({ length: stop - start }, (_, n) => start + n);
}

/** Return the numbers of a word's forms. */
function formsOf(word) {
  return between(formStarts[word], formStarts[word + 1]);
}

/** Return a site's forms for a word. A form that was given twice is there twice. */
function cellOf(word, site) {
  const cell = word * sites.length + site;
  const rows = between(cellStarts[cell], cellStarts[cell + 1]);
  return rows.map((row) => formStarts[word] + data.forms.said[row]);
}

function cellText(word, site) {
  return [...new Set(cellOf(word, site))].map((form) => data.forms.texts[form]).join(" / ");
}

function formColour(form) {
  return palette.forms[data.forms.colour[form]];
}

/** Return [form, its sites] for each form of a word, commonest first. */
function spreadOf(word) {
  const spread = new Map(formsOf(word).map((form) => [form, []]));
  for (const site of everySite) {
    for (const form of new Set(cellOf(word, site))) spread.get(form).push(site);
  }
  return [...spread].filter(([, own]) => own.length).sort((a, b) => b[1].length - a[1].length);
}

/** Similar forms may share a colour. One of them, the head, names it in the legend. */
function formEntries(word) {
  const { texts, colour, heads } = data.forms;
  const spread = spreadOf(word);
  const entry = (paint, name, forms) => {
    const where = new Set(forms.flatMap(([, own]) => own));
    return [paint, `${name}: ${counted(where.size)}`];
  };
  if (state.form !== null) {
    const alone = spread.filter(([form]) => form === state.form);
    return [entry(PICKED_OUT, texts[state.form], alone), [PASSED_OVER, `another ${nouns.form}`]];
  }
  return [...palette.forms.keys(), 0].slice(1).flatMap((place) => {
    const forms = spread.filter(([form]) => colour[form] === place);
    if (!forms.length) return [];
    const [head] = forms.find(([form]) => heads[form]) ?? forms[0];
    const several = place
      ? `${texts[head]} and ${forms.length - 1} like it`
      : `${forms.length} other ${nouns.form}s`;
    return [entry(palette.forms[place], forms.length > 1 ? several : texts[head], forms)];
  });
}

function formsLook() {
  const { word, form: chosen } = state;
  const cells = everySite.map((site) => cellOf(word, site));
  const colour = (form) =>
    chosen === null ? formColour(form) : form === chosen ? PICKED_OUT : PASSED_OVER;
  const paints = cells.map((cell) => [...new Set(cell.map(colour))].sort());
  const isHead = (form) => data.forms.heads[form];
  const empty = cells.filter((cell) => !cell.length).length;
  const lacking = empty ? [[palette.blank, `no ${nouns.form}: ${counted(empty)}`]] : [];
  return {
    paint: (site) => (paints[site].length ? paints[site] : palette.blank),
    // Where room is short, only the forms that the legend does not spell out.
    caption: (site, roomy) => (roomy || !cells[site].every(isHead) ? cellText(word, site) : ""),
    detail: (site) => cellText(word, site) || `no ${nouns.form}`,
    legend: {
      title: `${capitalised(nouns.form)}s of “${wordNames[word]}”`,
      entries: [...formEntries(word), ...lacking],
      notes: [paints.some((own) => own.length > 1) && `Stripes: several ${nouns.form}s.`],
    },
  };
}

/** Return how often a site's text has a word, in a thousand words. */
function rateOf(word, site) {
  return (1000 * data.rates.counts[word * sites.length + site]) / data.rates.lengths[site];
}

function ratesLook() {
  const rates = everySite.map((site) => rateOf(state.word, site));
  const [, high] = extent(rates);
  return {
    paint: (site) => shade(palette.rates, rates[site], 0, high),
    detail: (site) => isFinite(rates[site]) && `${rates[site].toFixed(1)} in 1,000 words`,
    legend: {
      title: `“${wordNames[state.word]}” in 1,000 words`,
      ramp: { shades: palette.rates, ends: ["0", high.toFixed(1)] },
    },
  };
}

const wordLook = data.forms ? formsLook : ratesLook;

function someSites(own, first = FIRST_SITES) {
  const box = html("span");
  const show = (count) => {
    const rest = own.length - count;
    const more = rest > 0 && [" and ", link(`${rest} more`, () => show(own.length))];
    refill(box, joined(own.slice(0, count).map(siteLink), "; "), more);
  };
  show(first);
  return box;
}

function formRow([form, own]) {
  const click = () => update({ form: form === state.form ? null : form, view: "word" });
  const name = link(data.forms.texts[form], click, { "aria-pressed": form === state.form });
  return [[swatch(formColour(form)), name], own.length, groupCounts(own), someSites(own)];
}

function drawWord() {
  const box = byId("word");
  box.hidden = state.word === null || !data.forms;
  if (box.hidden) return refill(box);
  const spread = spreadOf(state.word);
  const header = [nouns.form, `${nouns.row}s`, "By group", "Where"];
  return refill(
    box,
    html("h3", {}, `“${wordNames[state.word]}” has ${counted(spread.length, nouns.form)}`),
    html(
      "p",
      { class: "aside on-screen" },
      `Choose a ${nouns.form} to see it alone. Zoom in to read each ${nouns.row}'s on the map.`,
    ),
    longTable(header, spread, formRow, FIRST_FORMS, nouns.form),
  );
}
