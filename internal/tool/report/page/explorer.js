// This file holds the reader's choices, and keeps the views in step with them.
/* exported Explorer */

/** An Explorer holds the chosen metric, the selected ranks and the zoom. */
class Explorer {
  /** @param {Data} data @param {string} metric The name of the metric to show first. */
  constructor(data, metric) {
    this.data = data;
    this.metric = data.metrics[data.phases];
    /** Each zoom pushes a list of ranks. The last list holds the ranks in view. */
    this.scopes = [[...data.groups.keys()]];
    /** @type {Set<number>} */
    this.selected = new Set();
    /** These are the indices of the shots that were last clicked. @type {number[]} */
    this.clickedShots = [];
    /** This is the index of the shot whose subdomains are drawn, or −1. */
    this.shownShot = -1;
    /** The views are keyed by the ids of their SVG elements. @type {Record<string, View>} */
    this.views = {};
    /** @type {Members} */
    this.members = new Map();
    this.chooseMetric(metric);
    this.scale = new ColourScale(this.metric, [], false);
    this.layOut();
  }

  /** Returns the ranks in view. */
  get scope() {
    return this.scopes[this.scopes.length - 1];
  }

  /** Switches to the named metric, if the run has it. @param {string | undefined} name */
  chooseMetric(name) {
    this.metric = this.data.metrics.find((m) => m.name === name) ?? this.metric;
  }

  selectedInView() {
    return this.scope.filter((r) => this.selected.has(r));
  }

  /**
   * Selects the ranks of a mark, or clears the selection if there is no mark.
   * @param {Mark | undefined} mark @param {boolean} add True to keep the ranks that are selected.
   */
  selectMark(mark, add) {
    // Selecting a subdomain keeps the shot that is drawn.
    const shots = mark?.shots ?? (mark?.node.closest("#map") ? [this.shownShot] : []);
    this.select((add ? [...this.selected] : []).concat(mark?.parts.flat() ?? []), shots);
  }

  /** Returns the mark that an element is part of, if any. @param {Element} element */
  markOf(element) {
    const node = /** @type {SVGElement | null} */ (element.closest(".mark"));
    return node ? this.views[node.closest("svg")?.id ?? ""].marks[Number(node.dataset.mark)] : undefined;
  }

  /**
   * Selects ranks, and zooms out until they are all in view.
   * @param {number[]} ranks @param {number[]} shots
   */
  select(ranks, shots = []) {
    this.selected = new Set(ranks);
    this.clickedShots = shots;
    const depth = this.scopes.length;
    while (this.scopes.length > 1 && this.selectedInView().length < this.selected.size) {
      this.scopes.pop();
    }
    if (this.scopes.length < depth) this.layOut();
    else this.paint();
  }

  /**
   * Returns the ranks that zooming in would show, or none if nothing or all in view is selected.
   * One or two ranks are first shown with their surroundings, if those are fewer than are in view.
   */
  zoomTarget() {
    const { data, scope } = this;
    const chosen = this.selectedInView();
    const candidates = [chosen];
    if (chosen.length <= 2) {
      const sameGroup = (/** @type {number} */ r, /** @type {number} */ s) => data.groups[r] === data.groups[s];
      const adjacent = (/** @type {number} */ r, /** @type {number} */ s) =>
        sameGroup(r, s) && data.pieces.every((piece) => Math.abs(piece[r] - piece[s]) <= 1);
      candidates.unshift(...[sameGroup, adjacent].map((near) => scope.filter((r) => chosen.some((s) => near(r, s)))));
    }
    return candidates.find((ranks) => ranks.length < scope.length) ?? [];
  }

  zoomIn() {
    const ranks = this.zoomTarget();
    if (ranks.length === 0) return;
    this.scopes.push(ranks);
    if (ranks.length === this.selected.size) this.selected.clear();
    this.layOut();
  }

  zoomOut() {
    if (this.scopes.length === 1) return;
    this.scopes.pop();
    this.layOut();
  }

  /** Draws the views again for the ranks in view. The map is drawn by updateMap. */
  layOut() {
    this.members = groupBy(this.scope, (r) => this.data.groups[r]);
    this.views = { graph: drawGraph(this.data, this.scope), tree: drawTree(this.data, this.scope) };
    this.paint();
  }

  /**
   * Draws the map with the subdomains of one shot: the longest of those that were clicked, or else
   * of those that the worst of the given ranks ran, or else of all in view. Under shot time, it is
   * the longest that any of the given ranks ran.
   * @param {number[]} ranks
   */
  updateMap(ranks) {
    const { shots, groups } = this.data;
    const inView = [...shots.keys()].filter((i) => this.members.has(shots[i].group));
    const suspects = new Set((this.metric.shots ? ranks : [this.scale.worstRank(ranks)]).map((r) => groups[r]));
    const clicked = inView.filter((i) => this.clickedShots.includes(i));
    const ofSuspects = inView.filter((i) => suspects.has(shots[i].group));
    const candidates = [clicked, ofSuspects, inView].find((list) => list.length > 0);
    const shown = candidates ? longestShot(this.data, candidates) : -1;
    if (!this.views.map || shown !== this.shownShot) {
      this.views.map = drawMap(this.data, this.members, inView, shown);
    }
    this.shownShot = shown;
  }

  /** Updates all that depends on the metric or on the selection. */
  paint() {
    const { data, scope } = this;
    const chosen = this.selectedInView();
    const focus = chosen.length > 0 ? chosen : scope;
    const statistic = /** @type {HTMLSelectElement} */ (byId("statistic")).value;
    this.scale = new ColourScale(this.metric, scope, statistic === "mean");
    this.updateMap(focus);
    this.paintMarks(chosen.length > 1);
    drawLegend(this.scale);
    drawPhases(data, this.scopes.length > 1 ? "In view" : "All ranks", scope, chosen);
    drawTable(data, this.scale, focus);
    this.updateControls(chosen);
  }

  /** @param {boolean} several True if several ranks are selected. A link then needs both ends. */
  paintMarks(several) {
    const { scale, selected } = this;
    /** @type {Map<number[], boolean>} */
    const cache = new Map();
    const anySelected = (/** @type {number[]} */ part) => {
      if (!cache.has(part)) cache.set(part, part.some((r) => selected.has(r)));
      return cache.get(part);
    };
    for (const mark of Object.values(this.views).flatMap((view) => view.marks)) {
      const v = scale.valueFor(mark);
      mark.node.style.setProperty("--colour", scale.colour(v));
      mark.node.style.setProperty("--label", scale.severity(v) > 0.6 ? "#fff" : "#1c2430");
      const on = mark.links && several ? mark.parts.every(anySelected) : mark.parts.some(anySelected);
      mark.node.classList.toggle("selected", on);
    }
  }

  /** Updates the status line and the buttons. @param {number[]} chosen The selected ranks. */
  updateControls(chosen) {
    const { data, scope } = this;
    const zoomed = this.scopes.length > 1;
    byId("explore").classList.toggle("selecting", chosen.length > 0);
    const zoom = zoomed ? `Zoomed to ${describeRanks(data, scope)}. ` : "";
    const selection = chosen.length > 0 ? `Selected: ${describeRanks(data, chosen)}.` : "No rank is selected.";
    byId("selection").textContent = zoom + selection;
    const { activeElement } = document;
    byId("zoom").toggleAttribute("disabled", this.zoomTarget().length === 0);
    byId("back").toggleAttribute("disabled", !zoomed);
    byId("clear").toggleAttribute("disabled", chosen.length === 0);
    // A disabled button takes no keys, so the one that was just pressed passes the focus on.
    if (activeElement?.matches(":disabled")) byId("selection").focus({ preventScroll: true });
  }
}
