// The panel beside the map: the chosen site, its partner and its nearest.

function standing(site) {
  const group = groupOf(site);
  if (group) {
    const stays = cut().stays?.[site];
    const wavers = cut().wavering.includes(site) ? "It wavers, and stays" : "It stays";
    const steadiness = stays !== undefined && ` ${wavers} there in ${stays}% of the runs.`;
    return [swatch(group.paint), `Group ${group.number} of ${state.groups}.`, steadiness];
  }
  const [nearest] = nearestTo(site)[0] ?? [];
  const near = groupOf(nearest);
  const place = near && [" Its nearest site is in ", swatch(near.paint), `group ${near.number}.`];
  return [
    site === data.reference
      ? "The reference, which is in no group."
      : `Set aside, with ${besideOf(site).why}.`,
    place,
  ];
}

function siteCard(site, clear) {
  const close = { class: "link close on-screen", "aria-label": `Let go of ${sites[site]}` };
  const word = state.word !== null && data.forms && cellText(state.word, site);
  return html(
    "div",
    { class: "chosen" },
    html("h3", {}, sites[site], link("×", clear, close)),
    data.homes[site] && html("p", {}, `From ${data.homes[site]}.`),
    html("p", {}, standing(site)),
    word && html("p", {}, `“${wordNames[state.word]}”: `, html("strong", {}, word)),
    data.map && !map.placed.includes(site) && aside("It has no position, so it is not on the map."),
  );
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
    const parts = [
      swatch(groupOf(site).paint),
      html("span", { class: "name" }, sites[site]),
      html("span", {}, figure(apart)),
    ];
    return html("li", {}, link(parts, click, { "aria-pressed": site === state.other }));
  };
  const nearest = nearestTo(state.site);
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

function drawPanel(found) {
  if (state.site === null) {
    const then = wordNames.length ? "how the two differ" : "their distance";
    return refill(
      byId("panel"),
      hint(`Choose a site to see its nearest, then a second to see ${then}.`),
    );
  }
  return refill(
    byId("panel"),
    siteCard(state.site, () => update({ site: null })),
    state.other === null
      ? hint("Choose a second site, on the map or below, to compare the two.")
      : [siteCard(state.other, () => update({ other: null })), pairSummary(found)],
    nearestList(),
  );
}

function startPanel() {
  let found;
  follow(["site", "other"], () => drawPair((found = differences())));
  follow(["groups", "site", "other", "word"], () => drawPanel(found));
  follow(["groups", "word", "form"], drawWord);
}
