// The tree, in the colours of the groups. Python placed its nodes: `x` from 0 to 1, `y` in rows.

const ROW = 16;
const OVERVIEW_HEIGHT = 470;
const MOST_ROWS_NAMED = 45;
const BAND = 10;
const ROWS_PER_SHEET = 56;
const LEAST_TREE_WIDTH = 150;

/** Return the group of each node: 0 where it joins several, and none where it has only outliers. */
function nodeGroups() {
  const { parent } = data.tree;
  const groups = [...cut().of].map((group, site) => (isOutlier(site) ? undefined : group));
  parent.forEach((above, node) => {
    if (groups[node] === undefined) return;
    groups[above] = (groups[above] ?? groups[node]) === groups[node] ? groups[node] : 0;
  });
  return groups;
}

/** Return the runs of rows that are painted alike. A group's outliers may lie anywhere. */
function groupRuns() {
  const runs = [];
  data.tree.order.forEach((site, row) => {
    const [group, outlying, last] = [groupOf(site), isOutlier(site), runs.at(-1)];
    if (last?.group === group && last.outlying === outlying) last.size++;
    else runs.push({ group, outlying, row, size: 1, paint: groupPaint(site) });
  });
  return runs;
}

/** Draw the branches that reach into the rows from `first` up to `last`. */
function branches(across, down, end, [first, last]) {
  const { x, y, parent } = data.tree;
  const groups = nodeGroups();
  const paths = Array.from({ length: state.groups + 1 }, () => []);
  parent.forEach((above, node) => {
    if (Math.max(y[above], y[node]) < first - 1 || Math.min(y[above], y[node]) > last) return;
    const elbow = `M${across(x[above])},${down(y[above])}V${down(y[node])}H${across(x[node])}`;
    paths[groups[above] ?? 0].push(elbow);
  });
  const width = Math.min(Math.max((down(1) - down(0)) / 2, 0.6), 1.6);
  const colour = (group) => (group ? cut().groups[group - 1].colour : palette.ink);
  const short = [...data.tree.order.subarray(first, last)].filter(
    (site) => across(x[site]) < end - 1,
  );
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

/** Draw some rows of the tree, with each site's whole name or else with the groups'. */
function treeDrawing(room, named, rows = [0, clustered]) {
  const { y, order, axis, ends } = data.tree;
  const step = named ? ROW : OVERVIEW_HEIGHT / clustered;
  const top = 44 - rows[0] * step;
  const bottom = top + step * rows[1];
  const chosen = chosenSites().filter((site) => site < clustered);
  const written = (named ? [...order] : chosen).map((site) => textWidth(sites[site], true));
  const margin = Math.ceil(Math.max(named ? 0 : 70, ...written)) + BAND + 16;
  const end = Math.max(room - margin, LEAST_TREE_WIDTH);
  const width = end + margin;
  const across = (x) => Number((8 + x * (end - 8)).toFixed(1));
  const down = (row) => Number((top + (row + 0.5) * step).toFixed(2));
  const paints = new Paints();
  const runs = groupRuns();
  const bands = runs.map(({ size, paint, row }) => {
    const box = { x: end + 2, y: top + row * step, width: BAND, height: size * step };
    return svg("rect", { ...box, fill: paints.fill(paint) });
  });
  const siteText = (site) => ({ y: down(y[site]), text: sites[site], bold: chosen.includes(site) });
  const groupText = (group) => {
    const own = runs.filter((run) => run.group === group && !run.outlying);
    const { row, size } = own.reduce((a, b) => (b.size > a.size ? b : a));
    return { y: down(row + (size - 1) / 2), text: `Group ${group.number}` };
  };
  const few = state.groups <= OVERVIEW_HEIGHT / ROW;
  const texts = named
    ? [...order.subarray(...rows)].map(siteText)
    : [...(few ? cut().groups : []).map(groupText), ...chosen.map(siteText)];
  const left = end + BAND + (named ? 6 : 14);
  const label = ({ y, at, text, bold }) => [
    !named && stroke(`M${end + BAND + 2},${y}L${left - 2},${at}`, SOFT, 0.7),
    svg("text", { x: left, y: at + 4, "font-weight": bold ? "bold" : undefined }, text),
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
    36,
    -1,
    end / 70,
  );
  const root = drawing(
    width,
    Math.ceil(bottom + 8),
    `The tree of the ${nouns.row}s`,
    paints.defs,
    branches(across, down, end, rows),
    bands,
    chosen.map(ring),
    svg("rect", { y: -2, width, height: 44, fill: "#ffffff" }),
    svg("text", { x: 8, y: 12, fill: SOFT }, axis),
    ticks,
    spaced(texts, bottom).map(label),
  );
  const siteUnder = (event) => order[Math.floor((pointIn(root, event).y - top) / step)];
  const listeners = {
    pointermove: (event) =>
      showTip(event, siteUnder(event) !== undefined && siteTip(siteUnder(event), {})),
    pointerleave: (event) => showTip(event, ""),
    click: (event) => siteUnder(event) !== undefined && clickSite(siteUnder(event)),
  };
  return filled(root, listeners, []);
}

/** On paper, a tree with many names follows the overview, a sheet at a time. */
function drawTree() {
  const host = byId("tree");
  const few = clustered <= MOST_ROWS_NAMED;
  const long = !few && byId("name-all").checked;
  const { scrollTop } = host;
  const scrolls = long && !printing;
  refill(host, treeDrawing(widthOf(host) - (scrolls ? 16 : 0), few || scrolls));
  host.scrollTop = scrollTop;
  const sheets = between(0, long && printing ? Math.ceil(clustered / ROWS_PER_SHEET) : 0);
  const rowsOf = (n) => [n * ROWS_PER_SHEET, Math.min((n + 1) * ROWS_PER_SHEET, clustered)];
  const sheet = (n) => treeDrawing(widthOf(byId("tree-sheets")), true, rowsOf(n));
  refill(byId("tree-sheets"), sheets.map(sheet));
  offerSaving("tree", () => clusteredLook().legend);
}

function startTree() {
  byId("name-all").parentElement.hidden = clustered <= MOST_ROWS_NAMED;
  byId("name-all").addEventListener("change", () => {
    drawTree();
    byId("tree").scrollTop =
      ROW * (data.tree.y[chosenSites().find((site) => site < clustered)] ?? 0) - 200;
  });
  follow(["groups", "width", ...CHOICES], drawTree);
}
