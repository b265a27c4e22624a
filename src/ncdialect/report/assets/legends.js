// A legend is drawn as SVG, so that the screen, the paper and a saved figure have the same one.

const LINE = 17;

/**
 * Draw a `title`, then any of: a `ramp` of shades from one end to the other, a `cloud` of coloured
 * points, `entries` of [paint, text], `lines` of [line, text], and `notes`.
 */
function drawLegend({ title, ramp, cloud, entries = [], lines = [], notes = [] }, width) {
  const paints = new Paints();
  const parts = [paints.defs];
  let y = 0;
  const write = (text, x, style = {}) => {
    for (const line of wrapped(text, width - x, "font-weight" in style)) {
      y += LINE;
      parts.push(svg("text", { x, y: y - 4, ...style }, line));
    }
  };
  write(title, 0, { "font-weight": "bold" });
  y += 4;
  if (ramp) {
    parts.push(drawRamp(ramp, y, Math.min(width, 320)));
    y += 36;
  }
  if (cloud) {
    const side = Math.min(width / 2 - 24, 110);
    parts.push(drawCloud(cloud, y, side));
    y += side + 22;
  }
  for (const [fill, text] of entries) {
    const box = { x: 0.5, y: y + 2, width: 18, height: 13, rx: 2, fill: paints.fill(fill) };
    parts.push(svg("rect", { ...box, class: "key", stroke: SOFT, "stroke-width": 0.5 }));
    write(text, 26);
    y += 2;
  }
  for (const [{ width, dashes }, text] of lines) {
    const dashed = { "stroke-dasharray": dashes.join(" ") || undefined };
    parts.push(stroke(`M0,${y + 9}h19`, palette.ink, width, dashed));
    write(text, 26);
    y += 2;
  }
  for (const note of notes.filter(Boolean)) {
    y += 3;
    write(note, 0, { fill: SOFT });
  }
  return drawing(width, y + 4, `Legend: ${title}`, parts);
}

function drawRamp({ shades, ends }, y, width) {
  const step = width / shades.length;
  const band = (fill, n) =>
    svg("rect", { x: n * step, y, width: width - n * step, height: 14, fill });
  return [
    svg("g", { class: "ramp" }, shades.map(band)),
    svg("text", { x: 0, y: y + 28 }, ends[0]),
    svg("text", { x: width, y: y + 28, "text-anchor": "end" }, ends[1]),
  ];
}

/** Show the continuum's colours where they come from: red against green, and against blue. */
function drawCloud(colours, y, side) {
  const sample = colours.filter((_, n) => n % Math.ceil(colours.length / 400) === 0);
  const along = (colour, at) => 4 + ((side - 8) * parseInt(colour.slice(at, at + 2), 16)) / 255;
  return ["2: green", "3: blue"].map((name, panel) => {
    const dot = (fill) =>
      svg("circle", { cx: along(fill, 1), cy: side - along(fill, 3 + 2 * panel), r: 2.5, fill });
    const middle = { "text-anchor": "middle", fill: SOFT };
    return svg(
      "g",
      { transform: `translate(${18 + panel * (side + 24)} ${y})` },
      stroke(`M0,0V${side}H${side}`, SOFT, 0.7),
      sample.map(dot),
      svg("text", { ...middle, x: side / 2, y: side + 14 }, "1: red"),
      svg("text", { ...middle, transform: `translate(-6 ${side / 2}) rotate(-90)` }, name),
    );
  });
}
