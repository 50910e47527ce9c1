// This file holds what the three views share: the graph, the hardware tree and the survey map.
// A view only lays out marks. The Explorer then colours and selects each mark by its ranks.
/* exported HEIGHT, byId, addHTML, addSVG, outlineWidth, View */

/**
 * A Subject is what a mark stands for.
 * @typedef {object} Subject
 * @property {number[][]} parts Its ranks, as one or more lists. Marks of the same ranks share a
 *   list, so that its value is computed only once.
 * @property {() => string} [name] Returns the first line of the tooltip.
 * @property {number[]} [links] Indices into the links, if it stands for links.
 * @property {number[]} [shots] Indices into the shots, if it stands for shots.
 * @property {boolean} [subdomain] True if it is only a part of the one shot in shots.
 */

/** @typedef {Subject & {node: SVGElement}} Mark A Mark is a shape that can be clicked. */
/** @typedef {Record<string, string | number>} Attributes */

/** HEIGHT is the height of a view, and its greatest width, in SVG units. */
const HEIGHT = 440;
const MIN_WIDTH = 240;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Appends an HTML element, and returns it. @param {Element} parent @param {string} tag */
function addHTML(parent, tag, text = "", className = "") {
  const node = document.createElement(tag);
  node.textContent = text;
  node.className = className;
  return parent.appendChild(node);
}

/**
 * Appends an SVG element, and returns it.
 * @param {Element} parent @param {string} tag @param {Attributes} attributes
 */
function addSVG(parent, tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return parent.appendChild(node);
}

/** Returns the width of a selected mark's outline, which must not hide its colour. @param {number} size */
function outlineWidth(size) {
  return String(Math.max(1, Math.min(3, size / 7)));
}

/** A View is one of the three SVG drawings, with the note below it. */
class View {
  /** Clears the drawing that has this id. @param {string} id */
  constructor(id) {
    this.root = byId(id);
    this.note = byId(`${id}-note`);
    /** @type {Mark[]} */
    this.marks = [];
    this.root.replaceChildren();
    /** A view is narrowed to fit the page and never scaled down, so that its text stays legible. */
    this.width = Math.max(MIN_WIDTH, Math.min(HEIGHT, this.root.clientWidth - 4));
    this.root.setAttribute("viewBox", `-2 -2 ${this.width + 4} ${HEIGHT + 4}`);
  }

  /**
   * Draws a shape that stands for no rank, such as a frame or a label.
   * @param {string} tag @param {Attributes} attributes
   */
  draw(tag, attributes, text = "") {
    return addSVG(this.root, tag, attributes, text);
  }

  /**
   * Draws a mark, and returns the SVG group that holds its shape.
   * @param {string} tag @param {Attributes} shape @param {Subject} subject
   */
  mark(tag, shape, subject) {
    const node = this.draw("g", { class: "mark", "data-mark": this.marks.length });
    addSVG(node, tag, shape);
    this.marks.push({ ...subject, node });
    return node;
  }

  /**
   * Draws a rectangular mark, with as much of its label as fits.
   * @param {number[]} box The x, y, width and height.
   * @param {string} label
   * @param {Subject} subject
   * @param {boolean} common True if it holds every rank in view. It is then grey, and its label
   *   runs downward.
   */
  cell([x, y, width, height], label, subject, common = false) {
    const characterWidth = 6.7;
    const node = this.mark("rect", { x, y, width, height }, subject);
    node.classList.toggle("common", common);
    node.style.setProperty("--outline", outlineWidth(Math.min(width, height)));
    const room = Math.floor(((common ? height : width) - 4) / characterWidth);
    if (!label || height < 12 || room < Math.min(label.length, 6)) return;
    const text = label.length > room ? `${label.slice(0, room - 1)}…` : label;
    addSVG(node, "text", { x: x + width / 2, y: y + height / 2, class: "middle" }, text);
  }
}
