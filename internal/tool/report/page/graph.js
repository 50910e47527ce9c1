// This file draws the communication graph. Each shot group has a tile, in which its ranks are laid
// out like their subdomains. Lines join the ranks that exchange borders.
/* exported drawGraph, mergeIntoBlocks */

/**
 * A GraphNode is one circle, which stands for one rank or for a block of them.
 * @typedef {{ranks: number[], x: number, y: number, name: () => string}} GraphNode
 */

/**
 * Merges adjacent subdomains into blocks, until there are few enough blocks to draw. It returns the
 * subdomains per block and the number of blocks, along each axis.
 * @param {number[]} pieces The number of subdomains along each axis.
 * @param {number} maxBlocks
 */
function mergeIntoBlocks(pieces, maxBlocks) {
  const blockSize = pieces.map(() => 1);
  for (;;) {
    const counts = pieces.map((n, axis) => Math.ceil(n / blockSize[axis]));
    if (counts.reduce((a, b) => a * b) <= Math.max(maxBlocks, 1)) return { blockSize, counts };
    // Of equally long axes, y is halved first, since it has the least room in the drawing.
    const longest = Math.max(...counts);
    blockSize[counts[1] === longest ? 1 : counts.lastIndexOf(longest)] *= 2;
  }
}

/**
 * Projects a group's nodes onto the page, in units of the distance between neighbours. The result
 * has the projection's size, the least gap between nodes, and a function that places a node.
 * @param {number[]} counts The number of nodes along x, y and z.
 */
function projectLattice([nx, ny, nz]) {
  // (dx, dy) is one step along y. If all three axes are split, y recedes at a slant.
  const oblique = nx > 1 && ny > 1 && nz > 1;
  let [dx, dy] = [0, 1];
  if (oblique) [dx, dy] = [0.72 / ny, 0.6 / ny];
  else if (nx === 1 && nz > 1) [dx, dy] = [1, 0];
  return {
    width: nx + (ny - 1) * dx,
    height: nz + (ny - 1) * dy,
    gap: oblique ? Math.hypot(dx, dy) * 1.25 : 1,
    at: (/** @type {number[]} */ [x, y, z]) => [0.5 + x + y * dx, 0.5 + z + (ny - 1 - y) * dy],
  };
}

/**
 * Arranges the tiles in the grid that lets them be largest.
 * @param {number} tiles
 * @param {number[]} counts The number of nodes of a tile along x, y and z.
 * @param {number} room The width of the view.
 */
function layOutTiles(tiles, counts, room) {
  const lattice = projectLattice(counts);
  const stepFor = (/** @type {number} */ columns) =>
    Math.min(room / columns / lattice.width, HEIGHT / Math.ceil(tiles / columns) / lattice.height);
  let columns = 1;
  for (let c = 2; c <= tiles; c++) {
    if (stepFor(c) > stepFor(columns)) columns = c;
  }
  const rows = Math.ceil(tiles / columns);
  const framed = counts.some((n) => n > 1);
  const fill = framed && tiles > 1 ? 0.88 : 1; // The nodes fill this fraction of a tile's side.
  const step = Math.min(stepFor(columns), 190) * fill;
  const width = (step * lattice.width) / fill;
  const height = (step * lattice.height) / fill;
  return {
    framed, step, width, height,
    radius: Math.min(22, step * lattice.gap * (framed ? 0.33 : 0.44)),
    /** Returns the top left corner of a tile. @param {number} tile */
    corner: (tile) => [
      (room - columns * width) / 2 + (tile % columns) * width,
      (HEIGHT - rows * height) / 2 + Math.floor(tile / columns) * height,
    ],
    /** Returns the centre of a node. @param {number[]} corner @param {number[]} block */
    centre([left, top], block) {
      const [x, y] = lattice.at(block);
      return [left + (width * (1 - fill)) / 2 + x * step, top + (height * (1 - fill)) / 2 + y * step];
    },
  };
}

/**
 * Draws a tile for each shot group, or for each few if there are many, and places its nodes.
 * @param {View} view @param {Data} data @param {number[]} scope
 */
function drawTiles(view, data, scope) {
  const maxNodes = 256;
  const maxTiles = 1024;
  const groups = [...groupBy(scope, (r) => data.groups[r])].sort((a, b) => a[0] - b[0]);
  const bounds = data.pieces.map((piece) => minMax(scope, (r) => piece[r]));
  const pieces = bounds.map(([min, max]) => max - min + 1);
  const { blockSize, counts } = mergeIntoBlocks(pieces, maxNodes / groups.length);
  const blockOf = (/** @type {number} */ r) =>
    blockSize.map((size, axis) => Math.floor((data.pieces[axis][r] - bounds[axis][0]) / size));
  const blockNumber = (/** @type {number} */ r) =>
    blockOf(r).reduce((number, index, axis) => number * counts[axis] + index, 0);
  const groupsPerTile = Math.ceil(groups.length / maxTiles);
  const tiles = Math.ceil(groups.length / groupsPerTile);
  const layout = layOutTiles(tiles, counts, view.width);

  /** @type {GraphNode[]} */
  const nodes = [];
  for (let tile = 0; tile < tiles; tile++) {
    const members = groups.slice(tile * groupsPerTile, (tile + 1) * groupsPerTile);
    const first = members[0][0];
    const last = members[members.length - 1][0];
    const name = () => (members.length > 1 ? `groups ${first}–${last}` : `group ${first}`);
    const [left, top] = layout.corner(tile);
    if (layout.framed) {
      const box = { x: left + 2, y: top + 2, width: layout.width - 4, height: layout.height - 4 };
      view.draw("rect", { class: "frame", ...box, rx: 5 });
      if (layout.step > 60) view.draw("text", { x: left + 8, y: top + 11 }, name());
    }
    for (const ranks of groupBy(members.flatMap((group) => group[1]), blockNumber).values()) {
      const [x, y] = layout.centre([left, top], blockOf(ranks[0]));
      nodes.push({ ranks, x, y, name });
    }
  }
  return { nodes, groupsPerTile, radius: layout.radius, framed: layout.framed };
}

/**
 * Draws a line between each two nodes whose ranks exchange borders, and returns how many it drew.
 * @param {View} view @param {Data} data @param {GraphNode[]} nodes @param {number} radius
 */
function drawLinks(view, data, nodes, radius) {
  const nodeOf = new Int32Array(data.groups.length).fill(-1);
  nodes.forEach((node, i) => {
    for (const r of node.ranks) nodeOf[r] = i;
  });
  const ends = (/** @type {number} */ link) => [nodeOf[data.ends[0][link]], nodeOf[data.ends[1][link]]];
  const visible = [...data.bytes.keys()].filter((link) => {
    const [a, b] = ends(link);
    return a >= 0 && b >= 0 && a !== b;
  });
  const byEnds = groupBy(visible, (link) => Math.min(...ends(link)) * nodes.length + Math.max(...ends(link)));
  const edges = [...byEnds.values()].map((links) => ({ links, bytes: sum(links, (i) => data.bytes[i]) }));
  const maxBytes = minMax(edges, (edge) => edge.bytes)[1] || 1;
  // A large line is drawn over a wider grey one, so that it shows even when its colour is pale.
  const outlined = radius > 8;
  for (const { links, bytes } of edges) {
    const [a, b] = ends(links[0]).map((i) => nodes[i]);
    const line = { x1: a.x, y1: a.y, x2: b.x, y2: b.y };
    const name = () => `${plural(links.length, "link")}, ${formatAmount(bytes, "B")}`;
    const parts = data.ends.map((end) => links.map((link) => end[link]));
    const mark = view.mark("line", { ...line, class: outlined ? "outline" : "" }, { parts, links, name });
    if (outlined) addSVG(mark, "line", line);
    mark.style.setProperty("--width", `${0.8 + (radius * 0.25 * bytes) / maxBytes}px`);
  }
  return edges.length;
}

/** @param {Data} data @param {number[]} scope The ranks in view. */
function drawGraph(data, scope) {
  const view = new View("graph");
  const { nodes, groupsPerTile, radius, framed } = drawTiles(view, data, scope);
  const lines = drawLinks(view, data, nodes, radius);
  for (const { ranks, x, y, name } of nodes) {
    const mark = view.mark("circle", { cx: x, cy: y, r: radius }, { parts: [ranks], name });
    mark.style.setProperty("--outline", outlineWidth(2 * radius));
    const label = String(ranks[0]);
    const labelFits = radius > 2 + 3 * label.length;
    if (ranks.length === 1 && labelFits) addSVG(mark, "text", { x, y, class: "middle" }, label);
  }

  const perNode = minMax(nodes, (node) => node.ranks.length)[1];
  const groups = groupsPerTile > 1 ? `${groupsPerTile} shot groups` : "a shot group";
  const notes = [];
  if (perNode === 1) notes.push("A circle is a rank.");
  else if (framed) notes.push(`A circle is a block of up to ${plural(perNode, "rank")}.`);
  else notes.push(`A circle is ${groups}, of ${plural(perNode, "rank")}.`);
  if (lines > 0) {
    notes.push("A line is an exchange of borders. It is wider for more bytes, and coloured under wait and link rate.");
  }
  if (data.bytes.length === 0) notes.push("Shots are not split, so no borders are exchanged.");
  else if (perNode > 1) notes.push("Zoom in for the borders within.");
  view.note.textContent = notes.join(" ");
  return view;
}
