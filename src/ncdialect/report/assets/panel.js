// The panel beside the map: the chosen site, its partner and its nearest.

function standing(site) {
  const group = groupOf(site);
  if (!group) {
    const { why } = cut().beside[site - clustered];
    const near = placeOf(site);
    return [
      site === data.reference ? `${capitalised(why)}.` : `Set aside: ${why}.`,
      near
        ? [" It is nearest to ", swatch(near.paint), `group ${near.number}.`]
        : " It has no group.",
    ];
  }
  const kind = isOutlier(site) ? "An outlier, only counted with group" : "Group";
  const stays = group.size > 1 && cut().stays?.[site];
  const wavers = cut().wavering?.includes(site) ? "It wavers, and stays" : "It stays";
  return [
    swatch(groupPaint(site)),
    `${kind} ${group.number} of ${state.groups}.`,
    Number.isInteger(stays) && ` ${wavers} there in ${stays}% of the runs.`,
    !isOutlier(site) && sharesOf(site)[0][1] < 95 && ` Its mixture: ${sharesText(site)}.`,
  ];
}

function siteDetails(site) {
  const word = state.word !== null && data.forms && cellText(state.word, site);
  const home = data.homes[site] && siteLink(sites.length + homeNames.indexOf(data.homes[site]));
  return [
    home && html("p", {}, "From ", home, "."),
    html("p", {}, standing(site)),
    word && html("p", {}, `“${wordNames[state.word]}”: `, html("strong", {}, word)),
    data.map && !map.placed.includes(site) && aside("It has no position, so it is not on the map."),
  ];
}

/** Show a home's speakers with their groups. */
function homeDetails(home) {
  const own = rowsOf(home);
  const speaker = (site) => html("li", {}, siteLink(site), ": ", standing(site));
  const within = meanDistance(own, own);
  const spread = isFinite(within) && ` The mean distance between them is ${figure(within)}.`;
  return [html("p", {}, `${counted(own.length)}.`, spread), html("ul", {}, own.map(speaker))];
}

function choiceCard(choice) {
  const name = choiceNames[choice];
  const close = { class: "link close on-screen", "aria-label": `Let go of ${name}` };
  const letGo = link("×", () => clickSite(choice), close);
  const details = (isHome(choice) ? homeDetails : siteDetails)(choice);
  return html("div", { class: "chosen" }, html("h3", {}, name, letGo), details);
}

/** Return the ten homes whose speakers are most like those of one, as [home, mean distance]. */
function nearestHomes(home) {
  return between(sites.length, choiceNames.length)
    .map((other) => [other, meanDistance(rowsOf(home), rowsOf(other))])
    .filter(([other, apart]) => other !== home && isFinite(apart))
    .sort((a, b) => a[1] - b[1])
    .slice(0, 10);
}

function pairDistance(a, b) {
  if (!isHome(a) && !isHome(b)) return `Distance: ${distanceText(a, b)}.`;
  const mean = meanDistance(rowsOf(a), rowsOf(b));
  return `Mean distance over the ${nouns.row}s: ${isFinite(mean) ? figure(mean) : "not measured"}.`;
}

function pairSummary(found) {
  const leading = found?.leading.map(([word, ours, theirs]) =>
    html("li", {}, word, `: ${ours} against ${theirs}`),
  );
  const onward = link("See how they differ ↓", () => reveal("pair"), { class: "link on-screen" });
  return html(
    "div",
    { id: "pair-summary" },
    html("p", {}, html("strong", {}, pairDistance(...choices())), " ", found?.summary),
    found?.tables && [html("ul", {}, leading), onward],
  );
}

function nearestList(first, second) {
  const row = ([choice, apart]) => {
    const parts = [
      !isHome(choice) && swatch(groupPaint(choice)),
      html("span", { class: "name" }, choiceNames[choice]),
      html("span", {}, figure(apart)),
    ];
    const pick = link(parts, () => clickSite(choice), { "aria-pressed": choice === second });
    return html("li", {}, pick);
  };
  const nearest = (isHome(first) ? nearestHomes : nearestTo)(first);
  if (!nearest.length) return null;
  // With a far partner chosen, the list would only push the comparison down.
  const wanted = printing || second === undefined || nearest.some(([own]) => own === second);
  const how = isHome(first) && `, by the mean over the ${nouns.row}s`;
  return html(
    "details",
    { open: wanted ? "" : undefined },
    html("summary", {}, `Nearest to ${choiceNames[first]}`, how),
    html("ol", { id: "nearest" }, nearest.map(row)),
  );
}

function hint(text) {
  return html("p", { class: "hint on-screen" }, text);
}

function sitePanel(found) {
  const [first, second] = choices();
  if (first === undefined) {
    const then = wordNames.length ? "how the two differ" : "their distance";
    return hint(`Choose a ${nouns.row} to see its nearest, then a second to see ${then}.`);
  }
  const kind = isHome(first) ? "site" : nouns.row;
  const next =
    second === undefined
      ? hint(`Choose a second ${kind}, ${isHome(first) ? "by name" : "on the map"} or below, to compare the two.`)
      : pairSummary(found);
  const result = html("div", { id: "result" }, choices().map(choiceCard), next);
  return [result, nearestList(first, second)];
}

function startPanel() {
  let found;
  follow(CHOICES, () => drawPair((found = differences())));
  follow(["groups", "word", ...CHOICES], () => refill(byId("panel"), sitePanel(found)));
  follow(["groups", "word", "form"], drawWord);
}
