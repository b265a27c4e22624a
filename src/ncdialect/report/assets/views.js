// The ways to colour the map. Each returns a look, as `Plane.paint` takes it.

const scaling = sceneOf(data.scaling);
const map = data.map ? sceneOf(data.map) : scaling;
const UNPAINTED = "#f7f7f5";
const LINE_STEPS = 12;
const MOST_WAVERING_NAMED = 12;
const MIXTURE_STRIPES = 5;
const PIXELS_PER_POINT = 4 / 3;

/** Return how each kind of border between groups is drawn, with the path of those on the map. */
function groupBorders() {
  if (!map.areas) return [];
  const { of, borders } = cut();
  const key = (a, b) => [Math.min(a, b), Math.max(a, b)].join();
  const verdicts = new Map(borders.map((own) => [key(own.first, own.second), own.verdict]));
  const paths = { sharp: [], gradual: [], unclear: [] };
  map.edges.forEach((path, edge) => {
    const ends = [...map.neighbours.subarray(2 * edge, 2 * edge + 2)];
    const [a, b] = ends.map((site) => of[site]);
    // A border is measured without the outliers.
    const verdict = !ends.some(isOutlier) && verdicts.get(key(a, b));
    if (a && b && a !== b) paths[verdict || "unclear"].push(path);
  });
  const scale = PIXELS_PER_POINT * (sites.length > MOST_DOTTED ? 0.6 : 1);
  return Object.entries(paths).flatMap(([verdict, own]) => {
    const [points, gaps] = palette.lines[verdict];
    const [width, dashes] = [points * scale, gaps.map((gap) => gap * points * scale)];
    return own.length ? [{ verdict, d: own.join(""), colour: palette.ink, width, dashes }] : [];
  });
}

/** Add the groups' borders to a look and to its legend. On dark colours they need a pale casing. */
function withBorders(look, cased = true) {
  const borders = groupBorders();
  const casing = ({ d, width }) => ({ d, colour: "#ffffff", width: width + 1.6, opacity: 0.8 });
  const key = (line) => [
    line,
    line.verdict === "unclear"
      ? "uncertain or unmeasured border"
      : `${line.verdict} border between groups`,
  ];
  return {
    ...look,
    lines: [...(cased ? borders.map(casing) : []), ...borders],
    legend: { ...look.legend, lines: borders.map(key) },
  };
}

/** List the sites on the map that are not in the tree, which are left blank. */
function besideEntries(own = map.placed.filter((site) => site >= clustered), how = "") {
  const roles = own.map(roleOf);
  const text = (role) => `${role}${how}: ${counted(roles.filter((r) => r === role).length)}`;
  return [...new Set(roles)].map((role) => [palette.blank, text(role)]);
}

/** An outlier is dotted, and a site beside the tree cross-hatched if it is given a group. */
function groupPaint(site) {
  if (site >= clustered) return placeOf(site) ? { grid: placeOf(site).colour } : palette.blank;
  return isOutlier(site) ? { dots: groupOf(site).colour } : groupOf(site).paint;
}

/** This is for the figures that show only the sites in the tree. */
function clusteredLook() {
  const { groups, outliers } = cut();
  const entries = groups.map((own) => [own.paint, `Group ${own.number}: ${counted(own.size)}`]);
  const dotted = `${counted(outliers.length, "outlier")}, on branches too small for a group, counted with the nearest`;
  if (outliers.length) entries.push([{ dots: SOFT }, dotted]);
  return { paint: groupPaint, legend: { title: counted(state.groups, "group"), entries } };
}

function groupsLook() {
  const look = clusteredLook();
  const beside = map.placed.filter((site) => site >= clustered);
  const hatched = besideEntries(beside.filter(placeOf), ", near a group");
  look.legend.entries.push(
    ...hatched.map(([, text]) => [{ grid: SOFT }, text]),
    ...besideEntries(
      beside.filter((site) => !placeOf(site)),
      ", with no group",
    ),
  );
  return withBorders(look, false);
}

function sharesText(site) {
  const shown = sharesOf(site).filter(([, share], n) => share >= 5 || !n);
  return shown.map(([{ number }, share]) => `${share}% group ${number}`).join(", ");
}

/** Deal a site's stripes to its groups one by one, each to the group that is furthest short. */
function mixturePaint(site) {
  if (site >= clustered) return palette.blank;
  if (isOutlier(site)) return { dots: groupOf(site).tint };
  const owed = sharesOf(site);
  const stripes = between(0, MIXTURE_STRIPES).map(() => {
    const next = owed.reduce((most, own) => (own[1] > most[1] ? own : most));
    next[1] -= 100 / MIXTURE_STRIPES;
    return next[0];
  });
  const whole = new Set(stripes).size === 1;
  return whole ? stripes[0].tint : stripes.map(({ tint }) => tint).sort();
}

function mixturesLook() {
  const { entries } = clusteredLook().legend;
  cut().groups.forEach(({ number, tint }, n) => (entries[n] = [tint, `Group ${number}`]));
  const note = `Stripes show a ${nouns.row}'s shares of the groups, to the nearest fifth. A belt of them is a transition zone.`;
  return {
    paint: mixturePaint,
    detail: (site) => site < clustered && sharesText(site),
    legend: {
      title: `Mixtures of ${counted(state.groups, "group")}`,
      entries: [...entries, ...besideEntries()],
      notes: [note],
    },
  };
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
function distanceLook(choice = choices()[0]) {
  const [from, site] = [rowsOf(choice), isHome(choice) ? null : choice];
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
    legend: {
      title: `${site === null ? "Mean distance" : "Distance"} from ${choiceNames[choice]}`,
      ramp: isFinite(low) && { shades: palette.distance, ends },
    },
  };
}

function firmnessLook() {
  const { stays, wavering } = cut();
  const judged = (site) => groupOf(site)?.size > 1;
  const alone = cut().groups.filter(({ size }) => size === 1).length;
  const singles = alone ? [[palette.blank, `alone in a group: ${counted(alone)}`]] : [];
  return {
    paint: (site) => shade(palette.firmness, judged(site) ? stays[site] : NaN, 0, 100),
    detail: (site) => judged(site) && `stays in ${stays[site]}% of the runs`,
    named: wavering.slice(0, MOST_WAVERING_NAMED),
    legend: {
      title: `Runs that keep a ${nouns.row} in its group`,
      ramp: { shades: palette.firmness, ends: ["0%", "100%"] },
      entries: [...singles, ...besideEntries()],
    },
  };
}

/** Draw a line for each pair of sites, darker and wider towards the end of `shades`. */
function linesLook({ pairs, ends: [low, high] }, pathOf, shades, strength, title, note) {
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
    { pairs: map.neighbours, ends: map.contrast },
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
  const entries = groups.map(({ name, paint, size }) => [paint, `${name}: ${counted(size)}`]);
  return {
    paint: (site) => groups[of[site] - 1]?.paint ?? palette.blank,
    detail: (site) => groups[of[site] - 1]?.name,
    legend: {
      title: "Your own groups",
      entries: [...entries, ...(of.includes(0) ? [[palette.blank, "none given"]] : [])],
      notes: [map.areas && `The lines part the ${counted(state.groups, "group")} found here.`],
    },
  };
}

/**
 * A view is drawn with the groups' borders, unless it is `plain`. One that `needs` some parts of
 * the state can be shown only with one of them.
 */
const VIEWS = new Map(
  Object.entries({
    groups: { name: "Groups", look: groupsLook, plain: true },
    mixtures: { name: "Mixtures", look: mixturesLook },
    continuum: { name: "Continuum", look: continuumLook, plain: true },
    distance: { name: "Distance", look: distanceLook, needs: CHOICES },
    word: wordNames.length && {
      name: capitalised(nouns.item),
      look: wordLook,
      needs: ["word"],
    },
    firmness: data.cuts[0].stays && { name: "Firmness", look: firmnessLook },
    borders: map.contrast && { name: "Borders", look: bordersLook, plain: true },
    beams: map.beams && { name: "Beams", look: beamsLook, plain: true },
    own: data.own?.groups.length && { name: "Your groups", look: ownLook },
    reference: data.reference !== null && {
      name: "Reference",
      look: () => distanceLook(data.reference),
    },
  }).filter(([, view]) => view),
);

function lookOf(view) {
  const { look: draw, plain } = VIEWS.get(view);
  const look = plain ? draw() : withBorders(draw());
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
  const wanted = ["groups", "mixtures", "continuum", "reference", "firmness", "borders", "own"];
  const views = printing ? wanted.filter((view) => VIEWS.has(view) && view !== state.view) : [];
  const stills = views.map((view) => {
    const [host, look] = [html("div", { "data-paper": 330 }), lookOf(view)];
    new Plane(host, map).paint({ ...look, still: true });
    return html("figure", {}, host, drawLegend(look.legend, 330));
  });
  refill(byId("other-maps"), stills);
}
