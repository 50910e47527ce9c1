// This file starts the page: it decodes the data, and connects the mouse and keys to the Explorer.

/**
 * Returns the event's target or its nearest ancestor that matches the selector.
 * @param {Event} event @param {string} selector
 */
function closestTo(event, selector) {
  return /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(selector));
}

/** Returns the mark under the pointer, or null. @param {Explorer} explorer @param {Event} event */
function markAt(explorer, event) {
  const node = closestTo(event, ".mark");
  if (!node) return null;
  const view = explorer.views[closestTo(event, "svg")?.id ?? ""];
  return view.marks[Number(node.dataset.mark)];
}

/** @param {Explorer} explorer @param {MouseEvent} event */
function showTooltip(explorer, event) {
  const tooltip = byId("hint");
  const mark = markAt(explorer, event);
  tooltip.hidden = !mark;
  if (!mark) return;
  const { metric, mean } = explorer.scale;
  const ranks = [...new Set(mark.parts.flat())];
  const lines = [mark.name?.(), describeRanks(explorer.data, ranks)];
  const value = explorer.scale.valueFor(mark);
  if (!Number.isNaN(value)) {
    const combined = mark.links ?? (metric.shots && mark.shots) ?? ranks;
    const statistic = mean ? " on average" : " at worst";
    lines.push(`${metric.name}: ${formatAmount(value, metric.unit)}${combined.length > 1 ? statistic : ""}`);
  }
  tooltip.textContent = lines.filter(Boolean).join("\n");
}

/** @param {MouseEvent} event */
function moveTooltip(event) {
  const { style } = byId("hint");
  style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - 360))}px`;
  style.top = `${event.clientY + 16}px`;
}

/** Handles a click in one of the three views. @param {Explorer} explorer @param {MouseEvent} event */
function clickView(explorer, event) {
  if (event.detail === 2) {
    explorer.zoomIn(); // The first click of this double click has made the selection.
    return;
  }
  const mark = markAt(explorer, event);
  const kept = event.shiftKey ? [...explorer.selected] : [];
  // A click on a subdomain keeps the shot that is drawn.
  const shots = mark?.shots ?? (mark && closestTo(event, "#map") ? [explorer.shownShot] : []);
  explorer.select(kept.concat(mark?.parts.flat() ?? []), shots);
}

/**
 * Handles a click on a button that names ranks or a metric, anywhere on the page.
 * @param {Explorer} explorer @param {MouseEvent} event
 */
function clickButton(explorer, event) {
  const button = closestTo(event, "[data-set], [data-rank], [data-metric]");
  if (!button) return;
  const { set, rank, metric } = button.dataset;
  explorer.chooseMetric(metric);
  if (set) {
    explorer.select(explorer.data.sets[Number(set)]);
    byId("explore").scrollIntoView();
  } else if (rank) {
    explorer.select([Number(rank)]);
  } else if (metric) {
    explorer.paint();
  }
}

/** @param {Explorer} explorer */
function addListeners(explorer) {
  const views = byId("views");
  views.addEventListener("click", (event) => clickView(explorer, event));
  views.addEventListener("mouseover", (event) => showTooltip(explorer, event));
  views.addEventListener("mousemove", moveTooltip);
  views.addEventListener("mouseleave", () => {
    byId("hint").hidden = true;
  });
  document.addEventListener("click", (event) => clickButton(explorer, event));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") explorer.select([]);
  });
  byId("statistic").addEventListener("change", () => explorer.paint());
  byId("zoom").addEventListener("click", () => explorer.zoomIn());
  byId("back").addEventListener("click", () => explorer.zoomOut());
  byId("clear").addEventListener("click", () => explorer.select([]));
}

// The decoding is asynchronous, so every file's declarations have run before the callback does.
decodeData(byId("data").textContent ?? "").then((data) => {
  byId("data").remove();
  drawMetricButtons(data);
  const firstMetric = document.querySelector("#findings button")?.getAttribute("data-metric");
  addListeners(new Explorer(data, firstMetric ?? "wait"));
  document.body.classList.add("ready");
});
