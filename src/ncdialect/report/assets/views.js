// The ways to colour the map. Each returns a look, as `Plane.paint` takes it.

const scaling = sceneOf(data.scaling);
const map = data.map ? sceneOf(data.map) : scaling;
const UNPAINTED = "#f7f7f5";
const LINE_STEPS = 12;
const MOST_WAVERING_NAMED = 12;

/** Return the lines between neighbours of different groups. */
function groupLines(cased = true) {
  if (!map.areas) return [];
  const { of } = cut();
  const parts = (_, edge) => {
    const [a, b] = [of[map.neighbours[2 * edge]], of[map.neighbours[2 * edge + 1]]];
    return a && b && a !== b;
  };
  const d = map.edges.filter(parts).join("");
  const width = sites.length > MOST_DOTTED ? 0.7 : 1.3;
  const casing = { d, colour: "#ffffff", width: width + 1.6, opacity: 0.8 };
  return [...(cased ? [casing] : []), { d, colour: palette.ink, width }];
}

function groupLinesNote() {
  return map.areas && state.groups > 1 && `Dark lines part the ${state.groups} groups.`;
}

/** List the sites on the map that are not in the tree. */
function besideEntries(paint = palette.blank, how = "") {
  const roles = map.placed.filter((site) => site >= clustered).map(roleOf);
  const text = (role) =>
    `${role}: ${counted(roles.filter((own) => own === role).length)}${how}`;
  return [...new Set(roles)].map((role) => [paint, text(role)]);
}

/** A site beside the tree gets thin stripes of the group that its nearest site is in. */
function groupPaint(site) {
  if (site < clustered) return groupOf(site).paint;
  const near = groupOf(nearestTo(site)[0]?.[0]);
  return near ? [[near.paint].flat()[0], palette.blank, palette.blank] : palette.blank;
}

/** This is for the figures that show only the sites in the tree. */
function clusteredLook() {
  const text = ({ number, size, firmness }) =>
    [`Group ${number}: ${counted(size)}`, firmness].filter(Boolean).join(", ");
  const entries = cut().groups.map((group) => [group.paint, text(group)]);
  return { paint: groupPaint, legend: { title: counted(state.groups, "group"), entries } };
}

function groupsLook() {
  const { paint, legend } = clusteredLook();
  const beside = besideEntries([SOFT, palette.blank, palette.blank], ", striped like the nearest");
  legend.entries.push(...beside);
  return { paint, lines: groupLines(false), legend };
}

function continuumLook() {
  const { colours, fit } = data.continuum;
  const note = `Similar dialects have similar colours. The three dimensions of scaling match the distances at r = ${fit.toFixed(2)}.`;
  return {
    paint: (site) => colours[site] ?? palette.blank,
    legend: { title: "The continuum", cloud: colours, entries: besideEntries(), notes: [note] },
  };
}

/** Colour by the distance from one site, or by the mean distance from the speakers of a home. */
function distanceLook(site = state.site) {
  const from = site === null ? homes[state.home] : [site];
  const row = everySite.map((to) => (from.includes(to) ? NaN : meanDistance(from, [to])));
  // Sparse sites are measured on little, and would stretch the scale.
  const [low, high] = extent(row.slice(0, clustered));
  const least = site === null ? low : (nearestTo(site)[0]?.[1] ?? low);
  const ends = [`${figure(least)}, most alike`, `${figure(high)}, least`];
  const text = (to) => (site === null ? figure(row[to]) : distanceText(site, to));
  return {
    paint: (to) => shade(palette.distance, row[to], low, high),
    detail: (to) => !from.includes(to) && text(to),
    named: from,
    lines: groupLines(),
    legend: {
      title:
        site === null
          ? `Mean distance from ${homeNames[state.home]}`
          : `Distance from ${sites[site]}`,
      ramp: isFinite(low) && { shades: palette.distance, ends },
      notes: [groupLinesNote()],
    },
  };
}

function firmnessLook() {
  const { stays, wavering } = cut();
  return {
    paint: (site) => shade(palette.firmness, stays[site], 0, 100),
    detail: (site) => site < clustered && `stays in ${stays[site]}% of the runs`,
    named: wavering.slice(0, MOST_WAVERING_NAMED),
    lines: groupLines(),
    legend: {
      title: `Runs that keep a ${nouns.row} in its group`,
      ramp: { shades: palette.firmness, ends: ["0%", "100%"] },
      entries: besideEntries(),
      notes: [groupLinesNote()],
    },
  };
}

/** Draw a line for each pair of sites, darker and wider towards the end of `shades`. */
function linesLook({ pairs, low, high }, pathOf, shades, strength, title, note) {
  const steps = Array.from({ length: LINE_STEPS }, () => []);
  for (let pair = 0; 2 * pair < pairs.length; pair++) {
    const [a, b] = pairs.subarray(2 * pair, 2 * pair + 2);
    if (Math.max(a, b) < clustered)
      shade(steps, distance(a, b), low, high).push(pathOf(pair, a, b));
  }
  const fineness = Math.min(1, (300 / sites.length) ** 0.3);
  const lines = steps.map((paths, step) => ({
    d: paths.join(""),
    colour: shade(shades, step, 0, LINE_STEPS - 1),
    width: fineness * strength(step / (LINE_STEPS - 1)),
  }));
  const ends = [`${figure(low)} or less`, `${figure(high)} or more`];
  return {
    paint: () => UNPAINTED,
    lines: lines.sort((a, b) => a.width - b.width),
    legend: { title, ramp: { shades, ends }, notes: [note] },
  };
}

function bordersLook() {
  return linesLook(
    { pairs: map.neighbours, ...map.contrast },
    (edge) => map.edges[edge],
    palette.borders,
    (along) => 0.4 + 3.8 * along ** 2,
    "Distance between neighbours",
    "The heavier an edge, the more two neighbours differ. Heavy runs are bundles of isoglosses.",
  );
}

function beamsLook() {
  return linesLook(
    map.beams,
    (_, a, b) => `M${map.at(a)} ${map.at(b)}`,
    palette.beams,
    (along) => 0.4 + 1.4 * (1 - along) ** 2,
    `Distance between the most similar ${nouns.row}s`,
    "Beams join the most similar pairs, however far apart they lie.",
  );
}

function ownLook() {
  const { groups, of } = data.own;
  const entries = groups.map(({ name, paint, size }) => [
    paint,
    `${name}: ${counted(size)}`,
  ]);
  return {
    paint: (site) => groups[of[site] - 1]?.paint ?? palette.blank,
    detail: (site) => groups[of[site] - 1]?.name,
    lines: groupLines(),
    legend: {
      title: "Your own groups",
      entries: [...entries, ...(of.includes(0) ? [[palette.blank, "none given"]] : [])],
      notes: [map.areas && `Dark lines part the ${counted(state.groups, "group")} found here.`],
    },
  };
}

/** A view that `needs` some parts of the state can be shown only with one of them. */
const VIEWS = new Map(
  Object.entries({
    groups: { name: "Groups", look: groupsLook },
    continuum: { name: "Continuum", look: continuumLook },
    distance: { name: "Distance", look: distanceLook, needs: ["site", "home"] },
    word: wordNames.length && {
      name: capitalised(nouns.item),
      look: wordLook,
      needs: ["word"],
    },
    firmness: data.cuts[0].stays && { name: "Firmness", look: firmnessLook },
    borders: map.contrast && { name: "Borders", look: bordersLook },
    beams: map.beams && { name: "Beams", look: beamsLook },
    own: data.own && { name: "Your groups", look: ownLook },
    reference: data.reference !== null && {
      name: "Reference",
      look: () => distanceLook(data.reference),
    },
  }).filter(([, view]) => view),
);

function lookOf(view) {
  const look = VIEWS.get(view).look();
  return { ...look, legend: { ...look.legend, notes: look.legend.notes ?? [] } };
}

function startMaps() {
  const everything = Object.keys(START);
  const credited = (look) => ({
    ...look,
    legend: { ...look.legend, notes: [...look.legend.notes, map.credit] },
  });
  let look;
  follow(everything, () => (look = lookOf(state.view)));
  livePlane("map", map, everything, () => credited(look));
  follow([...everything, "width"], () => {
    refill(byId("legend"), drawLegend(look.legend, widthOf(byId("legend"))));
  });
  if (data.map) livePlane("scaling", scaling, ["groups", ...CHOICES], clusteredLook);
}

/** Paper has no buttons, so it gets the other main views too. */
function drawOtherMaps() {
  const wanted = ["groups", "continuum", "reference", "firmness", "borders", "own"];
  const views = printing ? wanted.filter((view) => VIEWS.has(view) && view !== state.view) : [];
  const stills = views.map((view) => {
    const [host, look] = [html("div", { "data-paper": 330 }), lookOf(view)];
    new Plane(host, map).paint({ ...look, still: true });
    return html("figure", {}, host, drawLegend(look.legend, 330));
  });
  refill(byId("other-maps"), stills);
}
