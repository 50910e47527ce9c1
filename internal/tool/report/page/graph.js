// The communication graph: ranks lie as their subdomains do, a tile for each shot group, and borders join them.
/* exported drawGraph, blocks */

/**
 * How many pieces along each axis one node must stand for, for there to be few enough.
 * @param {number[]} counts of pieces, by axis @param {number} most nodes
 */
function blocks(counts, most) {
  const block = counts.map(() => 1);
  for (;;) {
    const n = counts.map((c, a) => Math.ceil(c / block[a]));
    if (n.reduce((p, c) => p * c) <= Math.max(most, 1)) return { block, n };
    const longest = Math.max(...n);
    block[n[1] === longest ? 1 : n.lastIndexOf(longest)] *= 2; // y has the least room
  }
}

/**
 * Where a group's nodes lie, in steps between neighbours. With three axes cut, y recedes at a slant.
 * @param {number[]} n nodes along x, y, z
 */
function lattice(n) {
  const solid = n.every((c) => c > 1), [dx, dy] = solid ? [0.72 / n[1], 0.6 / n[1]] : n[0] === 1 && n[2] > 1 ? [1, 0] : [0, 1];
  return {
    width: n[0] + (n[1] - 1) * dx,
    height: n[2] + (n[1] - 1) * dy,
    gap: solid ? Math.hypot(dx, dy) * 1.25 : 1,
    at: (/** @type {number[]} */ [x, y, z]) => [0.5 + x + y * dx, 0.5 + z + (n[1] - 1 - y) * dy],
  };
}

/** @param {Data} data @param {number[]} scope */
function drawGraph(data, scope) {
  const sheet = new Sheet("graph");
  const groups = [...groupBy(scope, (r) => data.groups[r])].sort((a, b) => a[0] - b[0]);
  const bounds = data.pieces.map((piece) => span(scope, (r) => piece[r]));
  const { block, n } = blocks(bounds.map(([least, most]) => most - least + 1), 256 / groups.length);
  const merged = Math.ceil(groups.length / 1024), tiles = Math.ceil(groups.length / merged), shape = lattice(n);

  const fit = (/** @type {number} */ columns) => Math.min(SIZE / columns / shape.width, SIZE / Math.ceil(tiles / columns) / shape.height);
  let columns = 1;
  for (let c = 2; c <= tiles; c++) if (fit(c) > fit(columns)) columns = c;
  const rows = Math.ceil(tiles / columns), framed = n.some((c) => c > 1), pad = framed && tiles > 1 ? 0.88 : 1;
  const step = Math.min(fit(columns), 190) * pad, w = (step * shape.width) / pad, h = (step * shape.height) / pad;
  const radius = Math.min(22, step * shape.gap * (framed ? 0.33 : 0.44));

  /** @type {{ranks: number[], x: number, y: number, name: () => string}[]} */
  const nodes = [];
  const nodeOf = new Int32Array(data.groups.length).fill(-1);
  for (let tile = 0; tile < tiles; tile++) {
    const members = groups.slice(tile * merged, (tile + 1) * merged), ranks = members.flatMap((g) => g[1]);
    const left = (SIZE - columns * w) / 2 + (tile % columns) * w, top = (SIZE - rows * h) / 2 + Math.floor(tile / columns) * h;
    const name = () => (members.length > 1 ? `groups ${members[0][0]}–${members[members.length - 1][0]}` : `group ${members[0][0]}`);
    const place = (/** @type {number} */ r) => block.map((b, a) => Math.floor((data.pieces[a][r] - bounds[a][0]) / b));
    if (framed) sheet.draw("rect", { class: "frame", x: left + 2, y: top + 2, width: w - 4, height: h - 4, rx: 5 });
    if (framed && step > 60) sheet.draw("text", { x: left + 8, y: top + 11 }, name());
    for (const part of groupBy(ranks, (r) => place(r).reduce((key, p, a) => key * n[a] + p, 0)).values()) {
      const [x, y] = shape.at(place(part[0]));
      for (const r of part) nodeOf[r] = nodes.length;
      nodes.push({ ranks: part, x: left + (w * (1 - pad)) / 2 + x * step, y: top + (h * (1 - pad)) / 2 + y * step, name });
    }
  }

  const ends = (/** @type {number} */ link) => [nodeOf[data.ends[0][link]], nodeOf[data.ends[1][link]]];
  const crossing = [...data.bytes.keys()].filter((link) => {
    const [a, b] = ends(link);
    return a >= 0 && b >= 0 && a !== b;
  });
  const edges = [...groupBy(crossing, (link) => Math.min(...ends(link)) * nodes.length + Math.max(...ends(link))).values()]
    .map((links) => ({ links, bytes: links.reduce((sum, link) => sum + data.bytes[link], 0) }));
  const heaviest = span(edges, (e) => e.bytes)[1] || 1;
  for (const { links, bytes } of edges) {
    const [a, b] = ends(links[0]).map((i) => nodes[i]);
    const name = () => `${plural(links.length, "link")}, ${amount(bytes, "B")}`;
    const parts = data.ends.map((end) => links.map((link) => end[link]));
    const line = { x1: a.x, y1: a.y, x2: b.x, y2: b.y }, node = sheet.mark("line", { ...line, class: radius > 8 ? "casing" : "" }, { parts, links, name });
    if (radius > 8) svg(node, "line", line); // over its casing, which shows a pale line's course
    node.style.setProperty("--width", `${0.8 + (radius * 0.25 * bytes) / heaviest}px`);
  }
  for (const { ranks, x, y, name } of nodes) {
    const node = sheet.mark("circle", { cx: x, cy: y, r: radius }, { parts: [ranks], name }), label = String(ranks[0]);
    if (ranks.length === 1 && radius > 2 + 3 * label.length) svg(node, "text", { x, y, class: "middle" }, label);
  }

  const each = span(nodes, (node) => node.ranks.length)[1];
  sheet.note.textContent = [
    each === 1 ? "A circle is a rank." : framed ? `A circle is a block of up to ${plural(each, "rank")}.` : `A circle is ${merged > 1 ? `${merged} shot groups` : "a shot group"}, of ${plural(each, "rank")}.`,
    edges.length > 0 ? "Lines are borders, wider for more bytes; wait and link rate colour them." : "",
    data.bytes.length === 0 ? "Shots are not split, so no borders are exchanged." : each > 1 ? "Zoom in for the borders within." : "",
  ].join(" ");
  return sheet;
}
