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

function siteCard(site, clear) {
  const close = { class: "link close on-screen", "aria-label": `Let go of ${sites[site]}` };
  const word = state.word !== null && data.forms && cellText(state.word, site);
  return html(
    "div",
    { class: "chosen" },
    html("h3", {}, sites[site], link("×", clear, close)),
    data.homes[site] && html("p", {}, "From ", homeLink(homeNames.indexOf(data.homes[site])), "."),
    html("p", {}, standing(site)),
    word && html("p", {}, `“${wordNames[state.word]}”: `, html("strong", {}, word)),
    data.map && !map.placed.includes(site) && aside("It has no position, so it is not on the map."),
  );
}

function homeLink(home) {
  return link(homeNames[home], () => chooseHome(home));
}

/** Show a home's speakers with their groups, and the homes whose speakers are most like them. */
function homePanel(home) {
  const own = homes[home];
  const close = { class: "link close on-screen", "aria-label": `Let go of ${homeNames[home]}` };
  const speaker = (site) => html("li", {}, siteLink(site), ": ", standing(site));
  const within = meanDistance(own, own);
  const others = homes.map((theirs, other) => [other, meanDistance(own, theirs)]);
  const nearest = others.filter(([other, apart]) => other !== home && isFinite(apart));
  const row = ([other, apart]) => rankRow(homeNames[other], apart, () => chooseHome(other));
  const card = html(
    "div",
    { id: "result", class: "chosen" },
    html(
      "h3",
      {},
      homeNames[home],
      link("×", () => update({ home: null }), close),
    ),
    html(
      "p",
      {},
      `${counted(own.length)}.`,
      isFinite(within) && ` The mean distance between them is ${figure(within)}.`,
    ),
    html("ul", {}, own.map(speaker)),
  );
  nearest.sort((a, b) => a[1] - b[1]);
  const title = `Nearest sites, by the mean over their ${nouns.row}s`;
  return [
    card,
    html("h4", {}, title),
    html("ol", { id: "nearest" }, nearest.slice(0, 10).map(row)),
  ];
}

function rankRow(name, apart, click, paint, pressed) {
  const parts = [
    paint && swatch(paint),
    html("span", { class: "name" }, name),
    html("span", {}, figure(apart)),
  ];
  return html("li", {}, link(parts, click, { "aria-pressed": pressed }));
}

function pairSummary(found) {
  const leading = found?.leading.map(([word, ours, theirs]) =>
    html("li", {}, word, `: ${ours} against ${theirs}`),
  );
  const onward = link("See how they differ ↓", () => reveal("pair"), { class: "link on-screen" });
  return html(
    "div",
    { id: "pair-summary" },
    html(
      "p",
      {},
      html("strong", {}, `Distance: ${distanceText(state.site, state.other)}.`),
      " ",
      found?.summary,
    ),
    found?.tables && [html("ul", {}, leading), onward],
  );
}

function nearestList() {
  const row = ([site, apart]) => {
    const click = () => update({ other: site === state.other ? null : site });
    return rankRow(sites[site], apart, click, groupPaint(site), site === state.other);
  };
  const nearest = nearestTo(state.site);
  if (!nearest.length) return null;
  // With a far partner chosen, the list would only push the comparison down.
  const wanted = printing || state.other === null || nearest.some(([site]) => site === state.other);
  return html(
    "details",
    { open: wanted ? "" : undefined },
    html("summary", {}, `Nearest to ${sites[state.site]}`),
    html("ol", { id: "nearest" }, nearest.map(row)),
  );
}

function hint(text) {
  return html("p", { class: "hint on-screen" }, text);
}

function sitePanel(found) {
  if (state.site === null) {
    const then = wordNames.length ? "how the two differ" : "their distance";
    return hint(`Choose a ${nouns.row} to see its nearest, then a second to see ${then}.`);
  }
  const cards = [
    siteCard(state.site, () => update({ site: null })),
    state.other === null
      ? hint(`Choose a second ${nouns.row}, on the map or below, to compare the two.`)
      : [siteCard(state.other, () => update({ other: null })), pairSummary(found)],
  ];
  return [html("div", { id: "result" }, cards), nearestList()];
}

function startPanel() {
  let found;
  follow(["site", "other"], () => drawPair((found = differences())));
  follow(["groups", "word", ...CHOICES], () =>
    refill(byId("panel"), state.home === null ? sitePanel(found) : homePanel(state.home)),
  );
  follow(["groups", "word", "form"], drawWord);
}
