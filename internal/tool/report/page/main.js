// This file starts the page: it decodes the data, and connects the mouse and keys to the Explorer.

/** @param {Event} event */
function targetOf(event) {
  return /** @type {Element} */ (event.target);
}

/** Handles a click in one of the three views. @param {Explorer} explorer @param {MouseEvent} event */
function clickView(explorer, event) {
  showTooltip(explorer, targetOf(event)); // It was hidden if the click moved the focus.
  // The first click of a double click has made the selection.
  if (event.detail === 2) explorer.zoomIn();
  else explorer.selectMark(explorer.markOf(targetOf(event)), event.shiftKey);
}

/**
 * Scrolls to what a button has selected, and moves the focus there. Where the views are stacked,
 * they would put the table with the button's figure out of sight.
 * @param {boolean} hasFigure True if the button belongs to a figure that the table holds.
 */
function revealSelection(hasFigure) {
  const stacked = byId("map").getBoundingClientRect().top > byId("graph").getBoundingClientRect().bottom;
  const target = byId(hasFigure && stacked ? "ranks-title" : "explore");
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.id === "explore" ? "start" : "center" });
}

/**
 * Handles a click on a button that names ranks or a metric, anywhere on the page.
 * @param {Explorer} explorer @param {MouseEvent} event
 */
function clickButton(explorer, event) {
  const button = targetOf(event).closest("[data-set], [data-rank], [data-metric]");
  if (!(button instanceof HTMLElement)) return;
  const { set, rank, metric } = button.dataset;
  explorer.chooseMetric(metric);
  if (set) {
    const ranks = explorer.data.sets[Number(set)];
    explorer.select(ranks.length > 0 ? ranks : explorer.scopes[0].ranks);
    revealSelection(Boolean(metric));
  } else if (rank) {
    explorer.select([Number(rank)]);
  } else if (metric) {
    explorer.paint();
  }
}

/** Shows the tooltips of what the mouse points at, and of focused buttons. @param {Explorer} explorer */
function addTooltipListeners(explorer) {
  const section = byId("explore");
  // Scrolling moves marks under a mouse that is at rest, and must not take the keyboard's tooltip.
  /** @type {Element | null} */
  let pointedAt = null;
  section.addEventListener("mousemove", (event) => {
    if (targetOf(event) !== pointedAt || !byId("hint").textContent) showTooltip(explorer, targetOf(event));
    pointedAt = targetOf(event);
    moveTooltip({ left: event.clientX + 14, top: event.clientY, bottom: event.clientY + 10 });
  });
  section.addEventListener("mouseleave", () => {
    if (!section.querySelector(".cursor")) hideTooltip();
  });
  byId("metrics").addEventListener("focusin", (event) => {
    showTooltip(explorer, targetOf(event));
    moveTooltip(targetOf(event).getBoundingClientRect());
  });
  byId("metrics").addEventListener("focusout", hideTooltip);
  document.addEventListener("scroll", () => {
    const anchor = section.querySelector(".cursor, #metrics :focus-visible");
    if (anchor) moveTooltip(anchor.getBoundingClientRect());
  });
}

/** @param {Explorer} explorer */
function addListeners(explorer) {
  byId("views").addEventListener("click", (event) => clickView(explorer, event));
  document.addEventListener("click", (event) => clickButton(explorer, event));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    explorer.select([]);
    hideTooltip();
  });
  byId("statistic").addEventListener("change", () => explorer.paint());
  byId("zoom").addEventListener("click", () => explorer.zoomIn());
  byId("back").addEventListener("click", () => explorer.zoomOut());
  byId("clear").addEventListener("click", () => explorer.select([]));
  for (const id of ["scope-bar", "selected-bar", "graph", "tree", "map"]) new Cursor(explorer, byId(id));
  addTooltipListeners(explorer);

  // A phone changes the window's height as it scrolls, and only the width matters to the views.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) explorer.layOut();
    width = innerWidth;
  });
}

// The decoding is asynchronous, so every file's declarations have run before the callback does.
decodeData(byId("data").textContent ?? "").then((data) => {
  byId("data").remove();
  drawMetricButtons(data);
  const firstMetric = document.querySelector("#findings button")?.getAttribute("data-metric");
  const shotsAreSplit = data.bytes.length > 0;
  addListeners(new Explorer(data, firstMetric ?? (shotsAreSplit ? "wait" : "computing")));
  document.body.classList.add("ready");
});
