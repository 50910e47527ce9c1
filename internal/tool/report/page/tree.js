// The hardware tree, from the outermost switch on the left to the rank on the right.
/* exported drawTree */

/** @typedef {{names: string[], ranks: number[]}} Branch One part of the machine, or siblings too thin to draw apart. */

/** @param {Data} data @param {number[]} scope */
function drawTree(data, scope) {
  const sheet = new Sheet("tree"), top = 18, thinnest = 5;
  const paths = new Map([...new Set(scope.map((r) => data.switches[r]))].map((s) => [s, s ? s.split(".") : []]));
  /** @type {{title: string, weight: number, of: (rank: number) => string, trunk?: boolean}[]} */
  const levels = [
    ...Array.from({ length: span([...paths.values()], (p) => p.length)[1] }, (_, depth) => (
      { title: "switch", weight: 1, of: (/** @type {number} */ r) => paths.get(data.switches[r])?.[depth] ?? "unknown" })),
    { title: "host", weight: 1.2, of: (r) => data.hosts[r] },
    { title: "device", weight: 1.2, of: (r) => data.devices[r] },
    { title: "rank", weight: 0.7, of: String },
  ];
  // The part that holds everything in view tells nothing apart, so it is narrow and has no colour.
  for (const level of levels) {
    if (level.title !== "switch" || scope.some((r) => level.of(r) !== level.of(scope[0]))) break;
    Object.assign(level, { trunk: true, weight: 0.36 });
  }
  const perRank = Math.min((SIZE - top) / scope.length, 140), perWeight = SIZE / levels.reduce((sum, l) => sum + l.weight, 0);
  const byName = new Intl.Collator("en", { numeric: true }).compare;

  /** @type {Branch[]} */
  let branches = [{ names: [""], ranks: scope }];
  let x = 0, gathered = false;
  for (const level of levels) {
    branches = branches.flatMap((parent) => {
      const children = [...groupBy(parent.ranks, level.of)];
      if (parent.ranks.length * perRank < 2 * thinnest) return [{ names: children.map((c) => c[0]), ranks: parent.ranks }];
      /** @type {Branch[]} */
      const kept = [];
      for (const [name, ranks] of level.title === "device" ? children : children.sort((a, b) => byName(a[0], b[0]))) {
        if (kept.length === 0 || kept[kept.length - 1].ranks.length * perRank >= thinnest) kept.push({ names: [], ranks: [] });
        const branch = kept[kept.length - 1];
        branch.names.push(name);
        for (const r of ranks) branch.ranks.push(r);
      }
      return kept;
    });
    const width = level.weight * perWeight;
    sheet.draw("text", { x: x + width / 2, y: 7, class: "middle" }, level.title);
    let y = top;
    for (const { names, ranks } of branches) {
      const label = names.length > 1 ? `${names[0]} and ${(names.length - 1).toLocaleString("en")} more` : names[0];
      const meaning = { parts: [ranks], name: () => (level.title === "rank" ? "" : `${level.title} ${label}`) };
      sheet.cell([x, y, width - 3, ranks.length * perRank], label, meaning, level.trunk);
      y += ranks.length * perRank;
      gathered ||= names.length > 1;
    }
    x += width;
  }
  sheet.note.textContent = `Each part holds those to its right.${gathered ? " Thin ones are drawn together; zoom in to part them." : ""}`;
  return sheet;
}
