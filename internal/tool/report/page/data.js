// The run's data, and the ways to group and name its ranks. The files of this folder are joined into one script.
/* exported unpack, groupBy, span, amount, plural, rankName */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} about
 * @property {string} unit
 * @property {boolean} rate whether low figures are the bad ones, and 0 means unknown
 * @property {number} slight the least figure that may take the darkest colour
 * @property {number[]} ranks
 * @property {number[]} [links]
 * @property {number[]} [shots]
 */

/**
 * @typedef {object} Shot
 * @property {number} number
 * @property {number[]} source on the map
 * @property {number[][] | null} edges of its subdomains, by axis
 * @property {number} group
 * @property {number} seconds
 * @property {boolean} [failed]
 */

/**
 * @typedef {object} Data As data.go writes it.
 * @property {string[]} switches
 * @property {string[]} hosts
 * @property {string[]} devices
 * @property {number[]} groups
 * @property {number[][]} pieces by axis x, y, z, then by rank
 * @property {number[][]} ends by end, then by link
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

/** @param {string} packed @returns {Promise<Data>} */
function unpack(packed) {
  const text = atob(packed), bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} key @returns {Map<K, T[]>} */
function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    const k = key(item), group = groups.get(k);
    if (group) group.push(item);
    else groups.set(k, [item]);
  }
  return groups;
}

/** The least and the greatest figure. @template T @param {T[]} items @param {(item: T) => number} figure */
function span(items, figure) {
  let least = Infinity, most = -Infinity;
  for (const item of items) {
    const v = figure(item);
    if (v < least) least = v;
    if (v > most) most = v;
  }
  return [least, most];
}

/** Three digits and a unit. @param {number} v @param {string} unit */
function amount(v, unit) {
  if (Number.isNaN(v)) return "unknown";
  if (unit === "s" && v >= 300) return v >= 7200 ? `${(v / 3600).toFixed(1)} h` : `${Number((v / 60).toPrecision(3))} min`;
  const power = v > 0 ? Math.max(-2, Math.min(6, Math.floor(Math.log10(Number(v.toPrecision(3))) / 3))) : 0;
  return `${Number((v / 1000 ** power).toPrecision(3))} ${["µ", "m", "", "k", "M", "G", "T", "P", "E"][power + 2]}${unit}`.trim();
}

/** @param {number} n @param {string} noun */
function plural(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** "rank 5 on n3", "ranks 0–3 on 2 hosts" or "12 ranks on n1". @param {Data} data @param {number[]} ranks */
function rankName(data, ranks) {
  const [first, last] = span(ranks, (r) => r), hosts = new Set(ranks.map((r) => data.hosts[r]));
  const run = last - first + 1 === ranks.length ? `ranks ${first}–${last}` : ranks.length <= 4 ? `ranks ${ranks.join(", ")}` : plural(ranks.length, "rank");
  return `${first === last ? `rank ${first}` : run} on ${hosts.size === 1 ? data.hosts[first] : plural(hosts.size, "host")}`;
}
