// Starting the page, and fitting it to the window or to paper.

function setPrinting(wanted) {
  if (printing === wanted) return;
  printing = wanted;
  for (const fold of document.querySelectorAll("details")) {
    if (printing) fold.dataset.wasOpen = fold.open;
    fold.open = printing || fold.dataset.wasOpen === "true";
  }
  drawOtherMaps();
  redraw(["width"]);
}

startControls();
startMaps();
startPanel();
startGroups();
startTree();
startCharts();
enter(addressed());
redraw();

let drawnWidth = document.body.clientWidth;
new ResizeObserver(() => {
  if (printing || document.body.clientWidth === drawnWidth) return;
  drawnWidth = document.body.clientWidth;
  requestAnimationFrame(() => redraw(["width"]));
}).observe(document.body);
addEventListener("popstate", () => redraw(enter(addressed())));
addEventListener("scroll", (event) => showTip(event, ""), { passive: true });
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
