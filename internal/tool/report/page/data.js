// This file declares the run's data, and has helpers to group and summarise it.
// The scripts of this folder are joined into one, so they share their top-level names.
/* exported decodeData, groupBy, minMax, maxBy, sum, longestShot, longestShotOf */

/**
 * A Metric is a quantity by which the ranks can be coloured. It matches metric in metrics.go.
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} about The description in the legend.
 * @property {string} unit
 * @property {boolean} rate True if low values are the bad ones. A rate of 0 is unknown.
 * @property {number} lossScale For lost time, the least value at which the colour scale may end.
 *   It is 0 for any other metric.
 * @property {number[]} ranks A value for each rank.
 * @property {number[]} [links] A value for each link.
 * @property {number[]} [shots] A value for each shot.
 * @property {{name: string, ranks: number[]}[]} [details] Parts of the value, for the table.
 */

/**
 * @typedef {object} Shot
 * @property {number} number The field record number.
 * @property {number[]} source The map x and y of the source, in metres.
 * @property {number[][] | null} edges The edges of the subdomains along each axis, in metres.
 * @property {number} group The shot group that ran it.
 * @property {number} seconds
 * @property {boolean} [failed]
 */

/**
 * Data matches scriptData in data.go, which explains each field.
 * @typedef {object} Data
 * @property {string[]} switches
 * @property {string[]} hosts
 * @property {string[]} devices
 * @property {number[]} groups
 * @property {number[][]} pieces Indexed by axis (x, y, z), and then by rank.
 * @property {number[][]} ends Indexed by end (0 or 1), and then by link.
 * @property {number[]} bytes
 * @property {Shot[]} shots
 * @property {number[]} origin
 * @property {number[]} xAxis
 * @property {number[]} yAxis
 * @property {number[]} extent
 * @property {number} phases
 * @property {Metric[]} metrics
 * @property {number[][]} sets
 */

/**
 * Decodes the data from base64, gzip and JSON.
 * @param {string} encoded
 * @returns {Promise<Data>}
 */
function decodeData(encoded) {
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(json).json();
}

/**
 * Returns the items that have each key, with the keys in order of first appearance.
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 * @returns {Map<K, T[]>}
 */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * Returns the least and the greatest value of the items. It ignores NaN.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} valueOf
 */
function minMax(items, valueOf) {
  let min = Infinity;
  let max = -Infinity;
  for (const item of items) {
    const v = valueOf(item);
    if (v < min) min = v;
    if (v > max) max = v;
  }
  return [min, max];
}

/**
 * Returns the first of the items that has the greatest value. There must be at least one item.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} valueOf
 */
function maxBy(items, valueOf) {
  const max = minMax(items, valueOf)[1];
  return items.find((item) => valueOf(item) === max) ?? items[0];
}

/** Returns the index of the longest of some shots. @param {Data} data @param {number[]} shots */
function longestShot(data, shots) {
  return maxBy(shots, (i) => data.shots[i].seconds);
}

/** Returns the longest shot that a rank ran, if it ran any. @param {Data} data @param {number} rank */
function longestShotOf(data, rank) {
  const shots = data.shots.filter((shot) => shot.group === data.groups[rank]);
  return shots.length > 0 ? maxBy(shots, (shot) => shot.seconds) : undefined;
}

/** @template T @param {T[]} items @param {(item: T) => number} valueOf */
function sum(items, valueOf) {
  return items.reduce((total, item) => total + valueOf(item), 0);
}
