// What the three views share. A view only lays marks out; colour and selection follow from the ranks of each.
/* exported SIZE, byId, html, svg, Sheet, Scale */

/**
 * @typedef {object} Meaning
 * @property {number[][]} parts its ranks; marks of the same ranks share an array, which is then measured once
 * @property {() => string} [name]
 * @property {number[]} [links]
 * @property {number[]} [shots]
 */
/** @typedef {Meaning & {node: SVGElement}} Mark */
/** @typedef {Record<string, string | number>} Attributes */

const SIZE = 440; // of a view, in its own units

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Element} parent @param {string} tag */
function html(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/** @param {Element} parent @param {string} tag @param {Attributes} attributes */
function svg(parent, tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.textContent = text;
  return parent.appendChild(node);
}

/** A view's drawing, begun afresh. */
class Sheet {
  /** @param {string} id */
  constructor(id) {
    this.root = byId(id);
    this.note = byId(`${id}-note`);
    /** @type {Mark[]} */
    this.marks = [];
    this.root.replaceChildren();
    this.root.setAttribute("viewBox", `-2 -2 ${SIZE + 4} ${SIZE + 4}`);
  }

  /** Draws what stands for no rank. @param {string} tag @param {Attributes} attributes */
  draw(tag, attributes, text = "") {
    return svg(this.root, tag, attributes, text);
  }

  /** @param {string} tag @param {Attributes} shape @param {Meaning} meaning */
  mark(tag, shape, meaning) {
    const node = this.draw("g", { class: "mark", "data-mark": this.marks.length });
    svg(node, tag, shape);
    this.marks.push({ ...meaning, node });
    return node;
  }

  /**
   * A rectangle, with as much of its label as fits. A trunk is grey, and its label runs down it.
   * @param {number[]} box x, y, width, height @param {string} label @param {Meaning} meaning
   */
  cell([x, y, width, height], label, meaning, trunk = false) {
    const node = this.mark("rect", { x, y, width, height }, meaning), room = Math.floor(((trunk ? height : width) - 4) / 6.7);
    node.classList.toggle("trunk", trunk);
    if (Math.min(width, height) < 9) node.style.setProperty("--outline", "1");
    if (!label || height < 12 || room < Math.min(label.length, 6)) return;
    svg(node, "text", { x: x + width / 2, y: y + height / 2, class: "middle" }, label.length > room ? `${label.slice(0, room - 1)}…` : label);
  }
}

/** Turns a metric into colours, of which the darker is always the worse. */
class Scale {
  static RAMP = [[253, 243, 208], [250, 205, 128], [238, 135, 70], [196, 55, 52], [96, 16, 52]];

  /** @param {Metric} metric @param {number[]} ranks that are in view @param {boolean} mean */
  constructor(metric, ranks, mean) {
    this.metric = metric;
    this.mean = mean;
    const [least, most] = span(ranks.map((r) => metric.ranks[r]).concat(metric.shots ?? []), (v) => this.known(v));
    // A scale stretched over small differences would make a healthy run look uneven, so it spans at least a factor of two.
    this.most = metric.rate ? Math.max(most, 0) : Math.max(most, 2 * least, metric.slight);
    this.least = Math.min(least, this.most / 2);
    /** @type {Map<number[], number>} */
    this.measured = new Map();
  }

  /** @param {number} v */
  known(v) {
    return this.metric.rate && v === 0 ? NaN : v;
  }

  /** The worst or the mean of some figures. @param {number[]} figures */
  combine(figures) {
    const known = figures.map((v) => this.known(v)).filter((v) => !Number.isNaN(v));
    if (known.length === 0) return NaN;
    return this.mean ? known.reduce((a, b) => a + b) / known.length : span(known, (v) => v)[this.metric.rate ? 0 : 1];
  }

  /** @param {Meaning} mark */
  figure(mark) {
    const { ranks, links, shots } = this.metric;
    if (mark.links) return links ? this.combine(mark.links.map((i) => links[i])) : NaN;
    if (mark.shots && shots) return this.combine(mark.shots.map((i) => shots[i]));
    return this.combine(mark.parts.map((part) => {
      const v = this.measured.get(part) ?? this.combine(part.map((r) => ranks[r]));
      this.measured.set(part, v);
      return v;
    }));
  }

  /** From 0, the best, to 1. @param {number} v */
  badness(v) {
    const t = this.most > 0 ? Math.max(0, Math.min(1, (v - this.least) / (this.most - this.least))) : 0;
    return this.metric.rate ? 1 - t : t;
  }

  /** @param {number} v */
  colour(v) {
    if (Number.isNaN(v)) return "#c3c9d2";
    const t = this.badness(v) * (Scale.RAMP.length - 1), i = Math.min(Math.floor(t), Scale.RAMP.length - 2);
    return `rgb(${Scale.RAMP[i].map((c, k) => Math.round(c + (t - i) * (Scale.RAMP[i + 1][k] - c))).join()})`;
  }
}
