// The tree, in the colours of the groups. Python placed its nodes: `x` from 0 to 1, `y` in rows.

const ROW = 16;
const OVERVIEW_HEIGHT = 470;
const MOST_ROWS_NAMED = 45;
const BAND = 10;

/** Return the group of each node, or 0 for a node that joins several. */
function nodeGroups() {
  const { parent } = data.tree;
  const groups = [...cut().of.subarray(0, clustered)];
  parent.forEach((above, node) => {
    groups[above] =
      groups[above] === undefined || groups[above] === groups[node] ? groups[node] : 0;
  });
  return groups;
}

/** Return each group with the first row that it takes. */
function groupRuns() {
  const firsts = new Map();
  data.tree.order.forEach(
    (site, row) => firsts.has(groupOf(site)) || firsts.set(groupOf(site), row),
  );
  return [...firsts];
}

function branches(across, down, end) {
  const { x, y, parent } = data.tree;
  const groups = nodeGroups();
  const paths = Array.from({ length: state.groups + 1 }, () => []);
  parent.forEach((above, node) => {
    const elbow = `M${across(x[above])},${down(y[above])}V${down(y[node])}H${across(x[node])}`;
    paths[groups[above]].push(elbow);
  });
  const width = Math.min(Math.max((down(1) - down(0)) / 2, 0.6), 1.6);
  const colour = (group) => (group ? [cut().groups[group - 1].paint].flat()[0] : palette.ink);
  const short = [...data.tree.order].filter((site) => across(x[site]) < end - 1);
  const guides = short.map((site) => `M${across(x[site])},${down(y[site])}H${end}`);
  return [
    stroke(guides.join(""), "#dddddd", width / 3),
    paths.map((own, group) =>
      stroke(own.join(""), colour(group), group ? width : 1.2, { "data-group": group }),
    ),
  ];
}

/** Move texts of { y } apart, so that each has a line of its own within `height`. */
function spaced(texts, height) {
  texts.sort((a, b) => a.y - b.y);
  texts.forEach((text, n) => (text.at = Math.max(text.y, n ? texts[n - 1].at + 14 : 0)));
  [...texts].reverse().forEach((text, n) => (text.at = Math.min(text.at, height - 14 * n)));
  return texts;
}

function drawTree() {
  const host = byId("tree");
  const { y, order, axis, ends } = data.tree;
  const named = clustered <= MOST_ROWS_NAMED || (byId("name-all").checked && !printing);
  const width = widthOf(host) - (named && clustered > MOST_ROWS_NAMED ? 16 : 0);
  const step = named ? ROW : OVERVIEW_HEIGHT / clustered;
  const [top, bottom] = [44, 44 + step * clustered];
  const end = width - Math.min(width * 0.42, 170);
  const across = (x) => Number((8 + x * (end - 8)).toFixed(1));
  const down = (row) => Number((top + (row + 0.5) * step).toFixed(2));
  const paints = new Paints();
  const runs = groupRuns();
  const bands = runs.map(([{ size, paint }, row]) => {
    const box = { x: end + 2, y: top + row * step, width: BAND, height: size * step };
    return svg("rect", { ...box, fill: paints.fill(paint) });
  });
  const chosen = [state.site, state.other].filter((site) => site !== null && site < clustered);
  const siteText = (site) => ({ y: down(y[site]), text: sites[site], bold: chosen.includes(site) });
  const groupText = ([{ number, size, overlap }, row]) => ({
    y: down(row + (size - 1) / 2),
    text: `Group ${number}${overlap === undefined ? "" : `, ${overlap}%`}`,
  });
  const few = runs.length <= OVERVIEW_HEIGHT / ROW;
  const texts = named
    ? [...order].map(siteText)
    : [...(few ? runs : []).map(groupText), ...chosen.map(siteText)];
  const left = end + BAND + (named ? 6 : 14);
  const label = ({ y, at, text, bold }) => [
    !named && stroke(`M${end + BAND + 2},${y}L${left - 2},${at}`, SOFT, 0.7),
    svg(
      "text",
      { x: left, y: at + 4, "font-weight": bold ? "bold" : undefined },
      shortened(text, width - left, bold),
    ),
  ];
  const ring = (site) =>
    svg("circle", {
      cx: end + 7,
      cy: down(y[site]),
      r: 4,
      fill: "#ffffff",
      stroke: palette.ink,
      "stroke-width": 2,
    });
  const ticks = drawTicks(
    ends,
    (value) => across((value - ends[0]) / (ends[1] - ends[0])),
    top - 8,
    -1,
    end / 70,
  );
  const root = drawing(
    width,
    Math.ceil(bottom + 8),
    "The tree of the sites",
    paints.defs,
    svg("text", { x: 8, y: 12, fill: SOFT }, axis),
    ticks,
    branches(across, down, end),
    bands,
    spaced(texts, bottom).map(label),
    chosen.map(ring),
  );
  const siteUnder = (event) => order[Math.floor((pointIn(root, event).y - top) / step)];
  const listeners = {
    pointermove: (event) =>
      showTip(event, siteUnder(event) !== undefined && siteTip(siteUnder(event), {})),
    pointerleave: (event) => showTip(event, ""),
    click: (event) => siteUnder(event) !== undefined && clickSite(siteUnder(event)),
  };
  const scrolled = host.scrollTop;
  refill(host, filled(root, listeners, []));
  host.scrollTop = scrolled;
}

function startTree() {
  byId("name-all").parentElement.hidden = clustered <= MOST_ROWS_NAMED;
  byId("name-all").addEventListener("change", () => {
    drawTree();
    byId("tree").scrollTop =
      ROW * (data.tree.y[state.site < clustered ? state.site : null] ?? 0) - 200;
  });
  follow(["groups", "site", "other", "width"], drawTree);
  offerSaving("tree", () => clusteredLook().legend);
}
