// This file lets the keyboard do all that the mouse does in the views and in the bars of the phases.
// A view can have thousands of marks, so it is one stop for the Tab key, and has a cursor within it.
/* exported Cursor */

/** A Cursor points at one mark of a view, or at one segment of a bar, while that has the focus. */
class Cursor {
  /** @param {Explorer} explorer @param {HTMLElement} root The view or the bar. */
  constructor(explorer, root) {
    this.explorer = explorer;
    this.root = root;
    /** The cursor is kept as an index, since a selection may draw the items again. */
    this.index = 0;
    root.addEventListener("keydown", (event) => this.press(event));
    root.addEventListener("focus", () => {
      if (root.matches(":focus-visible")) this.moveTo(this.index);
    });
    root.addEventListener("blur", () => this.hide());
  }

  /** Returns the marks or segments in order. The links come last, though they are drawn first. */
  items() {
    return [".mark:not(:has(line)), [data-hint]", ".mark:has(line)"]
      .flatMap((selector) => [...this.root.querySelectorAll(selector)]);
  }

  hide() {
    this.root.querySelector(".cursor")?.classList.remove("cursor");
    hideTooltip();
  }

  /** Points at an item, or at the first or last if there is no such item. @param {number} index */
  moveTo(index) {
    const items = this.items();
    this.hide();
    if (items.length === 0) return;
    this.index = Math.max(0, Math.min(index, items.length - 1));
    const item = items[this.index];
    item.classList.add("cursor");
    item.scrollIntoView({ block: "nearest" });
    showTooltip(this.explorer, item);
    moveTooltip(item.getBoundingClientRect());
  }

  /**
   * Returns the index of the darkest mark, or of the longest segment. Of equally dark marks it takes
   * the last, which in the hardware tree is the one of fewest ranks. A subdomain only repeats the
   * time of its shot, so under shot time it is passed over.
   */
  worst() {
    const { explorer } = this;
    const items = this.items();
    return maxBy([...items.keys()].reverse(), (i) => {
      const mark = explorer.markOf(items[i]);
      if (mark?.subdomain && explorer.metric.shots) return -Infinity;
      return mark ? explorer.scale.badness(explorer.scale.valueFor(mark)) : items[i].clientWidth;
    });
  }

  /**
   * Returns the index of the nearest mark below or above the cursor, or the cursor's own if there is
   * none. Links are passed over.
   * @param {number} direction It is 1 for down, and −1 for up.
   */
  vertical(direction) {
    const items = this.items();
    const boxes = items.map(({ firstChild }) => firstChild instanceof SVGGraphicsElement && firstChild.getBBox());
    const from = boxes[this.index];
    if (!from) return this.index;
    const closeness = (/** @type {number} */ i) => {
      const to = boxes[i];
      if (!to || items[i].querySelector("line")) return -Infinity;
      const dx = Math.abs(to.x + to.width / 2 - from.x - from.width / 2);
      const dy = direction * (to.y + to.height / 2 - from.y - from.height / 2);
      if (dy <= Math.max(from.height, to.height) / 2) return -Infinity;
      // Marks in the cursor's own column are preferred, and of those the one most nearly in line.
      const gapX = Math.max(0, dx - (from.width + to.width) / 2);
      const gapY = dy - (from.height + to.height) / 2;
      return -(gapY + 10 * gapX + dx / 100);
    };
    const nearest = maxBy([...items.keys()], closeness);
    return closeness(nearest) > -Infinity ? nearest : this.index;
  }

  /** Does what a click on the item does. @param {boolean} add True if Shift is held. */
  choose(add) {
    const item = this.items()[this.index];
    const mark = item && this.explorer.markOf(item);
    if (mark) this.explorer.selectMark(mark, add);
    else if (item instanceof HTMLElement) item.click();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const page = Math.ceil(this.items().length / 10);
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowRight: 1, ArrowLeft: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
    };
    const { key } = event;
    if (steps[key]) this.index += steps[key];
    else if (key === "ArrowDown") this.index = this.vertical(1);
    else if (key === "ArrowUp") this.index = this.vertical(-1);
    else if (key === "w" || key === "W") this.index = this.worst();
    else if (key === "Enter" || key === " ") this.choose(event.shiftKey);
    else if (key === "+" || key === "=") this.explorer.zoomIn();
    else if (key === "-") this.explorer.zoomOut();
    else return;
    event.preventDefault();
    this.moveTo(this.index);
  }
}
