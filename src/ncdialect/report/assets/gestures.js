// Choosing, moving and zooming on a plane, by mouse, fingers or keys.

const ZOOM_STEP = 1.8;
const MOST_ZOOM = 60;
const CLICK_SLACK = 5;
const POINT_REACH = 16;
const ARROW_PIXELS = 60;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Zoom by a factor, and keep one point of the drawing where it is. */
function zoomBy(plane, factor, point) {
  const { x, y } = point ?? plane.onScreen(plane.centre);
  if (point) plane.target = null;
  const zoom = Math.min(Math.max(plane.zoom * factor, 1), MOST_ZOOM);
  const shift = (1 - plane.zoom / zoom) / plane.scale;
  plane.centre[0] += (x - plane.frame.width / 2) * shift;
  plane.centre[1] += (y - plane.frame.height / 2) * shift;
  plane.zoom = zoom;
  if (zoom === 1) aim(plane);
  // The map's edge may have held the centre back from the target at the last step.
  if (plane.target) plane.centre = [...plane.target];
  plane.host.classList.toggle("zoomed", zoom > 1);
  plane.place();
}

function moveBy(plane, x, y) {
  plane.target = null;
  plane.centre = [plane.centre[0] + x / plane.scale, plane.centre[1] + y / plane.scale];
  plane.place();
}

/** Let the buttons zoom towards a chosen site, until the reader moves the plane elsewhere. */
function aim(plane, wanted = chosenSites()) {
  const site = wanted.find((own) => plane.scene.placed.includes(own));
  plane.target = site === undefined ? null : plane.scene.at(site);
  return site;
}

/** Return the site under the pointer, or failing that one within a finger's reach. */
function siteAt(plane, event) {
  if (event.target.dataset.site) return Number(event.target.dataset.site);
  const pointer = pointIn(plane.root, event);
  let [nearest, least] = [null, POINT_REACH];
  for (const site of plane.scene.placed) {
    const { x, y } = plane.onScreen(plane.scene.at(site));
    const gap = Math.hypot(x - pointer.x, y - pointer.y);
    if (gap < least) [nearest, least] = [site, gap];
  }
  return nearest;
}

function siteTip(site, look) {
  const kind = isOutlier(site) ? "outlier, counted with group" : "group";
  const group = groupOf(site) ? `${kind} ${groupOf(site).number}` : roleOf(site);
  return [`${sites[site]} (${group})`, look.detail?.(site)].filter(Boolean).join(": ");
}

function listenTo(plane) {
  const pressed = new Map();
  let travelled = 0;
  const drag = (event) => {
    const [before, now] = [pressed.get(event.pointerId), { x: event.clientX, y: event.clientY }];
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    const [, finger] = [...pressed].find(([id]) => id !== event.pointerId) ?? [];
    pressed.set(event.pointerId, now);
    travelled += apart(before, now);
    if (finger) {
      const middle = { clientX: (now.x + finger.x) / 2, clientY: (now.y + finger.y) / 2 };
      zoomBy(plane, apart(now, finger) / (apart(before, finger) || 1), pointIn(plane.root, middle));
    } else if (plane.zoom > 1 && travelled > CLICK_SLACK) {
      moveBy(plane, before.x - now.x, before.y - now.y);
    }
  };
  const tip = (event) => {
    const site = siteAt(plane, event);
    showTip(event, site !== null && siteTip(site, plane.look));
  };
  const release = (event) => pressed.delete(event.pointerId);
  const listeners = {
    pointerdown: (event) => {
      pressed.set(event.pointerId, { x: event.clientX, y: event.clientY });
      travelled = 0;
    },
    pointermove: (event) => (pressed.has(event.pointerId) ? drag(event) : tip(event)),
    pointerup: release,
    pointercancel: release,
    pointerleave: (event) => {
      release(event);
      showTip(event, "");
    },
    click: (event) => {
      const site = siteAt(plane, event);
      if (site === null || travelled > CLICK_SLACK) return;
      clickSite(site);
      showTip(event, siteTip(site, plane.look));
    },
    wheel: (event) => {
      // A plain wheel scrolls the page. A pinch on a touchpad arrives with the control key.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoomBy(
        plane,
        2 ** (-Math.max(-50, Math.min(event.deltaY, 50)) / 80),
        pointIn(plane.root, event),
      );
    },
  };
  filled(plane.root, listeners, []);
  const zooms = [
    ["+", "Zoom in", ZOOM_STEP, "+="],
    ["−", "Zoom out", 1 / ZOOM_STEP, "-"],
    ["↺", "Show all", 0, "0"],
  ];
  const button = ([sign, title, factor]) => {
    const click = () => zoomBy(plane, factor);
    return html("button", { type: "button", title, "aria-label": title, click }, sign);
  };
  const keydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const zoom = zooms.find(([, , , keys]) => keys.includes(event.key));
    const arrow = plane.zoom > 1 && ARROWS[event.key];
    if (zoom) zoomBy(plane, zoom[2]);
    if (arrow) moveBy(plane, ...arrow.map((step) => step * ARROW_PIXELS));
    if (zoom || arrow) event.preventDefault();
  };
  const label = "Plus and minus zoom, and then the arrow keys move the view";
  const focusable = { tabindex: 0, role: "group", "aria-label": label, keydown };
  filled(plane.host, focusable, html("div", { class: "zoom on-screen" }, zooms.map(button)));
}

/** Name the sites that a saved plane cannot show, and count those that its zoom leaves out. */
function unseenNotes(plane) {
  const placed = new Set(plane.scene.placed);
  const absent = everySite.filter((site) => !placed.has(site)).map((site) => sites[site]);
  const cutOff = [...placed].filter((site) => !plane.sees(site)).length;
  const why = plane.scene === scaling ? "as they are not in the tree" : "for lack of a position";
  return [
    absent.length > 0 && `Not shown, ${why}: ${absent.join("; ")}.`,
    plane.zoom > 1 && cutOff > 0 && `Outside this view: ${counted(cutOff)}.`,
  ];
}

/** Draw a plane that follows the state, and that moves to a site which is chosen out of sight. */
function livePlane(id, scene, keys, look) {
  const plane = new Plane(byId(id), scene);
  listenTo(plane);
  let before = [];
  follow(CHOICES, () => {
    const newest = chosenSites().filter((site) => !before.includes(site));
    const site = aim(plane, [...newest, ...(before = chosenSites())]);
    if (plane.frame && plane.target && !plane.sees(site)) plane.centre = [...plane.target];
  });
  follow(keys, () => plane.paint(look()));
  follow(["width"], () => plane.place());
  offerSaving(id, () => {
    const { legend } = plane.look;
    return { ...legend, notes: [...(legend.notes ?? []), ...unseenNotes(plane)] };
  });
}
