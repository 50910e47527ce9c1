// The survey: every shot above, and one shot's subdomains below.
/* exported drawMap */

/** @typedef {Map<number, number[]>} Members The ranks in view, by shot group. */

const OVERVIEW = 236; // the height of the upper part

/** @param {Data} data @param {Members} members @param {number[]} shots @returns {Meaning} */
function shotMeaning(data, members, shots) {
  const first = data.shots[shots[0]], groups = new Set(shots.map((i) => data.shots[i].group));
  const name = () => `shot ${first.number}${shots.length > 1 ? ` and ${shots.length - 1} more` : `, ${first.failed ? "failed after " : ""}${amount(first.seconds, "s")}`}`;
  return { parts: [...groups].map((g) => members.get(g) ?? []), shots, name };
}

/** @param {Data} data @param {Shot} shot */
function edgesOf(data, shot) {
  return shot.edges?.length ? shot.edges : data.extent.map((e) => [0, e]);
}

/** A line's shots, a row each, across their windows. @param {Sheet} sheet @param {Data} data @param {Members} members @param {number[]} shots @param {number} shown */
function drawLine(sheet, data, members, shots, shown) {
  const along = (/** @type {number} */ i) => data.xAxis.reduce((sum, c, a) => sum + c * (data.shots[i].source[a] - data.origin[a]), 0);
  const toX = (/** @type {number} */ x) => SIZE * Math.max(0, Math.min(1, x / data.extent[0]));
  const sorted = shots.toSorted((a, b) => along(a) - along(b)), each = Math.ceil(shots.length / 56);
  const height = (OVERVIEW - 18) / Math.ceil(shots.length / each), inset = height > 8 ? height * 0.12 : 0;
  sheet.draw("rect", { class: "frame", width: SIZE, height: OVERVIEW - 18 });
  for (let i = 0; i < sorted.length; i += each) {
    const row = sorted.slice(i, i + each), y = (i / each) * height;
    const [left, right] = span(row.flatMap((s) => edgesOf(data, data.shots[s])[0]), toX);
    sheet.cell([left, y + inset, right - left, height - 2 * inset], "", shotMeaning(data, members, row));
    sheet.draw("circle", { class: "source", cx: toX(along(row[0])), cy: y + height / 2, r: Math.min(3, height / 2) });
    if (row.includes(shown)) sheet.draw("rect", { class: "window", x: left, y, width: right - left, height });
  }
  sheet.draw("text", { y: OVERVIEW - 9 }, "0");
  sheet.draw("text", { x: SIZE, y: OVERVIEW - 9, class: "end" }, `x = ${amount(data.extent[0], "m")}`);
  return `A row is ${each > 1 ? `up to ${each} shots' windows` : "a shot's window"}, with a dot at the source.`;
}

/** A 3D survey from above, north up. @param {Sheet} sheet @param {Data} data @param {Members} members @param {number[]} shots @param {number} shown */
function drawArea(sheet, data, members, shots, shown) {
  const corners = (/** @type {number[]} */ [x0, x1], /** @type {number[]} */ [y0, y1]) =>
    [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(([x, y]) => data.origin.map((o, a) => o + x * data.xAxis[a] + y * data.yAxis[a]));
  const model = corners([0, data.extent[0]], [0, data.extent[1]]), [west, east] = span(model, (p) => p[0]), [south, north] = span(model, (p) => p[1]);
  const scale = Math.min(SIZE / (east - west || 1), (OVERVIEW - 4) / (north - south || 1));
  const place = (/** @type {number[]} */ [x, y]) => [SIZE / 2 + (x - (west + east) / 2) * scale, OVERVIEW / 2 - (y - (south + north) / 2) * scale];
  sheet.draw("polygon", { class: "frame", points: model.map(place).join(" ") });
  const pitch = Math.max(7, Math.min(14, OVERVIEW / 2 / Math.sqrt(shots.length)));
  const bin = (/** @type {number} */ i) => place(data.shots[i].source).map((v) => (Math.floor(v / pitch) + 0.5) * pitch);
  for (const near of groupBy(shots, (i) => bin(i).join()).values()) {
    const [x, y] = shots.length > 400 ? bin(near[0]) : place(data.shots[near[0]].source);
    sheet.cell([x - pitch / 2, y - pitch / 2, pitch, pitch], "", shotMeaning(data, members, near));
  }
  const [x, y] = edgesOf(data, data.shots[shown]).map((edges) => span(edges, (e) => e));
  sheet.draw("polygon", { class: "window", points: corners(x, y).map(place).join(" ") });
  const bar = 10 ** Math.floor(Math.log10(110 / scale));
  sheet.draw("rect", { class: "source", y: OVERVIEW - 6, width: bar * scale, height: 3 });
  sheet.draw("text", { y: OVERVIEW - 15 }, amount(bar, "m"));
  sheet.draw("text", { x: SIZE, y: 7, class: "end" }, "↑ N");
  return "A square is a source, or several close together.";
}

/**
 * A shot's subdomains, seen along the axis that is not named.
 * @param {Sheet} sheet @param {Data} data @param {Shot} shot @param {number[]} ranks
 * @param {number[]} axes across and down, of x, y, z @param {number[]} box
 */
function drawSubdomains(sheet, data, shot, ranks, axes, [left, top, width, height]) {
  const all = edgesOf(data, shot), edges = axes.map((a) => all[Math.min(a, all.length - 1)]), last = edges.map((e) => e.length - 1);
  const { block } = blocks(last, 400), cell = (/** @type {number} */ r) => axes.map((a, k) => Math.floor(data.pieces[a][r] / block[k]));
  const share = (/** @type {number} */ k, /** @type {number} */ i) => {
    const t = (edges[k][Math.min(i * block[k], last[k])] - edges[k][0]) / (edges[k][last[k]] - edges[k][0] || 1);
    return axes[k] === 1 ? 1 - t : t; // y points up
  };
  sheet.draw("rect", { class: "frame", x: left, y: top, width, height });
  for (const part of groupBy(ranks, (r) => cell(r).reduce((i, j) => i * last[1] + j)).values()) {
    const [[x0, x1], [y0, y1]] = cell(part[0]).map((i, k) => span([i, i + 1], (j) => share(k, j)));
    const box = [left + x0 * width, top + y0 * height, (x1 - x0) * width, (y1 - y0) * height];
    sheet.cell(box, part.length === 1 ? String(part[0]) : "", { parts: [part], name: () => `subdomain of shot ${shot.number}` });
  }
  const range = (/** @type {number} */ k) => `${"xyz"[axes[k]]} ${[0, last[k]].map((i) => Number((edges[k][i] / 1000).toFixed(2))).join(" to ")}`;
  sheet.draw("text", { x: left, y: top + height + 9 }, `${range(0)}, ${range(1)} km`);
}

/** @param {Data} data @param {Members} members @param {number[]} shots in view @param {number} shown the one whose subdomains are drawn */
function drawMap(data, members, shots, shown) {
  const sheet = new Sheet("map");
  if (shots.length === 0) {
    sheet.note.textContent = "These ranks ran no shot.";
    return sheet;
  }
  const flat = data.extent.length === 2, shot = data.shots[shown], top = OVERVIEW + 24, height = SIZE - top - 16;
  const note = (flat ? drawLine : drawArea)(sheet, data, members, shots, shown);
  const panels = flat ? [[0, 2]] : [[0, 1], [0, 2]], width = (SIZE + 12) / panels.length;
  sheet.draw("text", { y: top - 10 }, `Subdomains of shot ${shot.number}, ${flat ? "in section" : "from above and in section"}`);
  panels.forEach((axes, i) => drawSubdomains(sheet, data, shot, members.get(shot.group) ?? [], axes, [i * width, top, width - 12, height]));
  sheet.note.textContent = `${note} Shots take their group's colour, except for shot time. The dashed one is drawn below.`;
  return sheet;
}
