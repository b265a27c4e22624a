// The sites on a plane that can be zoomed: as areas on a map, or as points from scaling.

// The pixels each way that a site needs, on average, for all to be named or to show their forms.
const ROOM_FOR_NAMES = 80;
const ROOM_FOR_CAPTIONS = 42;
const MOST_DOTTED = 1500;
const POINT_MARGIN = 22;

/** Return SVG path data for each shape. A shape has some lines, and a line some points. */
function pathsOf({ lines, lengths, xy }, ending = "") {
  let [line, at] = [0, 0];
  return Array.from(lines, (count) => {
    let path = "";
    while (count--) path += `M${xy.subarray(at, (at += 2 * lengths[line++])).join(" ")}${ending}`;
    return path;
  });
}

/** Unpack a scene's shapes, once. */
function sceneOf(packed) {
  const { points, size } = packed;
  const scene = { ...packed, width: size[0], height: size[1] };
  scene.placed = everySite.filter((site) => isFinite(points[2 * site]));
  scene.at = (site) => [points[2 * site], points[2 * site + 1]];
  if (!packed.areas) return scene;
  for (const name of ["areas", "land", "context"]) scene[name] = pathsOf(packed[name], "z");
  for (const name of ["edges", "borders", "disputed", "provinces"])
    scene[name] = pathsOf(packed[name]);
  return scene;
}

/** Thousands of shapes are slow to lay out again, so those that stay the same are left alone. */
function setTo(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

class Plane {
  zoom = 1;
  target = null;

  constructor(host, scene) {
    Object.assign(this, { host, scene, centre: [scene.width / 2, scene.height / 2] });
    this.shapes = scene.placed.map((site) => {
      const own = { class: "site", "data-site": site };
      const [cx, cy] = scene.at(site);
      return scene.areas
        ? svg("path", { ...own, d: scene.areas[site] })
        : svg("circle", { ...own, cx, cy });
    });
    const edge = scene.areas ? { stroke: "#ffffff", "stroke-opacity": 0.4 } : { stroke: SOFT };
    this.layer = svg("g", { ...edge, "fill-rule": "evenodd" }, this.shapes);
    const round = { "stroke-linejoin": "round", "stroke-linecap": "round" };
    this.above = svg("g", { "pointer-events": "none" });
    this.world = svg("g", round, scene.areas && this.ground(), this.layer, this.above);
    this.overlay = svg("g", { ...round, "pointer-events": "none" });
    this.root = drawing(1, 1, "", svg("defs"), this.world, this.overlay);
    host.prepend(this.root);
  }

  /**
   * Draw a look: each site's `paint`, any `lines` of { d, colour, width, dashes }, and the `legend`.
   * With `caption`, sites are labelled by it rather than by their names. `named` sites are always
   * labelled, unless a chosen site's nearest are. A `still` marks no chosen site.
   */
  paint(look) {
    const { scene } = this;
    this.look = look;
    this.paints = new Paints();
    this.root.firstChild.replaceWith(this.paints.defs);
    scene.placed.forEach((site, n) =>
      setTo(this.shapes[n], "fill", this.paints.fill(look.paint(site))),
    );
    this.strokes = [[this.layer, Math.min(0.6, 14 / Math.sqrt(sites.length))]];
    refill(this.above, scene.areas && this.lines());
    this.root.setAttribute("aria-label", look.legend.title);
    this.place();
  }

  ground() {
    const { width, height, land, context } = this.scene;
    const area = (d, fill) => svg("path", { d, fill, "fill-rule": "evenodd" });
    const sea = context[0] && svg("rect", { width, height, fill: palette.sea });
    return [sea, area(context[0], palette.context), area(land[0], palette.blank)];
  }

  lines() {
    const { land, context, borders, disputed, provinces, placed, at } = this.scene;
    const line = ({ d, colour, width, opacity, dashes }) => {
      const ends = dashes?.length ? "butt" : undefined;
      const path = stroke(d, colour, 1, { opacity, "stroke-linecap": ends });
      this.strokes.push([path, width, dashes]);
      return path;
    };
    const dots = placed.map((site) => `M${at(site)}h0`).join("");
    // A pale rim keeps a dot visible on the darkest colours.
    this.dots = [stroke(dots, "#ffffff", 1, { opacity: 0.6 }), stroke(dots, palette.ink, 1)];
    return [
      line({ d: context[0] || land[0], colour: context[0] ? palette.coast : SOFT, width: 0.7 }),
      line({ d: provinces.join(""), colour: SOFT, width: 0.5, opacity: 0.6 }),
      line({ d: borders.join(""), colour: "#ffffff", width: 2, opacity: 0.6 }),
      line({ d: borders.join(""), colour: SOFT, width: 0.8 }),
      line({ d: disputed.join(""), colour: SOFT, width: 0.7, dashes: [3, 3] }),
      (this.look.lines ?? []).map(line),
      this.dots,
    ];
  }

  /** Fit the drawing to the page and to the zoom. Lines and names keep their size. */
  place() {
    const { scene } = this;
    const margin = scene.areas ? 0 : POINT_MARGIN;
    const room = widthOf(this.host);
    const tallest = printing ? 1.15 * room : Math.max(320, Math.min(innerHeight - 170, 1.3 * room));
    const fit = Math.min((room - 2 * margin) / scene.width, (tallest - 2 * margin) / scene.height);
    this.scale = fit * this.zoom;
    const width = Math.round(scene.areas ? Math.min(room, scene.width * this.scale) : room);
    const height = Math.round(Math.max(scene.height * fit + 2 * margin, scene.areas ? 0 : 240));
    this.frame = { width, height, gap: scene.areas ? 5 : 8 };
    const within = (value, whole, seen) => {
      const half = Math.min((seen / 2 - margin) / this.scale, whole / 2);
      return Math.min(Math.max(value, half), whole - half);
    };
    const [x, y] = this.centre;
    this.centre = [within(x, scene.width, width), within(y, scene.height, height)];
    const corner = this.onScreen([0, 0]);
    filled(this.root, { width, height, viewBox: `0 0 ${width} ${height}` }, []);
    this.world.setAttribute("transform", `translate(${corner.x} ${corner.y}) scale(${this.scale})`);
    this.keepSizes();
    this.annotate();
  }

  keepSizes() {
    const pixel = 1 / this.scale;
    const crowd = this.scene.placed.length / this.zoom ** 2;
    const spacing = Math.sqrt((this.frame.width * this.frame.height) / crowd);
    for (const [line, width, dashes] of this.strokes) {
      setTo(line, "stroke-width", width * pixel);
      if (dashes?.length) setTo(line, "stroke-dasharray", dashes.map((n) => n * pixel).join(" "));
    }
    for (const pattern of this.paints.defs.children) {
      pattern.setAttribute("patternTransform", `rotate(45) scale(${pixel})`);
    }
    const dot = crowd > MOST_DOTTED ? 0 : Math.min(spacing / 16, 4);
    if (this.scene.areas) {
      this.dots.forEach((path, n) => setTo(path, "stroke-width", (n ? 1 : 1.5) * dot * pixel));
    } else {
      this.radius = Math.min(Math.max(spacing / 6, 2), 7);
      for (const shape of this.shapes) setTo(shape, "r", this.radius * pixel);
    }
  }

  onScreen([x, y]) {
    return {
      x: this.frame.width / 2 + (x - this.centre[0]) * this.scale,
      y: this.frame.height / 2 + (y - this.centre[1]) * this.scale,
    };
  }

  sees(site) {
    const { x, y } = this.onScreen(this.scene.at(site));
    return x >= 0 && y >= 0 && x <= this.frame.width && y <= this.frame.height;
  }

  /** Mark and name the chosen sites and the nearest, and name the others if there are few. */
  annotate() {
    const { caption, named = [], still } = this.look;
    const seen = new Set(this.scene.placed.filter((site) => this.sees(site)));
    const chosen = still ? [] : chosenSites().filter((site) => seen.has(site));
    const [first, second] = choices();
    const alone = first < sites.length && second === undefined && !still;
    const others = alone ? nearestTo(first).map(([site]) => site) : named;
    const needed = new Set([...chosen, ...others.filter((site) => seen.has(site))]);
    const room = Math.sqrt((this.frame.width * this.frame.height) / seen.size);
    // Among all the other names, those of the nearest would not stand out.
    const few = caption
      ? room >= ROOM_FOR_CAPTIONS
      : room >= ROOM_FOR_NAMES && (!alone || this.zoom > 1);
    const labels = [...new Set([...needed, ...(few ? seen : [])])].map((site) => ({
      ...this.onScreen(this.scene.at(site)),
      text: !caption || needed.has(site) ? sites[site] : caption(site, room >= ROOM_FOR_NAMES),
      caption: Boolean(caption) && !needed.has(site),
      bold: chosen.includes(site),
      needed: needed.has(site),
    }));
    const ring = (site, r, width) => {
      const { x, y } = this.onScreen(this.scene.at(site));
      // A point's own colour must still show, so its ring goes round it.
      const body = this.scene.areas ? { r, fill: "#ffffff" } : { r: this.radius, fill: "none" };
      const rim = { stroke: palette.ink, "stroke-width": width };
      return svg("circle", { cx: x, cy: y, ...body, ...rim, "data-mark": site });
    };
    const buttons = { x: this.frame.width - 44, y: 0, width: 44, height: 110 };
    const bar = this.scaleBar();
    refill(
      this.overlay,
      bar?.parts,
      drawLabels(
        labels.filter(({ text }) => text),
        this.frame,
        [buttons, bar?.box ?? buttons],
      ),
      [...needed]
        .reverse()
        .map((site) => (chosen.includes(site) ? ring(site, 5, 2.4) : ring(site, 2.6, 1))),
    );
  }

  scaleBar() {
    if (!this.scene.kilometre) return null;
    const perKilometre = this.scene.kilometre * this.scale;
    const kilometres = roundStep(this.frame.width / 5 / perKilometre);
    const [length, y] = [kilometres * perKilometre, this.frame.height - 12];
    const d = `M12,${y - 4}v4h${length}v-4`;
    const halo = { stroke: "#ffffff", "stroke-width": 3, "paint-order": "stroke" };
    const text = svg("text", { x: 18 + length, y: y + 2, ...halo }, `${kilometres} km`);
    const box = { x: 0, y: y - 12, width: length + 70, height: 24 };
    return { box, parts: [stroke(d, "#ffffff", 3), stroke(d, palette.ink, 1.2), text] };
  }
}
