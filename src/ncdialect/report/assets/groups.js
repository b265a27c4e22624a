// The groups: the sentences at the top, their borders, a card for each, and the comparisons.

const MOST_LISTED = 3;
const FIRST_BORDERS = 12;

/** Say something of some sites and name the first, given the words for one and for several. */
function sitesThat(own, one, several, most) {
  if (!own?.length) return null;
  const verb = own.length === 1 ? one : several;
  return [` ${counted(own.length)} ${verb}: `, someSites(own, most), "."];
}

function exceptions({ outliers, mixed, wavering }, most) {
  return [
    sitesThat(outliers, "is an outlier", "are outliers", most),
    sitesThat(mixed, "is a mixture of groups", "are mixtures of groups", most),
    sitesThat(wavering, "wavers", "waver", most),
  ];
}

/** Say how firm the groups are, the firmest first. */
function firmnessSentence() {
  const { groups, stays } = cut();
  if (!stays || groups.length === 1) return "";
  const kinds = new Map();
  for (const own of [...groups].sort((a, b) => (b.overlap ?? -1) - (a.overlap ?? -1))) {
    kinds.set(own.firmness, [...(kinds.get(own.firmness) ?? []), own.number]);
  }
  const clause = ([firmness, numbers]) => {
    const one = numbers.length === 1;
    const who =
      kinds.size === 1
        ? `the ${groups.length} groups`
        : numbers.length > 5
          ? `${numbers.length} groups`
          : `group${one ? "" : "s"} ${sentenceList(numbers.sort((a, b) => a - b))}`;
    const alone = one ? `a single ${nouns.row}` : `single ${nouns.row}s`;
    return `${who} ${one ? "is" : "are"} ${firmness ?? alone}`;
  };
  return ` ${capitalised([...kinds].map(clause).join("; "))}.`;
}

function drawVerdict() {
  const { summary, outliers, mixed } = cut();
  const [, first, rest] = summary.match(/^(.*?\.(?= |$))(.*)$/s) ?? [null, summary];
  refill(byId("finding"), html("strong", {}, first), rest);
  refill(
    byId("verdict").firstChild,
    exceptions({ outliers, mixed }, MOST_LISTED),
    firmnessSentence(),
  );
  if (byId("meaning")) byId("meaning").hidden = state.groups === 1;
}

function groupName(number) {
  return html(
    "span",
    { class: "piece" },
    swatch(cut().groups[number - 1].paint),
    `Group ${number}`,
  );
}

function drawBorders() {
  const { borders } = cut();
  const row = ({ first, second, step, low, high, verdict, pairs }) => [
    [groupName(first), " and ", groupName(second)],
    verdict === "sharp" ? html("strong", {}, verdict) : verdict,
    percent(step),
    `${percent(low)} to ${percent(high)}`,
    pairs,
  ];
  const header = ["Between", "Border", "Step", "Interval", "Pairs of neighbours"];
  byId("borders-part").hidden = !borders.length;
  refill(byId("borders"), longTable(header, borders, row, FIRST_BORDERS, "border"));
}

function formShares(shares) {
  const piece = ([form, share]) =>
    html("span", { class: "piece" }, form, "\u00a0", html("small", {}, percent(share)));
  return joined(shares.map(piece), " ");
}

function explanationTables({ words, sounds }) {
  const header = [nouns.item, ...(wordNames.length ? ["Here", "Elsewhere"] : []), "Score"];
  const usage = (value) => (Array.isArray(value) ? formShares(value) : value.toFixed(1));
  const wordRow = ([word, score, ...sides]) => [
    wordLink(word),
    ...sides.map(usage),
    score.toFixed(2).replace("-", "−"),
  ];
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
  const { number, size, paint, colour, typical, firmness, overlap } = group;
  const own = (some) => some?.filter((site) => cut().of[site] === number);
  const members = own(everySite).sort((a, b) => byName(sites[a], sites[b]));
  const [outliers, mixed, wavering] = [cut().outliers, cut().mixed, cut().wavering].map(own);
  const firm =
    firmness && state.groups > 1 && ` It is ${firmness}, with a mean overlap of ${overlap}%.`;
  const explanation = data.explanations[group.explanation];
  const list = html("p", { class: "members" }, joined(members.map(siteLink), "; "));
  return html(
    "article",
    { style: `border-color: ${colour}` },
    html("h3", {}, swatch(paint), `Group ${number} `, html("small", {}, counted(size))),
    html(
      "p",
      {},
      `Its ${size === 1 ? "only" : "most typical"} ${nouns.row} is `,
      siteLink(typical),
      ".",
      firm,
      exceptions({ outliers, mixed, wavering }, 10),
    ),
    size > 1 && html("details", {}, html("summary", {}, `Its ${nouns.row}s`), list),
    explanation && explanationTables(explanation),
  );
}

function drawFirmness() {
  const chip = ({ number, paint, overlap, firmness }) => {
    const title = `Group ${number}: ${firmness ?? `a single ${nouns.row}`}`;
    const kind = `piece chip ${firmness?.replace(" ", "-") ?? ""}`;
    return html("span", { class: kind, title }, swatch(paint), firmness ? `${overlap}%` : "single");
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
  const { rand, count } = cut();
  const text = `Its ${count} groups agree with these at an adjusted Rand index of`;
  const found = "usual" in rand && `${text} ${rand.usual.toFixed(3)}, where 1 is full agreement.`;
  refill(byId("agreement"), found);
}

function drawRand() {
  const { rand, count } = cut();
  const scores = [rand.known, rand["usual and known"]].filter((score) => score !== undefined);
  const name = `Your groups: adjusted Rand index with the ${count} found`;
  const cells = scores.length ? [name, ...scores.map((score) => score.toFixed(3))] : [];
  refill(
    byId("rand"),
    cells.map((cell) => html("td", {}, cell)),
  );
}

/** Count some sites in each group of the map. */
function groupCounts(own) {
  return cut().groups.map(({ number, paint }) => {
    const count = own.filter((site) => cut().of[site] === number).length;
    const parts = [swatch(paint), count, html("small", {}, ` in ${number} `)];
    return count > 0 && html("span", { class: "piece", title: `Group ${number}` }, parts);
  });
}

/** Set each of the user's groups against those of the map. */
function drawOwnGroups() {
  const row = ({ name }, n) => {
    const members = everySite.filter((site) => site < clustered && data.own.of[site] === n + 1);
    const within = cut().groups.map((group) => members.filter((site) => groupOf(site) === group));
    const most = within.reduce((a, b) => (b.length > a.length ? b : a));
    const others = within.filter((own) => own !== most).flat();
    return [name, groupCounts(members), someSites(others)];
  };
  const header = [
    "Your group",
    `Its ${nouns.row}s in each of the ${state.groups} groups on the map`,
    "Not with most of their own",
  ];
  refill(byId("own-groups"), table(header, data.own.groups.map(row)));
}

function drawScalingKey() {
  const dotted = cut().outliers.length > 0 && [swatch({ dots: SOFT }), "Outliers"];
  refill(
    byId("scaling-key"),
    cut().groups.map(({ number }) => groupName(number)),
    dotted,
  );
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
  follow(["groups"], drawBorders);
  follow(["groups"], () => refill(byId("cards"), cut().groups.map(groupCard)));
  if (byId("firmness")) follow(["groups"], drawFirmness);
  if (byId("agreement")) follow(["groups"], drawAgreement);
  if (byId("rand")) follow(["groups"], drawRand);
  if (data.own?.groups.length) follow(["groups"], drawOwnGroups);
}
