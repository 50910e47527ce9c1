// This file draws the survey: an overview of every shot above, and one shot's subdomains below.
// A shot's window is the part of the model through which it was propagated.
/* exported drawMap */

/** @typedef {Map<number, number[]>} Members Members holds the ranks in view of each shot group. */

const OVERVIEW_HEIGHT = 236;

/**
 * Returns the subject of a mark that stands for one or more shots. It is named after the slowest.
 * @param {Data} data @param {Members} members @param {number[]} shots @returns {Subject}
 */
function shotSubject(data, members, shots) {
  const longest = data.shots[longestShot(data, shots)];
  const groups = new Set(shots.map((i) => data.shots[i].group));
  const name = () => {
    const outcome = longest.failed ? "failed after " : "";
    const among = shots.length > 1 ? `, the slowest of ${plural(shots.length, "shot")}` : "";
    return `shot ${longest.number}, ${outcome}${formatAmount(longest.seconds, "s")}${among}`;
  };
  return { parts: [...groups].map((group) => members.get(group) ?? []), shots, name };
}

/**
 * Returns the edges of a shot's subdomains along each axis, or the model's if it has none.
 * @param {Data} data @param {Shot} shot
 */
function edgesOf(data, shot) {
  return shot.edges?.length ? shot.edges : data.extent.map((length) => [0, length]);
}

/**
 * Draws the overview of a 2D line, with a row across each shot's window. It returns the caption.
 * @param {View} view @param {Data} data @param {Members} members
 * @param {number[]} shots @param {number} shown
 */
function drawOverview2D(view, data, members, shots, shown) {
  const maxRows = 56;
  const frameHeight = OVERVIEW_HEIGHT - 18;
  const sourceX = (/** @type {number} */ i) =>
    sum([0, 1], (axis) => data.xAxis[axis] * (data.shots[i].source[axis] - data.origin[axis]));
  const toView = (/** @type {number} */ x) => view.width * Math.max(0, Math.min(1, x / data.extent[0]));
  const sorted = shots.toSorted((a, b) => sourceX(a) - sourceX(b));
  const perRow = Math.ceil(shots.length / maxRows);
  const height = frameHeight / Math.ceil(shots.length / perRow);
  const inset = height > 8 ? height * 0.12 : 0;

  view.draw("rect", { class: "frame", width: view.width, height: frameHeight });
  for (let i = 0; i < sorted.length; i += perRow) {
    const row = sorted.slice(i, i + perRow);
    const y = (i / perRow) * height;
    const [left, right] = minMax(row.flatMap((s) => edgesOf(data, data.shots[s])[0]), toView);
    const width = right - left;
    view.cell([left, y + inset, width, height - 2 * inset], "", shotSubject(data, members, row));
    const dot = { cx: toView(sourceX(longestShot(data, row))), cy: y + height / 2, r: Math.min(3, height / 2) };
    view.draw("circle", { class: "source", ...dot });
    if (row.includes(shown)) view.draw("rect", { class: "window", x: left, y, width, height });
  }
  const labelY = OVERVIEW_HEIGHT - 9;
  view.draw("text", { y: labelY }, "0");
  view.draw("text", { x: view.width, y: labelY, class: "end" }, `x = ${formatAmount(data.extent[0], "m")}`);
  const dashed = `The dashed row holds shot ${data.shots[shown].number}.`;
  if (perRow === 1) return `A row spans the part of the model that a shot uses, with a dot at its source. ${dashed}`;
  return `A row spans the part of the model that up to ${perRow} shots use, with a dot at the source of the ` +
    `slowest. ${dashed}`;
}

/**
 * Returns the map coordinates of the corners of a rectangle, given its x and y ranges in the model.
 * @param {Data} data @param {number[]} xRange @param {number[]} yRange
 */
function cornersOnMap(data, [x0, x1], [y0, y1]) {
  return [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(([x, y]) =>
    data.origin.map((origin, axis) => origin + x * data.xAxis[axis] + y * data.yAxis[axis]));
}

/**
 * Draws the overview of a 3D survey, from above with north up. It returns the caption.
 * @param {View} view @param {Data} data @param {Members} members
 * @param {number[]} shots @param {number} shown
 * @param {boolean} closeUp True to show only the surroundings of the sources, and not the whole model.
 */
function drawOverview3D(view, data, members, shots, shown, closeUp) {
  const model = cornersOnMap(data, [0, data.extent[0]], [0, data.extent[1]]);
  const inSight = closeUp ? shots.map((i) => data.shots[i].source) : model;
  const [west, east] = minMax(inSight, (p) => p[0]);
  const [south, north] = minMax(inSight, (p) => p[1]);
  const margin = closeUp ? 60 : 0;
  const scale = Math.min(
    (view.width - margin) / (east - west || 1), (OVERVIEW_HEIGHT - 4 - margin) / (north - south || 1));
  const toView = (/** @type {number[]} */ [x, y]) => [
    view.width / 2 + (x - (west + east) / 2) * scale,
    OVERVIEW_HEIGHT / 2 - (y - (south + north) / 2) * scale,
  ];
  /** Draws a polygon, as far as it lies in the overview. @param {string} kind @param {number[][]} corners */
  const drawClipped = (kind, corners) => addSVG(
    view.draw("svg", { width: view.width, height: OVERVIEW_HEIGHT }),
    "polygon", { class: kind, points: corners.map(toView).join(" ") });
  drawClipped("frame", model);

  // Sources in one square bin share a mark. With many shots, the marks snap to the bins.
  const side = Math.max(7, Math.min(14, OVERVIEW_HEIGHT / 2 / Math.sqrt(shots.length)));
  const binCentre = (/** @type {number} */ i) =>
    toView(data.shots[i].source).map((v) => (Math.floor(v / side) + 0.5) * side);
  // Otherwise they may overlap, so the slowest shots are drawn last.
  const slowestFirst = shots.toSorted((a, b) => data.shots[b].seconds - data.shots[a].seconds);
  const ring = { class: "ring", r: side };
  for (const bin of [...groupBy(slowestFirst, (i) => binCentre(i).join()).values()].reverse()) {
    const [x, y] = shots.length > 400 ? binCentre(bin[0]) : toView(data.shots[bin[0]].source);
    view.cell([x - side / 2, y - side / 2, side, side], "", shotSubject(data, members, bin));
    if (bin.includes(shown)) Object.assign(ring, { cx: x, cy: y });
  }
  view.draw("circle", ring);

  const [xRange, yRange] = edgesOf(data, data.shots[shown]).map((edges) => minMax(edges, (e) => e));
  drawClipped("window", cornersOnMap(data, xRange, yRange));

  const barMetres = 10 ** Math.floor(Math.log10(110 / scale));
  view.draw("rect", { class: "source", y: OVERVIEW_HEIGHT - 6, width: barMetres * scale, height: 3 });
  view.draw("text", { y: OVERVIEW_HEIGHT - 15 }, formatAmount(barMetres, "m"));
  view.draw("text", { x: view.width, y: 7, class: "end" }, "↑ N");
  return `A square is a source, or several close together. The ring marks that of shot ${data.shots[shown].number}. ` +
    `A dashed line${closeUp ? ", if it is in sight," : ""} bounds the part of the model that this shot uses.`;
}

/**
 * Draws a shot's subdomains, projected onto a plane.
 * @param {View} view @param {Data} data @param {number} shown @param {number[]} ranks
 * @param {number[]} axes The horizontal and the vertical axis, where x, y and z are 0, 1 and 2.
 * @param {number[]} box The left, top, width and height of the panel.
 */
function drawSubdomains(view, data, shown, ranks, axes, [left, top, width, height]) {
  const maxCells = 400;
  const maxNamed = 4;
  const shot = data.shots[shown];
  const allEdges = edgesOf(data, shot);
  // Below, k is 0 for the horizontal axis and 1 for the vertical one. In 2D, z has the last edges.
  const edges = axes.map((axis) => allEdges[Math.min(axis, allEdges.length - 1)]);
  const pieces = edges.map((e) => e.length - 1);
  const { blockSize } = mergeIntoBlocks(pieces, maxCells);
  const blockOf = (/** @type {number} */ r) =>
    axes.map((axis, k) => Math.floor(data.pieces[axis][r] / blockSize[k]));
  /** Returns how far across the panel a block begins. @param {number} k @param {number} block */
  const fraction = (k, block) => {
    const e = edges[k];
    const t = (e[Math.min(block * blockSize[k], pieces[k])] - e[0]) / (e[pieces[k]] - e[0] || 1);
    return axes[k] === 1 ? 1 - t : t; // The y axis points up.
  };

  view.draw("rect", { class: "frame", x: left, y: top, width, height });
  const name = () => `subdomain of shot ${shot.number}`;
  for (const part of groupBy(ranks, (r) => blockOf(r).reduce((i, j) => i * pieces[1] + j)).values()) {
    const [[x0, x1], [y0, y1]] = blockOf(part[0]).map((i, k) => minMax([i, i + 1], (j) => fraction(k, j)));
    const box = [left + x0 * width, top + y0 * height, (x1 - x0) * width, (y1 - y0) * height];
    // In 3D, the ranks that lie behind one another share a cell.
    const label = part.length <= maxNamed ? part.join(", ") : "";
    view.cell(box, label, { parts: [part], shots: [shown], subdomain: true, name });
  }
  const km = (/** @type {number} */ metres) => Number((metres / 1000).toFixed(2));
  const ranges = edges.map((e, k) => `${"xyz"[axes[k]]} ${km(e[0])} to ${km(e[pieces[k]])}`);
  // A narrow panel has room for only one range on a line.
  const lines = width < 200 ? ranges.map((range) => `${range} km`) : [`${ranges.join(", ")} km`];
  lines.forEach((line, i) => view.draw("text", { x: left, y: top + height + 9 + 12 * i }, line));
}

/**
 * @param {Data} data @param {Members} members
 * @param {number[]} shots The indices of the shots in view.
 * @param {number} shown The index of the shot whose subdomains are drawn.
 * @param {boolean} closeUp True if the reader has zoomed in on these shots.
 */
function drawMap(data, members, shots, shown, closeUp) {
  const view = new View("map");
  if (shots.length === 0) {
    view.note.textContent = "These ranks ran no shot.";
    return view;
  }
  const is2D = data.extent.length === 2;
  const caption = is2D
    ? drawOverview2D(view, data, members, shots, shown)
    : drawOverview3D(view, data, members, shots, shown, closeUp);

  const shot = data.shots[shown];
  const ranks = members.get(shot.group) ?? [];
  const planes = is2D ? [[0, 2]] : [[0, 1], [0, 2]];
  const gap = 12;
  const pitch = (view.width + gap) / planes.length;
  const top = OVERVIEW_HEIGHT + 24;
  const seen = is2D ? "in section" : "in plan and section";
  view.draw("text", { y: top - 10 }, `Subdomains of shot ${shot.number}, ${seen}`);
  planes.forEach((axes, i) => {
    drawSubdomains(view, data, shown, ranks, axes, [i * pitch, top, pitch - gap, HEIGHT - top - 26]);
  });
  view.note.textContent =
    `${caption} Under shot time, each shot has its own colour. Otherwise it has that of the ranks that ran it.`;
  return view;
}
