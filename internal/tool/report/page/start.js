// Reads the data, and connects the mouse and keys to the explorer.

/** @param {Event} event @param {string} selector */
function nearest(event, selector) {
  return /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(selector));
}

/** @param {Explorer} explorer @param {Event} event */
function markAt(explorer, event) {
  const node = nearest(event, ".mark");
  return node && explorer.sheets[nearest(event, "svg")?.id ?? ""].marks[Number(node.dataset.mark)];
}

/** @param {Explorer} explorer @param {MouseEvent} event */
function hint(explorer, event) {
  const box = byId("hint"), mark = markAt(explorer, event), { metric, mean } = explorer.scale;
  box.hidden = !mark;
  if (!mark) return;
  const ranks = [...new Set(mark.parts.flat())], v = explorer.scale.figure(mark);
  const several = (mark.links ?? (metric.shots && mark.shots) ?? ranks).length > 1;
  const figure = Number.isNaN(v) ? "" : `${metric.name}: ${amount(v, metric.unit)}${several ? (mean ? " on average" : " at worst") : ""}`;
  box.textContent = [mark.name?.(), rankName(explorer.data, ranks), figure].filter(Boolean).join("\n");
}

/** @param {Explorer} explorer */
function listen(explorer) {
  const views = byId("views"), box = byId("hint");
  views.addEventListener("click", (event) => {
    if (event.detail === 2) return explorer.zoomIn(); // the first click has selected
    const mark = markAt(explorer, event), kept = event.shiftKey ? [...explorer.selected] : [];
    // A click on a subdomain keeps the shot that is drawn.
    const shots = mark?.shots ?? (mark && nearest(event, "#map") ? [explorer.shown] : []);
    explorer.select(kept.concat(mark?.parts.flat() ?? []), shots);
  });
  views.addEventListener("mouseover", (event) => hint(explorer, event));
  views.addEventListener("mouseleave", () => (box.hidden = true));
  views.addEventListener("mousemove", (event) => {
    box.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - 360))}px`;
    box.style.top = `${event.clientY + 16}px`;
  });
  document.addEventListener("click", (event) => {
    const { set, rank, metric } = nearest(event, "[data-set], [data-rank], [data-metric]")?.dataset ?? {};
    explorer.choose(metric);
    if (set) {
      explorer.select(explorer.data.sets[Number(set)]);
      byId("explore").scrollIntoView();
    } else if (rank) explorer.select([Number(rank)]);
    else if (metric) explorer.paint();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") explorer.select([]);
  });
  byId("statistic").addEventListener("change", () => explorer.paint());
  byId("zoom").addEventListener("click", () => explorer.zoomIn());
  byId("back").addEventListener("click", () => explorer.zoomOut());
  byId("clear").addEventListener("click", () => explorer.select([]));
}

unpack(byId("data").textContent ?? "").then((data) => {
  byId("data").remove();
  drawChoices(data);
  listen(new Explorer(data, document.querySelector("#findings button")?.getAttribute("data-metric") ?? "wait"));
  document.body.classList.add("ready");
});
