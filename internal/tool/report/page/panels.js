// This file draws what surrounds the views: the metrics' buttons, the bars of the phases, the
// legend and the table of ranks.
/* exported drawMetricButtons, drawPhases, drawLegend, drawTable */

// The colours are in the order of result.Phase. Blues are computing, warm colours are waiting, and
// greens are reading and writing files.
const PHASE_COLOURS = [
  "#2e8467", "#2f66b3", "#1f4585", "#c8442f", "#5585c7", "#5d8a34", "#80599f", "#9a7b4a", "#a8487f",
];

/** @param {Data} data */
function drawMetricButtons(data) {
  data.metrics.forEach((metric, i) => {
    const button = addHTML(byId("metrics"), "button", "", i === data.phases ? "apart" : "");
    if (i < data.phases) addHTML(button, "i").style.background = PHASE_COLOURS[i];
    button.append(metric.name);
    button.title = metric.about;
    button.dataset.metric = metric.name;
  });
}

/**
 * Draws bars that divide the time of some ranks among the phases.
 * @param {Data} data
 * @param {[string, number[]][]} rows The name and the ranks of each bar. A bar without ranks is
 *   drawn empty, so that the page does not jump when the selection changes.
 */
function drawPhases(data, rows) {
  const minLabelledShare = 0.055;
  const root = byId("phases");
  const phases = data.metrics.slice(0, data.phases);
  root.replaceChildren();
  for (const [name, ranks] of rows) {
    const times = phases.map((phase) => sum(ranks, (r) => phase.ranks[r]));
    const total = sum(times, (seconds) => seconds);
    addHTML(root, "span", name, "quiet");
    const bar = addHTML(root, "div", "", "bar");
    times.forEach((seconds, i) => {
      if (seconds === 0) return;
      const percent = (100 * seconds) / total;
      const text = `${phases[i].name} ${Math.round(percent)}%`;
      const segment = addHTML(bar, "span", seconds / total > minLabelledShare ? text : "");
      segment.style.flexGrow = String(percent);
      segment.style.background = PHASE_COLOURS[i];
      segment.title = `${text}: ${formatAmount(seconds / ranks.length, "s")} a rank`;
      segment.dataset.metric = phases[i].name;
    });
  }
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
  // The worst rank has the least key, and one whose rate is unknown has the greatest.
  const key = (/** @type {number} */ r) =>
    (metric.rate ? metric.ranks[r] || Number.MAX_VALUE : -metric.ranks[r]);
  const phases = data.metrics.slice(0, data.phases).filter((phase) => phase !== metric);
  const caption = ranks.length > maxRows
    ? `The ${maxRows} worst of ${plural(ranks.length, "rank")}, by ${metric.name}`
    : `By ${metric.name}, worst first`;

  table.replaceChildren();
  addHTML(table, "caption", caption);
  const head = addHTML(table, "tr");
  for (const title of ["rank", "host", "device", "group"]) addHTML(head, "th", title, "name");
  addHTML(head, "th", metric.name, "shown");
  for (const phase of phases) addHTML(head, "th", phase.name);
  for (const r of ranks.toSorted((a, b) => key(a) - key(b)).slice(0, maxRows)) {
    const row = addHTML(table, "tr");
    const button = addHTML(addHTML(row, "td", "", "name"), "button", `rank ${r}`);
    button.dataset.rank = String(r);
    for (const name of [data.hosts[r], data.devices[r], String(data.groups[r])]) {
      addHTML(row, "td", name, "name").title = name;
    }
    addHTML(row, "td", formatAmount(scale.knownOrNaN(metric.ranks[r]), metric.unit), "shown");
    for (const phase of phases) addHTML(row, "td", formatAmount(phase.ranks[r], phase.unit));
  }
}
