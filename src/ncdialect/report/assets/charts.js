// The heat map, distance against kilometres, and their axes.

const MOST_HEAT_CELLS = 600;

/** Return 1, 2 or 5 times a power of ten: the largest that is at most `most`. */
function roundStep(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return Number(
    (power * [5, 2, 1].find((step) => step * power <= most || step === 1)).toPrecision(1),
  );
}

function roundValues(ends, count) {
  const [low, high] = extent(ends);
  const step = roundStep((2 * (high - low)) / Math.max(count, 3));
  const steps = between(Math.ceil(low / step), Math.floor(high / step) + 1);
  return steps.map((n) => Number((n * step).toPrecision(10)));
}

/** Draw a level axis at `y`, with its numbers below it (`side` 1) or above it (-1). */
function drawTicks(ends, across, y, side, count) {
  const values = roundValues(ends, count);
  const marks = values.map((value) => `M${across(value)},${y}v${4 * side}`);
  const number = (value) =>
    svg(
      "text",
      { x: across(value), y: y + 4 + 12 * side, "text-anchor": "middle", fill: SOFT },
      value,
    );
  return [
    stroke(`M${across(ends[0])},${y}H${across(ends[1])}${marks.join("")}`, SOFT, 0.8),
    values.map(number),
  ];
}

/** Return every distance as a picture, in the order of the tree. A large atlas is sampled. */
function heatPicture() {
  const { order } = data.tree;
  const side = Math.min(clustered, MOST_HEAT_CELLS);
  const sample = between(0, side).map((n) => order[Math.floor((n * clustered) / side)]);
  const channels = palette.distance.map((hex) =>
    [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)),
  );
  const picture = new ImageData(side, side);
  picture.data.fill(255);
  sample.forEach((a, row) =>
    sample.forEach((b, column) => {
      picture.data.set(
        shade(channels, distance(a, b), ...data.distances.ends),
        4 * (row * side + column),
      );
    }),
  );
  const canvas = html("canvas", { width: side, height: side });
  canvas.getContext("2d").putImageData(picture, 0, 0);
  return canvas.toDataURL();
}

function heatLegend() {
  return {
    title: "Distance",
    ramp: { shades: palette.distance, ends: data.distances.ends.map(figure) },
  };
}

function drawHeat(href) {
  const { order, y } = data.tree;
  const width = Math.min(widthOf(byId("heat")), 480);
  const margin = BAND + 3;
  const step = (width - margin) / clustered;
  const paints = new Paints();
  const bands = groupRuns().map(({ size, paint, row }) => {
    const [at, length, fill] = [margin + row * step, size * step, paints.fill(paint)];
    return [
      svg("rect", { x: at, width: length, height: BAND, fill }),
      svg("rect", { y: at, height: length, width: BAND, fill }),
    ];
  });
  const rule = (site, path) => {
    const d = site !== null && site < clustered && path(margin + (y[site] + 0.5) * step);
    return d && [stroke(d, "#ffffff", 2.2), stroke(d, palette.ink, 0.8)];
  };
  const square = { x: margin, y: margin, width: width - margin, height: width - margin };
  const root = drawing(
    width,
    width,
    "Every distance, in the order of the tree",
    paints.defs,
    svg("image", {
      ...square,
      href,
      "image-rendering": "optimizeSpeed",
      style: "image-rendering: pixelated",
    }),
    bands,
    rule(state.site, (at) => `M0,${at}H${width}`),
    rule(state.other, (at) => `M${at},0V${width}`),
  );
  const pairUnder = (event) => {
    const point = pointIn(root, event);
    const pair = [point.y, point.x].map((at) => order[Math.floor((at - margin) / step)]);
    return !pair.includes(undefined) && pair;
  };
  const tip = ([a, b]) => `${sites[a]} and ${sites[b]}: ${distanceText(a, b)}`;
  const listeners = {
    pointermove: (event) => showTip(event, pairUnder(event) && tip(pairUnder(event))),
    pointerleave: (event) => showTip(event, ""),
    click: (event) =>
      pairUnder(event) && update({ site: pairUnder(event)[0], other: pairUnder(event)[1] }),
  };
  refill(byId("heat"), filled(root, listeners, []), drawLegend(heatLegend(), width));
}

function drawGeography() {
  const { dots, curve } = data.geography;
  const [kilometres, distances] = dots;
  const width = widthOf(byId("geography"));
  const [left, bottom] = [58, Math.round(Math.min(width * 0.7, 340))];
  const [reach, tallest] = [kilometres, distances].map((values) => extent(values)[1] || 1);
  const across = (km) => Number((left + ((width - left - 16) * km) / reach).toFixed(1));
  const down = (value) =>
    Number((bottom - ((bottom - 10) * Math.max(value, 0)) / tallest).toFixed(1));
  const ink = {
    "stroke-linecap": "round",
    opacity: Math.min(0.7, 20 / Math.sqrt(distances.length)),
  };
  // One path would be one even blot, so the dots are dealt to several.
  const layers = between(0, 12).map(() => []);
  distances.forEach((value, n) =>
    layers[n % 12].push(`M${across(kilometres[n])},${down(value)}h0`),
  );
  const number = (value) => [
    stroke(`M${left},${down(value)}h-4`, SOFT, 0.8),
    svg("text", { x: left - 7, y: down(value) + 4, "text-anchor": "end", fill: SOFT }, value),
  ];
  const fitted = curve
    .filter(([km, value]) => km <= reach && value <= tallest)
    .map(([km, value]) => `${across(km)},${down(value)}`);
  const middle = { "text-anchor": "middle" };
  const root = drawing(
    width,
    bottom + 40,
    "Distance against kilometres",
    layers.map((dots) => stroke(dots.join(""), "#5b7c99", distances.length > 500 ? 2.6 : 5, ink)),
    fitted.length > 1 && stroke(`M${fitted.join(" ")}`, palette.ink, 1.6),
    stroke(`M${left},10V${bottom}`, SOFT, 0.8),
    roundValues([0, tallest], 6).map(number),
    drawTicks([0, reach], across, bottom, 1, width / 70),
    svg("text", { ...middle, x: (left + width) / 2, y: bottom + 34 }, "Kilometres"),
    svg("text", { ...middle, transform: `translate(12 ${bottom / 2}) rotate(-90)` }, "Distance"),
  );
  refill(byId("geography"), root);
}

function startCharts() {
  const href = heatPicture();
  follow(["groups", "site", "other", "width"], () => drawHeat(href));
  offerSaving("heat", () => ({ ...heatLegend(), entries: clusteredLook().legend.entries }));
  if (!data.geography) return;
  follow(["width"], drawGeography);
  offerSaving("geography", () => null);
}
