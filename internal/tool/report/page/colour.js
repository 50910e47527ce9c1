// This file turns the values of a metric into colours.
/* exported ColourScale */

/** A ColourScale colours one metric. The darker colour is always the worse value. */
class ColourScale {
  /** RAMP holds the red, green and blue of evenly spaced stops, from the best to the worst. */
  static RAMP = [[253, 243, 208], [250, 205, 128], [238, 135, 70], [196, 55, 52], [96, 16, 52]];

  /**
   * @param {Metric} metric
   * @param {number[]} ranks The ranks in view, whose values the scale spans.
   * @param {boolean} mean True if a mark of several ranks shows their mean, and not their worst.
   */
  constructor(metric, ranks, mean) {
    this.metric = metric;
    this.mean = mean;
    const values = ranks.map((r) => metric.ranks[r]).concat(metric.shots ?? []);
    const [min, max] = minMax(values, (v) => this.knownOrNaN(v));
    // Lost time is bad however evenly the ranks share it, so its scale starts at 0. Any other scale
    // spans at least a factor of two, since small differences would make a healthy run look uneven.
    this.max = Math.max(max, metric.lossScale || (metric.rate ? 0 : 2 * min));
    this.min = metric.lossScale ? 0 : Math.min(min, this.max / 2);
    /** The cache holds the combined value of each list of ranks. @type {Map<number[], number>} */
    this.cache = new Map();
  }

  /** Returns NaN for a rate of 0, which was not measured. @param {number} v */
  knownOrNaN(v) {
    return this.metric.rate && v === 0 ? NaN : v;
  }

  /** Returns a number that is greater for a worse value, and least for an unknown one. @param {number} v */
  badness(v) {
    if (Number.isNaN(this.knownOrNaN(v))) return -Number.MAX_VALUE;
    return this.metric.rate ? -v : v;
  }

  /** Returns the rank with the worst value. @param {number[]} ranks */
  worstRank(ranks) {
    return maxBy(ranks, (r) => this.badness(this.metric.ranks[r]));
  }

  /** Returns the mean or the worst of the values that are known. @param {number[]} values */
  combine(values) {
    const known = values.map((v) => this.knownOrNaN(v)).filter((v) => !Number.isNaN(v));
    if (known.length === 0) return NaN;
    if (this.mean) return sum(known, (v) => v) / known.length;
    const [min, max] = minMax(known, (v) => v);
    return this.metric.rate ? min : max;
  }

  /** Returns the value that a mark shows, or NaN if it has none. @param {Subject} subject */
  valueFor(subject) {
    const { ranks, links, shots } = this.metric;
    if (subject.links) return links ? this.combine(subject.links.map((i) => links[i])) : NaN;
    if (subject.shots && shots) return this.combine(subject.shots.map((i) => shots[i]));
    return this.combine(subject.parts.map((part) => {
      const v = this.cache.get(part) ?? this.combine(part.map((r) => ranks[r]));
      this.cache.set(part, v);
      return v;
    }));
  }

  /** Returns a value's place on the scale, from 0 for the best to 1. @param {number} v */
  severity(v) {
    const fraction = this.max > 0 ? (v - this.min) / (this.max - this.min) : 0;
    const t = Math.max(0, Math.min(1, fraction));
    return this.metric.rate ? 1 - t : t;
  }

  /** Returns a value's CSS colour, which is grey if the value is unknown. @param {number} v */
  colour(v) {
    if (Number.isNaN(v)) return "#c3c9d2";
    const ramp = ColourScale.RAMP;
    const t = this.severity(v) * (ramp.length - 1);
    const i = Math.min(Math.floor(t), ramp.length - 2);
    const rgb = ramp[i].map((c, k) => Math.round(c + (t - i) * (ramp[i + 1][k] - c)));
    return `rgb(${rgb.join()})`;
  }
}
