// What the reader has chosen, and how the views follow it.
/* exported Explorer */

class Explorer {
  /** @param {Data} data @param {string} metric */
  constructor(data, metric) {
    this.data = data;
    this.metric = data.metrics[data.phases];
    /** The ranks in view are the last; zooming out returns to the one before. */
    this.scopes = [[...data.groups.keys()]];
    /** @type {Set<number>} */
    this.selected = new Set();
    /** The shots last clicked. @type {number[]} */
    this.shots = [];
    /** @type {Record<string, Sheet>} */
    this.sheets = {};
    /** @type {Members} */
    this.members = new Map();
    this.shown = -1;
    this.choose(metric);
    this.scale = new Scale(this.metric, [], false);
    this.layOut();
  }

  get scope() {
    return this.scopes[this.scopes.length - 1];
  }

  /** Takes a metric, if the run has it. @param {string | undefined} name */
  choose(name) {
    this.metric = this.data.metrics.find((m) => m.name === name) ?? this.metric;
  }

  /** Selects ranks, zooming out until they are in view. @param {number[]} ranks @param {number[]} shots */
  select(ranks, shots = []) {
    this.selected = new Set(ranks);
    this.shots = shots;
    const depth = this.scopes.length;
    while (this.scopes.length > 1 && this.scope.filter((r) => this.selected.has(r)).length < this.selected.size) this.scopes.pop();
    if (this.scopes.length < depth) this.layOut();
    else this.paint();
  }

  /** What zooming in would show: the selection or, for a lone rank or link, its shot group. */
  closer() {
    const groups = new Set([...this.selected].map((r) => this.data.groups[r]));
    const ranks = this.scope.filter((r) => (this.selected.size > 2 ? this.selected.has(r) : groups.has(this.data.groups[r])));
    if (ranks.length < this.scope.length) return ranks;
    // The group is all there is, so go by nearness within it.
    const [first] = this.selected, near = this.scope.filter((r) => this.selected.has(r) || this.data.pieces.every((p) => Math.abs(p[r] - p[first]) <= 1));
    return this.selected.size <= 2 && this.scope.length > 64 && near.length < this.scope.length ? near : [];
  }

  zoomIn() {
    const ranks = this.closer();
    if (ranks.length === 0) return;
    this.scopes.push(ranks);
    if (ranks.length === this.selected.size) this.selected.clear();
    this.layOut();
  }

  zoomOut() {
    this.scopes.pop();
    this.layOut();
  }

  layOut() {
    this.members = groupBy(this.scope, (r) => this.data.groups[r]);
    this.sheets = { graph: drawGraph(this.data, this.scope), tree: drawTree(this.data, this.scope) };
    this.paint();
  }

  /** Draws the subdomains of the shot that was clicked, or else of the longest that the worst of these ranks ran. @param {number[]} ranks */
  followShot(ranks) {
    const { shots, groups } = this.data, inView = [...shots.keys()].filter((i) => this.members.has(shots[i].group));
    const worst = span(ranks, (r) => this.metric.ranks[r] || (this.metric.rate ? NaN : 0))[this.metric.rate ? 0 : 1];
    const group = groups[ranks.find((r) => this.metric.ranks[r] === worst) ?? ranks[0]];
    const candidates = [inView.filter((i) => this.shots.includes(i)), inView.filter((i) => shots[i].group === group), inView].find((c) => c.length > 0);
    const shown = candidates?.reduce((a, b) => (shots[b].seconds > shots[a].seconds ? b : a)) ?? -1;
    if (!this.sheets.map || shown !== this.shown) this.sheets.map = drawMap(this.data, this.members, inView, shown);
    this.shown = shown;
  }

  paint() {
    const { data, scope, selected } = this, chosen = scope.filter((r) => selected.has(r)), focus = chosen.length > 0 ? chosen : scope;
    const scale = new Scale(this.metric, scope, /** @type {HTMLSelectElement} */ (byId("statistic")).value === "mean");
    this.scale = scale;
    this.followShot(focus);
    /** @type {Map<number[], boolean>} */
    const seen = new Map();
    const touched = (/** @type {number[]} */ part) => seen.get(part) ?? seen.set(part, part.some((r) => selected.has(r))).get(part);
    for (const mark of Object.values(this.sheets).flatMap((s) => s.marks)) {
      const v = scale.figure(mark);
      mark.node.style.setProperty("--colour", scale.colour(v));
      mark.node.style.setProperty("--label", scale.badness(v) > 0.6 ? "#fff" : "#1c2430");
      mark.node.classList.toggle("selected", mark.links && chosen.length > 1 ? mark.parts.every(touched) : mark.parts.some(touched));
    }
    drawLegend(scale);
    drawPhases(data, [[this.scopes.length > 1 ? "In view" : "All ranks", scope], ["Selected", chosen]]);
    drawTable(data, scale, focus);
    byId("explore").classList.toggle("selecting", chosen.length > 0);
    byId("explore").classList.toggle("everything", chosen.length === scope.length);
    byId("selection").textContent = (this.scopes.length > 1 ? `Zoomed to ${rankName(data, scope)}. ` : "") +
      (chosen.length > 0 ? `Selected: ${rankName(data, chosen)}.` : "Click to select in all three views, shift-click to add, double-click to zoom in.");
    byId("zoom").toggleAttribute("disabled", this.closer().length === 0);
    byId("back").toggleAttribute("disabled", this.scopes.length === 1);
    byId("clear").toggleAttribute("disabled", chosen.length === 0);
  }
}
