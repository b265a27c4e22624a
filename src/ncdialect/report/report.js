"use strict";
// Names reach the page only as text nodes, so that none is ever read as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { sites, scene } = data;
const levels = atob(data.distances.levels);
const MOST_NAMED = 40;
const state = {
  view: "groups",
  site: null,
  cut: data.cuts.findIndex((cut) => cut.count === data.groupCount),
};

function add(parent, element, attributes, text) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

function html(parent, tag, attributes = {}, text = undefined) {
  return add(parent, document.createElement(tag), attributes, text);
}

function svg(parent, tag, attributes = {}, text = undefined) {
  return add(parent, document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, text);
}

// The distances are the upper triangle, row by row, in two bytes each.
function distance(a, b) {
  if (a === b) return 0;
  const [row, column] = a < b ? [a, b] : [b, a];
  const at = 2 * (row * sites.length - (row * (row + 1)) / 2 + column - row - 1);
  const level = levels.charCodeAt(at) + 256 * levels.charCodeAt(at + 1);
  return data.distances.low + data.distances.step * level;
}

function drawScene(root) {
  const [width, height] = scene.size;
  const fineness = Math.min(1.5, Math.sqrt(150 / sites.length));
  root.setAttribute("viewBox", `-30 -30 ${width + 60} ${height + 85}`);
  const shapes = scene.points.map((point, site) => {
    if (!point) return null;
    const own = { class: "site", "data-site": site };
    if (scene.areas) return svg(root, "path", { ...own, d: scene.areas[site] });
    return svg(root, "circle", { ...own, cx: point[0], cy: point[1], r: 9 * fineness });
  });
  const partings = svg(root, "path", { class: "line", "stroke-width": 1.3 });
  if (scene.areas) drawLand(root, 2.4 * fineness);
  const marker = svg(root, "circle", { class: "chosen", r: 8 });
  if (sites.length <= MOST_NAMED) drawNames(root, scene.areas ? 11 : 17);
  return { shapes, partings, marker };
}

function drawLand(root, radius) {
  svg(root, "path", { class: "line", d: scene.coast });
  svg(root, "path", { class: "casing", d: scene.borders });
  svg(root, "path", { class: "line", d: scene.borders });
  for (const [cx, cy] of scene.points.filter(Boolean)) {
    svg(root, "circle", { class: "dot", cx, cy, r: radius });
  }
  const y = scene.size[1] + 32;
  svg(root, "path", { class: "line", d: `M0,${y - 5}v10m0,-5h${scene.bar.length}m0,-5v10` });
  svg(root, "text", { x: scene.bar.length + 8, y: y + 7 }, scene.bar.text);
}

// Each name takes the first side on which it covers no site and no other name, if there is one.
function drawNames(root, gap) {
  const frame = root.viewBox.baseVal;
  const dots = scene.points.filter(Boolean);
  const taken = dots.map(([x, y]) => ({ x: x - 4, y: y - 4, width: 8, height: 8 }));
  const overlap = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const sides = [
    [gap, 6, "start"],
    [-gap, 6, "end"],
    [0, -gap - 2, "middle"],
    [0, gap + 14, "middle"],
  ];
  scene.points.forEach((point, site) => {
    for (const [across, down, anchor] of point ? sides : []) {
      const place = { x: point[0] + across, y: point[1] + down, "text-anchor": anchor };
      const name = svg(root, "text", place, sites[site]);
      const box = name.getBBox();
      const inside = box.x >= frame.x && box.x + box.width <= frame.x + frame.width;
      if (inside && !taken.some((other) => overlap(box, other))) {
        taken.push(box);
        break;
      }
      name.remove();
    }
  });
}

// Past the end of the palette, the colours return with hatching.
function groupFill(group) {
  const colour = data.palette[(group - 1) % data.palette.length];
  const lap = Math.floor((group - 1) / data.palette.length);
  if (!lap) return colour;
  if (!byId(`hatch-${group}`)) {
    const tile = { width: 8, height: 8 };
    const pattern = svg(byId("scene"), "pattern", {
      ...tile,
      id: `hatch-${group}`,
      patternUnits: "userSpaceOnUse",
      patternTransform: `rotate(${45 + 67 * (lap - 1)})`,
    });
    svg(pattern, "rect", { ...tile, fill: colour });
    svg(pattern, "rect", { ...tile, width: 2, fill: "#fff" });
  }
  return `url(#hatch-${group})`;
}

// A view writes its key, and returns the fill of each site.
const views = {
  groups(key) {
    const { count, groups } = data.cuts[state.cut];
    for (let group = 1; group <= count; group++) {
      const size = groups.filter((own) => own === group).length;
      const row = html(key, "div", { class: "group" });
      svg(svg(row, "svg"), "rect", { width: "100%", height: "100%", fill: groupFill(group) });
      row.append(`Group ${group} (${size} site${size === 1 ? "" : "s"})`);
    }
    return groups.map(groupFill);
  },

  continuum(key) {
    const text = "Three dimensions of scaling as red, green and blue: similar dialects look alike.";
    html(key, "p", { class: "aside" }, text);
    return data.continuum;
  },

  distance(key) {
    const row = sites.map((_, other) => distance(state.site, other));
    const others = row.filter((_, other) => other !== state.site);
    const [low, high] = [Math.min(...others), Math.max(...others)];
    html(key, "div", { class: "ramp" }).style.background = `linear-gradient(90deg, ${data.shades})`;
    const ends = html(key, "div", { class: "ends aside" });
    for (const end of [low, high]) html(ends, "span", {}, end.toFixed(3));
    html(key, "h3", {}, `Nearest to ${sites[state.site]}`);
    for (const [other, apart] of data.nearest[state.site]) {
      const button = html(html(byId("nearest"), "li"), "button", { type: "button" });
      html(button, "span", {}, sites[other]);
      html(button, "span", {}, apart);
      button.addEventListener("click", () => show({ view: "distance", site: other }));
    }
    const last = data.shades.length - 1;
    const shade = (value) => data.shades[Math.round((last * (value - low)) / (high - low || 1))];
    return row.map((value, other) => (other === state.site ? "#ffffff" : shade(value)));
  },
};

function show(change) {
  Object.assign(state, { site: null }, change);
  const { count, groups } = data.cuts[state.cut];
  byId("key").replaceChildren();
  byId("nearest").replaceChildren();
  const fills = views[state.view](byId("key"));
  drawn.shapes.forEach((shape, site) => shape?.setAttribute("fill", fills[site]));
  const edges = state.view === "groups" ? (scene.edges ?? []) : [];
  const parting = edges.filter(([a, b]) => groups[a] !== groups[b]);
  drawn.partings.setAttribute("d", parting.map((edge) => edge[2]).join(""));
  const point = scene.points[state.site];
  drawn.marker.style.display = point ? "" : "none";
  if (point) drawn.marker.setAttribute("transform", `translate(${point})`);
  byId("site").value = state.site ?? "";
  byId("group-count").value = state.cut;
  byId("group-count").setAttribute("aria-valuetext", count);
  byId("group-count-shown").value = count;
  for (const view of ["groups", "continuum"]) {
    byId(`show-${view}`).setAttribute("aria-pressed", state.view === view);
  }
}

function choose(site) {
  show(site ? { view: "distance", site: Number(site) } : { view: "groups" });
}

function showTip(event) {
  const tip = byId("tip");
  tip.hidden = event.type === "pointerleave" || !event.target.dataset.site;
  if (tip.hidden) return;
  const site = Number(event.target.dataset.site);
  const detail =
    state.view === "distance"
      ? distance(state.site, site).toFixed(3)
      : `group ${data.cuts[state.cut].groups[site]}`;
  tip.textContent = `${sites[site]}: ${detail}`;
  tip.style.left = `${event.clientX + 14}px`;
  tip.style.top = `${event.clientY + 14}px`;
}

const drawn = drawScene(byId("scene"));
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
for (const site of [...sites.keys()].sort((a, b) => byName(sites[a], sites[b]))) {
  html(byId("site"), "option", { value: site }, sites[site]);
}
for (const link of document.querySelectorAll("figure a")) {
  link.href = link.closest("figure").querySelector("img").src;
}
byId("group-count").max = data.cuts.length - 1;
byId("group-count").addEventListener("input", (event) => {
  show({ view: "groups", cut: Number(event.target.value) });
});
byId("site").addEventListener("change", (event) => choose(event.target.value));
byId("scene").addEventListener("click", (event) => choose(event.target.dataset.site));
byId("scene").addEventListener("pointermove", showTip);
byId("scene").addEventListener("pointerleave", showTip);
byId("show-groups").addEventListener("click", () => show({ view: "groups" }));
byId("show-continuum").addEventListener("click", () => show({ view: "continuum" }));
show({});
