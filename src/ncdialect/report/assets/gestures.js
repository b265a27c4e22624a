// Clicking, dragging, pinching and zooming a plane.

const ZOOM_STEP = 1.8;
const MOST_ZOOM = 60;
const CLICK_SLACK = 5;
const POINT_REACH = 16;

/** Zoom by a factor, and keep one point of the drawing where it is. */
function zoomBy(plane, factor, { x, y } = plane.onScreen(plane.centre)) {
  const zoom = Math.min(Math.max(plane.zoom * factor, 1), MOST_ZOOM);
  const shift = (1 - plane.zoom / zoom) / plane.scale;
  plane.centre[0] += (x - plane.frame.width / 2) * shift;
  plane.centre[1] += (y - plane.frame.height / 2) * shift;
  plane.zoom = zoom;
  plane.host.classList.toggle("zoomed", zoom > 1);
  plane.place();
}

function bringIntoView(plane, site) {
  if (!plane.scene.placed.includes(site)) return;
  plane.centre = plane.scene.at(site);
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
  const group = groupOf(site) ? `group ${groupOf(site).number}` : roleOf(site);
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
      plane.centre[0] -= (now.x - before.x) / plane.scale;
      plane.centre[1] -= (now.y - before.y) / plane.scale;
      plane.place();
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
  const button = (sign, title, factor) => {
    const click = () => {
      bringIntoView(plane, plane.zoom === 1 ? state.site : null);
      zoomBy(plane, factor);
    };
    return html("button", { type: "button", title, "aria-label": title, click }, sign);
  };
  const buttons = [
    button("+", "Zoom in", ZOOM_STEP),
    button("−", "Zoom out", 1 / ZOOM_STEP),
    button("↺", "Show all", 0),
  ];
  plane.host.append(html("div", { class: "zoom on-screen" }, buttons));
}

/** Draw a plane that follows the state, and that moves to a site which is chosen out of sight. */
function livePlane(id, scene, keys, look) {
  const plane = new Plane(byId(id), scene);
  listenTo(plane);
  follow(
    ["site"],
    () => plane.frame && !plane.sees(state.site) && bringIntoView(plane, state.site),
  );
  follow(keys, () => plane.paint(look()));
  follow(["width"], () => plane.place());
  offerSaving(id, () => plane.look.legend);
}
