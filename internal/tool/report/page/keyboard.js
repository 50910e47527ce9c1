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
   * the last, which in the hardware tree is the one of fewest ranks.
   */
  worst() {
    const { explorer } = this;
    const items = this.items();
    return maxBy([...items.keys()].reverse(), (i) => {
      const mark = explorer.markOf(items[i]);
      return mark ? explorer.scale.badness(explorer.scale.valueFor(mark)) : items[i].clientWidth;
    });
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
      ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1,
      PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
    };
    const { key } = event;
    if (steps[key]) this.index += steps[key];
    else if (key === "w" || key === "W") this.index = this.worst();
    else if (key === "Enter" || key === " ") this.choose(event.shiftKey);
    else if (key === "+" || key === "=") this.explorer.zoomIn();
    else if (key === "-") this.explorer.zoomOut();
    else return;
    event.preventDefault();
    this.moveTo(this.index);
  }
}
