// This file holds the reader's choices, and keeps the views in step with them.
/* exported Explorer */

/**
 * A Scope is what is in view. If it lists no shots, then all those that its ranks ran are in view.
 * @typedef {{ranks: number[], shots: number[]}} Scope
 */

/** An Explorer holds the chosen metric, the selected ranks and shots, and the zoom. */
class Explorer {
  /** @param {Data} data @param {string} metric The name of the metric to show first. */
  constructor(data, metric) {
    this.data = data;
    this.metric = data.metrics[data.phases];
    /** Each zoom pushes a scope. The last one is in view. @type {Scope[]} */
    this.scopes = [{ ranks: [...data.groups.keys()], shots: [] }];
    /** @type {Set<number>} */
    this.selected = new Set();
    /** If the ranks were selected by their shots, these are the shots' indices. @type {Set<number>} */
    this.selectedShots = new Set();
    /** These are the selected shots, or else the shot of a selected subdomain. @type {number[]} */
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
    return this.scopes[this.scopes.length - 1].ranks;
  }

  /** Returns the shots that were zoomed in on, if any. */
  get zoomedShots() {
    return this.scopes[this.scopes.length - 1].shots;
  }

  shotsInView() {
    const { shots } = this.data;
    const candidates = this.zoomedShots.length > 0 ? this.zoomedShots : [...shots.keys()];
    return candidates.filter((i) => this.members.has(shots[i].group));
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
    const ranks = (add ? [...this.selected] : []).concat(mark?.parts.flat() ?? []);
    // Shots that are added to selected ranks count only for the ranks that ran them.
    const addsToRanks = add && this.selected.size > 0 && this.selectedShots.size === 0;
    const byShots = mark?.shots && !mark.subdomain && !addsToRanks;
    const shots = byShots ? (add ? [...this.selectedShots] : []).concat(mark.shots ?? []) : [];
    this.select(ranks, shots, byShots ? shots : mark?.shots);
  }

  /** Returns the mark that an element is part of, if any. @param {Element} element */
  markOf(element) {
    const node = /** @type {SVGElement | null} */ (element.closest(".mark"));
    return node ? this.views[node.closest("svg")?.id ?? ""].marks[Number(node.dataset.mark)] : undefined;
  }

  /**
   * Selects ranks, and zooms out until they are all in view.
   * @param {number[]} ranks @param {number[]} shots The shots by which they were selected, if any.
   * @param {number[]} clickedShots
   */
  select(ranks, shots = [], clickedShots = []) {
    this.selected = new Set(ranks);
    this.selectedShots = new Set(shots);
    this.clickedShots = clickedShots;
    const depth = this.scopes.length;
    while (this.scopes.length > 1 && this.selectedInView().length < this.selected.size) {
      this.scopes.pop();
    }
    if (this.scopes.length < depth) this.layOut();
    else this.paint();
  }

  /**
   * Returns what zooming in would show, which has no ranks if nothing or all in view is selected.
   * One or two ranks are first shown with their surroundings, if those are fewer than are in view.
   * @returns {Scope}
   */
  zoomTarget() {
    const { data, scope } = this;
    const chosen = this.selectedInView();
    const shots = this.shotsInView();
    const chosenShots = shots.filter((i) => this.selectedShots.has(i));
    if (chosenShots.length > 1 && chosenShots.length < shots.length) return { ranks: chosen, shots: chosenShots };
    const candidates = [chosen];
    if (chosen.length <= 2) {
      const sameGroup = (/** @type {number} */ r, /** @type {number} */ s) => data.groups[r] === data.groups[s];
      const adjacent = (/** @type {number} */ r, /** @type {number} */ s) =>
        sameGroup(r, s) && data.pieces.every((piece) => Math.abs(piece[r] - piece[s]) <= 1);
      candidates.unshift(...[sameGroup, adjacent].map((near) => scope.filter((r) => chosen.some((s) => near(r, s)))));
    }
    return { ranks: candidates.find((ranks) => ranks.length < scope.length) ?? [], shots: this.zoomedShots };
  }

  zoomIn() {
    const target = this.zoomTarget();
    if (target.ranks.length === 0) return;
    this.scopes.push(target);
    if (target.ranks.length === this.selected.size) {
      this.selected.clear();
      this.selectedShots.clear();
    }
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
    const inView = this.shotsInView();
    const suspects = new Set((this.metric.shots ? ranks : [this.scale.worstRank(ranks)]).map((r) => groups[r]));
    const clicked = inView.filter((i) => this.clickedShots.includes(i));
    const ofSuspects = inView.filter((i) => suspects.has(shots[i].group));
    const candidates = [clicked, ofSuspects, inView].find((list) => list.length > 0);
    const shown = candidates ? longestShot(this.data, candidates) : -1;
    if (!this.views.map || shown !== this.shownShot) {
      this.views.map = drawMap(this.data, this.members, inView, shown, this.zoomedShots.length > 0);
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
    const { scale, selected, selectedShots } = this;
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
      let on = mark.links && several ? mark.parts.every(anySelected) : mark.parts.some(anySelected);
      if (mark.shots && selectedShots.size > 0) on = mark.shots.some((i) => selectedShots.has(i));
      mark.node.classList.toggle("selected", on);
    }
  }

  /** Updates the status line and the buttons. @param {number[]} chosen The selected ranks. */
  updateControls(chosen) {
    const { data, scope } = this;
    const zoomed = this.scopes.length > 1;
    const zoomedShots = this.zoomedShots.length > 0 ? this.shotsInView() : [];
    byId("explore").classList.toggle("selecting", chosen.length > 0);
    const zoom = zoomed ? `Zoomed to ${describeSelection(data, scope, zoomedShots)}. ` : "";
    const selection = chosen.length > 0
      ? `Selected: ${describeSelection(data, chosen, [...this.selectedShots])}.`
      : "Nothing is selected.";
    byId("selection").textContent = zoom + selection;
    const { activeElement } = document;
    byId("zoom").toggleAttribute("disabled", this.zoomTarget().ranks.length === 0);
    byId("back").toggleAttribute("disabled", !zoomed);
    byId("clear").toggleAttribute("disabled", chosen.length === 0);
    // A disabled button takes no keys, so the one that was just pressed passes the focus on.
    if (activeElement?.matches(":disabled")) byId("selection").focus({ preventScroll: true });
  }
}
