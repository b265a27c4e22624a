// Saving a figure as it is now, with its legend.

const MARGIN = 14;
const LEGEND_WIDTH = 250;
const PNG_SCALE = 3;
const MOST_PNG_SIDE = 16000;

/** Return a copy of a drawing with a legend beside it, as the text of an SVG file. */
function sheet(original, legend) {
  const parts = [original.cloneNode(true), legend && drawLegend(legend, LEGEND_WIDTH)];
  let [width, height] = [MARGIN, 0];
  for (const part of parts.filter(Boolean)) {
    filled(part, { x: width, y: MARGIN }, []).removeAttribute("style");
    width += Number(part.getAttribute("width")) + MARGIN;
    height = Math.max(height, Number(part.getAttribute("height")) + 2 * MARGIN);
  }
  const paper = svg("rect", { width, height, fill: "#ffffff" });
  const whole = drawing(width, height, data.title, svg("title", {}, data.title), paper, parts);
  const text = new XMLSerializer().serializeToString(whole).replace(NOT_XML, "\ufffd");
  return { text, width, height };
}

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function savePng({ text, width, height }, name) {
  const scale = Math.min(PNG_SCALE, MOST_PNG_SIDE / Math.max(width, height));
  const canvas = html("canvas", { width: width * scale, height: height * scale });
  const image = html("img", {
    load: () => {
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      canvas.toBlob((blob) => download(blob, `${name}.png`));
    },
  });
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
}

/**
 * Give a figure its buttons. `legend` is called when one is pressed. A PNG is not offered where a
 * browser could make one only by shrinking the figure.
 */
function offerSaving(id, legend) {
  const shown = () => byId(id).querySelector("svg");
  const current = () => sheet(shown(), legend());
  const saveSvg = () =>
    download(new Blob([current().text], { type: "image/svg+xml" }), `${id}.svg`);
  const png =
    shown()?.getAttribute("height") > MOST_PNG_SIDE - 2 * MARGIN
      ? " (too long for a PNG)"
      : [" or ", link("PNG", () => savePng(current(), id))];
  refill(byId(`save-${id}`), "Save as ", link("SVG", saveSvg), png);
}
