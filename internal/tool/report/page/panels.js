// This file draws what surrounds the views: the metrics' buttons, the bars of the phases, the
// legend and the table of ranks.
/* exported drawMetricButtons, drawPhases, drawLegend, drawTable */

// The colours are in the order of phaseMetrics in metrics.go. Blues are computing, warm colours are
// waiting, greens are reading and writing files, and greys lie outside the shots.
const PHASE_COLOURS = [
  "#66707e", "#2e8467", "#2f66b3", "#1f4585", "#c8442f", "#5585c7", "#5d8a34", "#80599f", "#9a7b4a",
  "#a8487f", "#39414d",
];

/** @param {Data} data */
function drawMetricButtons(data) {
  data.metrics.forEach((metric, i) => {
    if (i === data.phases) addHTML(byId("metrics"), "hr");
    const button = addHTML(byId("metrics"), "button");
    if (i < data.phases) addHTML(button, "i").style.background = PHASE_COLOURS[i];
    button.append(metric.name);
    if (i < data.phases) addHTML(button, "span", "", "share");
    button.dataset.hint = metric.about;
    button.dataset.metric = metric.name;
  });
}

/**
 * Draws a bar that divides the time of some ranks among the phases, and returns their percentages.
 * A bar without ranks is drawn empty, so that the page does not jump when the selection changes.
 * @param {Data} data @param {HTMLElement} bar @param {number[]} ranks
 */
function drawBar(data, bar, ranks) {
  const characterWidth = 7.5;
  const phases = data.metrics.slice(0, data.phases);
  const times = phases.map((phase) => sum(ranks, (r) => phase.ranks[r]));
  const total = sum(times, (seconds) => seconds);
  const shares = percentages(times);
  const barWidth = bar.clientWidth;
  bar.replaceChildren();
  bar.tabIndex = ranks.length > 0 ? 0 : -1;
  times.forEach((seconds, i) => {
    if (seconds === 0) return;
    const labels = [`${phases[i].name} ${shares[i]}%`, `${shares[i]}%`];
    const fits = (/** @type {string} */ label) => characterWidth * label.length + 4 < (barWidth * seconds) / total;
    const segment = addHTML(bar, "span", labels.find(fits));
    segment.style.flexGrow = String((100 * seconds) / total);
    segment.style.background = PHASE_COLOURS[i];
    segment.dataset.hint = `${labels[0]}: ${formatAmount(seconds / ranks.length, "s")} per rank`;
    segment.dataset.metric = phases[i].name;
  });
  return shares;
}

/**
 * Draws the bars of the ranks in view and of the selected ones. The phases' buttons give every
 * percentage of the first bar, since a short segment has no room for its own.
 * @param {Data} data @param {string} scopeName @param {number[]} scope @param {number[]} selected
 */
function drawPhases(data, scopeName, scope, selected) {
  byId("scope-name").textContent = scopeName;
  const shares = drawBar(data, byId("scope-bar"), scope);
  drawBar(data, byId("selected-bar"), selected);
  byId("metrics").querySelectorAll(".share").forEach((label, i) => {
    label.textContent = ` ${shares[i]}%`;
  });
}

/** @param {ColourScale} scale */
function drawLegend(scale) {
  const { metric, min, max } = scale;
  const stops = [0, 0.25, 0.5, 0.75, 1].map((t) => scale.colour(min + t * (max - min)));
  byId("ramp").style.background = `linear-gradient(to right, ${stops.join()})`;
  byId("least").textContent = formatAmount(min, metric.unit);
  byId("most").textContent = formatAmount(max, metric.unit);
  byId("about").textContent = `${metric.name}: ${metric.about}`;
  for (const button of byId("metrics").querySelectorAll("button")) {
    button.ariaPressed = String(button.dataset.metric === metric.name);
  }
}

/**
 * Lists those of the ranks that have the worst values of the scale's metric.
 * @param {Data} data @param {ColourScale} scale @param {number[]} ranks
 */
function drawTable(data, scale, ranks) {
  const maxRows = 8;
  const table = byId("ranks");
  const { metric } = scale;
  const badness = (/** @type {number} */ r) => scale.badness(metric.ranks[r]);
  const details = metric.details ?? [];
  const phases = data.metrics.slice(0, data.phases).filter((phase) => phase !== metric);
  byId("ranks-title").textContent = ranks.length > maxRows
    ? `The ${maxRows} worst of ${plural(ranks.length, "rank")}, by ${metric.name}`
    : `By ${metric.name}, worst first`;
  const hadFocus = table.contains(document.activeElement);

  // The metric comes first, so that it is in sight on a narrow page.
  table.replaceChildren();
  const head = addHTML(table, "tr");
  addHTML(head, "th", "rank", "name");
  addHTML(head, "th", metric.name, "shown");
  for (const detail of details) addHTML(head, "th", detail.name, "detail");
  if (metric.shots) addHTML(head, "th", "its longest shot", "detail");
  for (const title of ["host", "device", "group"]) addHTML(head, "th", title, "name");
  for (const phase of phases) addHTML(head, "th", phase.name);
  for (const r of ranks.toSorted((a, b) => badness(b) - badness(a)).slice(0, maxRows)) {
    const row = addHTML(table, "tr");
    const button = addHTML(addHTML(row, "td", "", "name"), "button", `rank ${r}`);
    button.dataset.rank = String(r);
    addHTML(row, "td", formatAmount(scale.knownOrNaN(metric.ranks[r]), metric.unit), "shown");
    for (const detail of details) addHTML(row, "td", formatAmount(detail.ranks[r], "s"), "detail");
    if (metric.shots) addHTML(row, "td", String(longestShotOf(data, r)?.number ?? "none"), "detail");
    for (const name of [data.hosts[r], data.devices[r], String(data.groups[r])]) addHTML(row, "td", name, "name");
    for (const phase of phases) addHTML(row, "td", formatAmount(phase.ranks[r], phase.unit));
  }
  if (hadFocus) table.querySelector("button")?.focus({ preventScroll: true });
}
