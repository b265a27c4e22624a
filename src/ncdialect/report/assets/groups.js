// The groups: the sentence at the top, a card for each, and their firmness at every number.

const MOST_WAVERING_LISTED = 5;

function listedSites(own, most) {
  const rest = own.length - most;
  return [joined(own.slice(0, most).map(siteLink), "; "), rest > 0 && ` and ${rest} more`];
}

function wavers(own, most) {
  if (!own.length) return `No ${nouns.row} wavers.`;
  const verb = own.length === 1 ? "wavers" : "waver";
  return [`${counted(own.length)} ${verb}: `, listedSites(own, most), "."];
}

function drawVerdict() {
  const { verdict, evidence, wavering, stays } = cut();
  const named = stays && state.groups > 1 && wavers(wavering, MOST_WAVERING_LISTED);
  refill(byId("verdict"), html("strong", {}, verdict), " ", evidence, " ", named);
}

function formShares(shares) {
  const piece = ([form, share]) =>
    html("span", { class: "piece" }, form, "\u00a0", html("small", {}, share));
  return joined(shares.map(piece), " ");
}

function explanationTables({ words, sounds }) {
  const header = [nouns.item, ...(wordNames.length ? ["Here", "Elsewhere"] : []), "Score"];
  const cell = (value) => (Array.isArray(value) ? formShares(value) : value);
  const wordRow = ([word, ...values]) => [wordLink(word), ...values.map(cell)];
  const soundRow = ([inside, outside, count, names]) => [
    inside,
    outside,
    count,
    examples(names, 0),
  ];
  const soundHeader = ["Here", "Elsewhere", "Words", "Clearest in"];
  return headed([
    words.length > 0 && [`${capitalised(nouns.item)}s`, table(header, words.map(wordRow), "words")],
    sounds.length > 0 && ["Sounds", table(soundHeader, sounds.map(soundRow), "sounds")],
  ]);
}

function groupCard(group) {
  const { number, size, paint, typical, firmness, overlap } = group;
  const members = everySite.filter((site) => cut().of[site] === number);
  members.sort((a, b) => byName(sites[a], sites[b]));
  const wavering = cut().wavering.filter((site) => cut().of[site] === number);
  const firm = firmness && [
    ` It is ${firmness}, with a mean overlap of ${overlap}%. `,
    wavers(wavering, 10),
  ];
  const explanation = data.explanations[group.cluster];
  const list = html("p", { class: "members" }, joined(members.map(siteLink), "; "));
  return html(
    "article",
    { style: `border-color: ${[paint].flat()[0]}` },
    html("h3", {}, swatch(paint), `Group ${number} `, html("small", {}, counted(size))),
    html(
      "p",
      {},
      `Its ${size === 1 ? "only" : "most typical"} ${nouns.row} is `,
      siteLink(typical),
      ".",
      firm,
    ),
    size > 1 && html("details", {}, html("summary", {}, `Its ${nouns.row}s`), list),
    explanation && explanationTables(explanation),
  );
}

function drawFirmness() {
  const chip = ({ number, paint, overlap, firmness }) => {
    const title = `Group ${number}: ${firmness}`;
    const kind = `piece chip ${firmness.replace(" ", "-")}`;
    return html("span", { class: kind, title }, swatch(paint), `${overlap}%`);
  };
  const row = ({ count, groups, wavering }) => [
    link(count, () => chooseGroups(count), { "aria-pressed": count === state.groups }),
    joined(groups.map(chip), " "),
    wavering.length,
  ];
  const header = ["Groups", "Mean overlap of each", `${nouns.row}s that waver`];
  refill(byId("firmness"), table(header, data.cuts.map(row)));
}

function drawAgreement() {
  const { agreement, count } = cut();
  const text = `Its ${count} groups agree with these at an adjusted Rand index of`;
  refill(
    byId("agreement"),
    agreement !== null && `${text} ${agreement.toFixed(3)}, where 1 is full agreement.`,
  );
}

function drawScalingKey() {
  const entry = ({ paint, number }) =>
    html("span", { class: "piece" }, swatch(paint), `Group ${number}`);
  refill(byId("scaling-key"), cut().groups.map(entry));
}

function drawMethods() {
  const { text, references } = cut().methods;
  refill(byId("methods"), text);
  refill(
    byId("references"),
    references.map((work) => html("li", {}, work)),
  );
}

function startGroups() {
  follow(["groups"], drawMethods);
  if (data.map) follow(["groups"], drawScalingKey);
  follow(["groups"], drawVerdict);
  follow(["groups"], () => refill(byId("cards"), cut().groups.map(groupCard)));
  if (byId("firmness")) follow(["groups"], drawFirmness);
  if (byId("agreement")) follow(["groups"], drawAgreement);
}
