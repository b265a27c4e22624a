// Users' text reaches the page only as text nodes, so that none is ever read as markup.

const FONT = "system-ui, 'Segoe UI', 'Noto Sans', 'DejaVu Sans', sans-serif";
const TEXT_SIZE = 12;
const SOFT = "#56606a";
const NOT_XML = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;
const byId = (id) => document.getElementById(id);

/** An attribute that is a function is a listener. Children may be text, lists or nothing. */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of [children].flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) write(element, String(child).replace(NOT_XML, "\ufffd"));
  }
  return element;
}

/** HTML has an element for isolated text, so that what a reader copies has no hidden characters. */
function write(element, text) {
  if (element instanceof SVGElement) return element.append(text);
  const parts = text.split(/\u2068(.*?)\u2069/s);
  return element.append(...parts.map((part, n) => (n % 2 ? html("bdi", {}, bare(part)) : part)));
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function focusables(element) {
  const found = element.querySelectorAll("a, button, input, summary, [tabindex='0']");
  return [...found].filter((own) => own.matches("summary, :not(details:not([open]) *)"));
}

/** Replace an element's content. Focus inside it passes to the same link, or to one in its place. */
function refill(element, ...children) {
  const held = document.activeElement;
  const place =
    held !== element && element.contains(held) ? focusables(element).indexOf(held) : null;
  element.replaceChildren();
  filled(element, {}, children);
  if (place === null) return element;
  const heirs = focusables(element);
  const name = (own) => own.getAttribute("aria-label") ?? own.textContent;
  const twin = [heirs[place], ...heirs].find((own) => own && name(own) === name(held));
  focusOn(twin ?? heirs[place] ?? element);
  return element;
}

function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Return a drawing whose units are pixels. It has no need of the page's style, so it can be saved. */
function drawing(width, height, label, ...children) {
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const text = { "font-family": FONT, "font-size": TEXT_SIZE, fill: palette.ink };
  return svg("svg", { ...size, ...text, role: "img", "aria-label": label }, children);
}

function stroke(d, colour, width, more = {}) {
  return svg("path", { d, fill: "none", stroke: colour, "stroke-width": width, ...more });
}

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, bold = false) {
  ruler.font = `${bold ? "bold " : ""}${TEXT_SIZE}px ${FONT}`;
  return ruler.measureText(text).width;
}

function shortened(text, width, bold = false) {
  if (textWidth(text, bold) <= width) return text;
  const letters = [...text].slice(0, 120);
  while (letters.length > 1 && textWidth(`${letters.join("")}…`, bold) > width) letters.pop();
  return `${letters.join("")}…`;
}

/** Break a text into lines: between words, and within a word that is wider than a line. */
function wrapped(text, width, bold = false) {
  const lines = [];
  const add = (piece, space) => {
    const longer = `${lines.at(-1)}${space}${piece}`;
    if (lines.length && textWidth(longer, bold) <= width) lines[lines.length - 1] = longer;
    else lines.push(piece);
  };
  for (const word of text.split(" ")) {
    const pieces = textWidth(word, bold) <= width ? [word] : [...word];
    pieces.forEach((piece, n) => add(piece, n ? "" : " "));
  }
  return lines;
}

let patternCount = 0;

/** Return the side of a pattern's tile, and what is on it. */
function tileOf(paint) {
  if (Array.isArray(paint)) {
    const side = 3 * paint.length;
    return [side, paint.map((fill, n) => svg("rect", { x: 3 * n, width: 3, height: side, fill }))];
  }
  const mark = paint.dots
    ? svg("circle", { cx: 2.5, cy: 2.5, r: 1.5, fill: paint.dots })
    : stroke("M0,2.5h5M2.5,0v5", paint.grid, 0.8);
  return [5, [svg("rect", { width: 5, height: 5, fill: palette.blank }), mark]];
}

/** Turns paints into SVG fills. A paint is a colour, a list for stripes, { dots } or { grid }. */
class Paints {
  defs = svg("defs");
  made = new Map();

  fill(paint) {
    if (typeof paint === "string") return paint;
    if (Array.isArray(paint) && new Set(paint).size === 1) return paint[0];
    const key = JSON.stringify(paint);
    if (!this.made.has(key)) {
      const [id, [side, marks]] = [`pattern-${patternCount++}`, tileOf(paint)];
      const tile = { id, width: side, height: side, patternUnits: "userSpaceOnUse" };
      this.defs.append(svg("pattern", { ...tile, patternTransform: "rotate(45)" }, marks));
      this.made.set(key, `url(#${id})`);
    }
    return this.made.get(key);
  }
}

function swatch(paint) {
  const paints = new Paints();
  const patch = svg("rect", { width: 14, height: 14, rx: 2, fill: paints.fill(paint) });
  return svg("svg", { class: "swatch", width: 14, height: 14 }, paints.defs, patch);
}

/** Return a button that wraps like the text around it, which a real one does not. */
function link(text, click, more = {}) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    click();
  };
  return html(
    "span",
    { role: "button", tabindex: 0, class: "link", click, keydown, ...more },
    text,
  );
}

/** Go to a part of the page, with the focus. */
function reveal(id) {
  byId(id).scrollIntoView({ block: "start" });
  focusOn(byId(id));
}

/** Tell whether an element is within the window, and not under the controls. */
function inSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  const controls = byId("controls");
  const ceiling = controls.contains(element) ? 0 : controls.getBoundingClientRect().bottom;
  return top >= Math.max(ceiling, 0) - 1 && bottom <= innerHeight + 1;
}

/**
 * Scroll to a result if it is out of sight, or if the map's marks for its `rows` are. The focus
 * follows, rather than be left out of sight.
 */
function showResult(result, rows = []) {
  const marks = rows.map((site) => document.querySelector(`#map [data-mark="${site}"]`));
  if (marks.some((mark) => mark && !inSight(mark))) byId("explore").scrollIntoView();
  if (!inSight(result)) {
    const { top, bottom } = byId("map").getBoundingClientRect();
    if (bottom < innerHeight / 2 || top > innerHeight) byId("explore").scrollIntoView();
    result.scrollIntoView({ block: "nearest" });
  }
  const held = document.activeElement;
  if (!byId("map").contains(held) && !inSight(held)) focusOn(result);
}

function siteLink(site) {
  return link(choiceNames[site], () => update({ site, other: null }));
}

function wordLink(name) {
  return wordNumbers.has(name) ? link(name, () => chooseWord(wordNumbers.get(name))) : name;
}

function joined(parts, separator = ", ") {
  return parts.flatMap((part, n) => (n ? [separator, part] : [part]));
}

function sentenceList(words) {
  return new Intl.ListFormat("en-GB").format(words.map(String));
}

function aside(...children) {
  return html("p", { class: "aside" }, children);
}

function table(header, rows, kind = "") {
  const row = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  const body = html(
    "tbody",
    {},
    rows.map((cells) => row("td", cells)),
  );
  return html("table", { class: kind }, html("thead", {}, row("th", header)), body);
}

/** Show the first rows of a table, with a button for the others. */
function longTable(header, rows, cellsOf, first, noun) {
  const box = html("div");
  const show = (count) => {
    const more = link(`Show all ${counted(rows.length, noun)}`, () => show(rows.length));
    const onPaper = html("span", { class: "on-paper" }, `The first ${count} of ${rows.length}.`);
    const shown = table(header, rows.slice(0, count).map(cellsOf));
    refill(
      box,
      shown,
      count < rows.length && aside(html("span", { class: "on-screen" }, more), onPaper),
    );
  };
  show(first);
  return box;
}

function showTip(event, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const page = document.documentElement;
  const left = Math.min(event.clientX + 14, page.clientWidth - tip.offsetWidth - 6);
  const fitsBelow = event.clientY + 24 + tip.offsetHeight < page.clientHeight;
  const top = fitsBelow ? event.clientY + 18 : event.clientY - 12 - tip.offsetHeight;
  tip.style.transform = `translate(${Math.max(left, 6)}px, ${Math.max(top, 0)}px)`;
}

/** Return the width to draw at. On paper it does not depend on the window. */
function widthOf(host) {
  return printing ? Number(host.dataset.paper) : Math.max(Math.floor(host.clientWidth), 200);
}

/** Return where a pointer is, in the units of a drawing. */
function pointIn(root, event) {
  const point = new DOMPoint(event.clientX, event.clientY);
  return point.matrixTransform(root.getScreenCTM().inverse());
}
