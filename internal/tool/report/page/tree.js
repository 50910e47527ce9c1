// This file draws the hardware tree, from the outermost switch on the left to the ranks on the
// right. The height of each part is proportional to the number of its ranks.
/* exported drawTree */

/**
 * A Level is one column of the tree.
 * @typedef {object} Level
 * @property {string} title
 * @property {number} weight Its width, relative to the other levels.
 * @property {(rank: number) => string} nameOf Returns the name of the part that holds a rank.
 * @property {boolean} [common] True if a single part holds every rank in view.
 */

/**
 * A Branch is one part of the machine, or several siblings that are too thin to draw apart.
 * @typedef {{names: string[], ranks: number[]}} Branch
 */

const MIN_BRANCH_HEIGHT = 5;
const compareNames = new Intl.Collator("en", { numeric: true }).compare;

/**
 * Returns a level for each tier of switches, and then the hosts, devices and ranks.
 * @param {Data} data @param {number[]} scope @returns {Level[]}
 */
function treeLevels(data, scope) {
  // A rank's switch is a path from the outermost one, such as "spine0.leaf2".
  const switches = [...new Set(scope.map((r) => data.switches[r]))];
  const paths = new Map(switches.map((name) => [name, name ? name.split(".") : []]));
  const tiers = minMax([...paths.values()], (path) => path.length)[1];
  /** @type {Level[]} */
  const levels = [];
  let common = true;
  for (let tier = 0; tier < tiers; tier++) {
    const nameOf = (/** @type {number} */ r) => paths.get(data.switches[r])?.[tier] ?? "unknown";
    // A switch above every rank in view distinguishes none of them, so it is drawn narrow and grey.
    common &&= scope.every((r) => nameOf(r) === nameOf(scope[0]));
    levels.push({ title: "switch", weight: common ? 0.36 : 1, nameOf, common });
  }
  levels.push(
    { title: "host", weight: 1.2, nameOf: (r) => data.hosts[r] },
    { title: "device", weight: 1.2, nameOf: (r) => data.devices[r] },
    { title: "rank", weight: 0.7, nameOf: String },
  );
  return levels;
}

/**
 * Splits a branch into its parts at the next level, and merges those that are too thin to draw.
 * @param {Branch} parent @param {Level} level @param {number} rankHeight @returns {Branch[]}
 */
function splitBranch(parent, level, rankHeight) {
  const children = [...groupBy(parent.ranks, level.nameOf)];
  if (parent.ranks.length * rankHeight < 2 * MIN_BRANCH_HEIGHT) {
    return [{ names: children.map(([name]) => name), ranks: parent.ranks }];
  }
  // Devices stay in the order of their ranks.
  if (level.title !== "device") children.sort((a, b) => compareNames(a[0], b[0]));
  /** @type {Branch[]} */
  const branches = [];
  for (const [name, ranks] of children) {
    let branch = branches.at(-1);
    if (!branch || branch.ranks.length * rankHeight >= MIN_BRANCH_HEIGHT) {
      branch = { names: [], ranks: [] };
      branches.push(branch);
    }
    branch.names.push(name);
    for (const r of ranks) branch.ranks.push(r);
  }
  return branches;
}

/** @param {Data} data @param {number[]} scope The ranks in view. */
function drawTree(data, scope) {
  const view = new View("tree");
  const top = 18;
  const levels = treeLevels(data, scope);
  const rankHeight = Math.min((HEIGHT - top) / scope.length, 140);
  const widthPerWeight = view.width / sum(levels, (level) => level.weight);

  /** @type {Branch[]} */
  let branches = [{ names: [""], ranks: scope }];
  let x = 0;
  let merged = false;
  for (const level of levels) {
    branches = branches.flatMap((parent) => splitBranch(parent, level, rankHeight));
    const width = level.weight * widthPerWeight;
    // The first column's title stands for the other narrow ones, which have no room for their own.
    if (!level.common) view.draw("text", { x: x + width / 2, y: 7, class: "middle" }, level.title);
    else if (x === 0) view.draw("text", { y: 7 }, level.title);
    let y = top;
    for (const { names, ranks } of branches) {
      const others = names.length - 1;
      const label = others > 0 ? `${names[0]} and ${others.toLocaleString("en")} more` : names[0];
      const name = () => (level.title === "rank" ? "" : `${level.title} ${label}`);
      const height = ranks.length * rankHeight;
      view.cell([x, y, width - 3, height], label, { parts: [ranks], name }, level.common);
      y += height;
      merged ||= others > 0;
    }
    x += width;
  }
  view.note.textContent = "A box is a switch, a host, a device or a rank. The boxes to its right belong to it." +
    (merged ? " Thin boxes are drawn together; zoom in to separate them." : "");
  return view;
}
