// What surrounds the views: the phases' bars, the legend and the table of ranks.
/* exported drawChoices, drawPhases, drawLegend, drawTable */

// Blue is computing, warm is waiting, green is moving data to and from files.
const PHASE_COLOURS = ["#2e8467", "#2f66b3", "#1f4585", "#c8442f", "#5585c7", "#5d8a34", "#80599f", "#9a7b4a", "#a8487f"];

/** @param {Data} data */
function drawChoices(data) {
  data.metrics.forEach((metric, i) => {
    const button = html(byId("metrics"), "button", "", i === data.phases ? "apart" : "");
    if (i < data.phases) html(button, "i").style.background = PHASE_COLOURS[i];
    button.append(metric.name);
    button.title = metric.about;
    button.dataset.metric = metric.name;
  });
}

/** @param {Data} data @param {[string, number[]][]} rows a name and its ranks; a row with none keeps its room */
function drawPhases(data, rows) {
  const root = byId("phases"), phases = data.metrics.slice(0, data.phases);
  root.replaceChildren();
  for (const [name, ranks] of rows) {
    const sums = phases.map((p) => ranks.reduce((sum, r) => sum + p.ranks[r], 0)), total = sums.reduce((a, b) => a + b);
    html(root, "span", name, "quiet");
    const bar = html(root, "div", "", "bar");
    sums.forEach((sum, i) => {
      if (sum === 0) return;
      const text = `${phases[i].name} ${Math.round((100 * sum) / total)}%`, part = html(bar, "span", sum / total > 0.055 ? text : "");
      Object.assign(part.style, { flexGrow: (100 * sum) / total, background: PHASE_COLOURS[i] });
      part.title = `${text}: ${amount(sum / ranks.length, "s")} a rank`;
      part.dataset.metric = phases[i].name;
    });
  }
}

/** @param {Scale} scale */
function drawLegend(scale) {
  const { metric, least, most } = scale, stops = [0, 0.25, 0.5, 0.75, 1].map((t) => scale.colour(least + t * (most - least)));
  byId("ramp").style.background = `linear-gradient(to right, ${stops.join()})`;
  byId("least").textContent = amount(least, metric.unit);
  byId("most").textContent = amount(most, metric.unit);
  byId("about").textContent = `${metric.name}: ${metric.about}`;
  for (const button of byId("metrics").querySelectorAll("button")) button.ariaPressed = String(button.dataset.metric === metric.name);
}

/** The worst few of some ranks. @param {Data} data @param {Scale} scale @param {number[]} ranks */
function drawTable(data, scale, ranks) {
  const table = byId("ranks"), { metric } = scale, most = 8;
  const key = (/** @type {number} */ r) => (metric.rate ? metric.ranks[r] || Number.MAX_VALUE : -metric.ranks[r]);
  const columns = [metric, ...data.metrics.slice(0, data.phases).filter((m) => m !== metric)];
  table.replaceChildren();
  html(table, "caption", ranks.length > most ? `The ${most} worst of ${plural(ranks.length, "rank")}, by ${metric.name}` : `By ${metric.name}, worst first`);
  const head = html(table, "tr");
  for (const name of ["rank", "host", "device", "group"]) html(head, "th", name, "name");
  for (const m of columns) html(head, "th", m.name, m === metric ? "shown" : "");
  for (const r of ranks.toSorted((a, b) => key(a) - key(b)).slice(0, most)) {
    const row = html(table, "tr");
    html(html(row, "td", "", "name"), "button", `rank ${r}`).dataset.rank = String(r);
    for (const name of [data.hosts[r], data.devices[r], String(data.groups[r])]) html(row, "td", name, "name").title = name;
    for (const m of columns) html(row, "td", amount(m === metric ? scale.known(m.ranks[r]) : m.ranks[r], m.unit), m === metric ? "shown" : "");
  }
}
