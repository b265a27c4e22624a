// Names beside points, none on top of another.

const LABEL_HEIGHT = 14;
const TURNS = [0, 180, 270, 90, 330, 30, 210, 150, 300, 60, 240, 120];
const LEADER_LENGTHS = [8, 18, 30, 44, 60, 80, 104, 130];

function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Yield boxes for a text around a point, the nearest first. */
function* placesAround({ x, y }, width, reaches, frame) {
  for (const reach of reaches) {
    for (const turn of TURNS) {
      const [across, down] = [Math.cos, Math.sin].map((part) => part((turn * Math.PI) / 180));
      const end = { x: x + reach * across, y: y + reach * down };
      const left = end.x - (width * (1 - Math.sign(Math.round(across * 4)))) / 2;
      const top = end.y - (LABEL_HEIGHT * (1 - down)) / 2;
      const inside = left >= 2 && left + width <= frame.width - 2;
      if (inside && top >= 0 && top + LABEL_HEIGHT <= frame.height) {
        yield { x: left, y: top, width, height: LABEL_HEIGHT, end, reach };
      }
    }
  }
}

/**
 * Draw labels of { x, y, text, bold, needed, caption } in their order. One that is needed moves
 * away, on a line, until it has room. Any other is left out where it has none. A long caption is
 * cut short. `taken` are boxes to avoid, and the frame's `gap` is how far from its point a label
 * starts.
 */
function drawLabels(labels, frame, taken) {
  const [leaders, texts] = [[], []];
  taken = [...taken, ...labels.map(({ x, y }) => ({ x: x - 3, y: y - 3, width: 6, height: 6 }))];
  for (const label of labels) {
    const text = shortened(label.text, label.caption ? 220 : frame.width - 30, label.bold);
    const reaches = label.needed ? LEADER_LENGTHS : [frame.gap];
    const places = [...placesAround(label, textWidth(text, label.bold) + 2, reaches, frame)];
    const free = places.find((place) => !taken.some((other) => overlap(place, other)));
    const box = free ?? (label.needed && places[0]);
    if (!box) continue;
    taken.push(box);
    if (box.reach > LEADER_LENGTHS[0])
      leaders.push(`M${label.x},${label.y}L${box.end.x},${box.end.y}`);
    const style = { x: box.x + 1, y: box.y + 11, "font-weight": label.bold ? "bold" : undefined };
    texts.push(svg("text", style, text));
  }
  const halo = { stroke: "#ffffff", "stroke-width": 3.2, "paint-order": "stroke" };
  return [
    stroke(leaders.join(""), "#ffffff", 2.2, { opacity: 0.7 }),
    stroke(leaders.join(""), palette.ink, 0.8),
    svg("g", { class: "names", ...halo }, texts),
  ];
}
