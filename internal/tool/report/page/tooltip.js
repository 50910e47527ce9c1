// This file writes and places the tooltip, for the mouse and the keyboard alike.
/* exported showTooltip, moveTooltip, hideTooltip */

/**
 * Returns the line that gives a mark's value, which is empty if it has none.
 * @param {ColourScale} scale @param {Mark} mark
 * @param {number} count The number of ranks, links or shots whose values are combined.
 */
function describeValue(scale, mark, count) {
  const value = scale.valueFor(mark);
  if (Number.isNaN(value)) return "";
  const { name, unit, shots } = scale.metric;
  const statistic = scale.mean ? " on average" : " at worst";
  const period = mark.shots && !shots ? ", over the whole run" : "";
  return `${name}: ${formatAmount(value, unit)}${count > 1 ? statistic : ""}${period}`;
}

/**
 * Returns the lines that describe one or more whole shots. Only shot time is measured for each
 * shot, so any other value is that of the ranks that ran them.
 * @param {Data} data @param {ColourScale} scale @param {Mark} mark
 * @param {number[]} shots @param {number[]} ranks
 */
function describeShots(data, scale, mark, shots, ranks) {
  const { number, group } = data.shots[longestShot(data, shots)];
  const ranOn = `Shot ${number} ran on ${describeRanks(data, ranks.filter((r) => data.groups[r] === group))}.`;
  if (scale.metric.shots) return [ranOn, describeValue(scale, mark, shots.length)];
  const value = describeValue(scale, mark, ranks.length);
  if (!value || ranks.length === 1) return [ranOn, value];
  const worst = describeRanks(data, [scale.worstRank(ranks)]);
  return [ranOn, `Of the ranks that ran ${shots.length > 1 ? "these shots" : "it"}, the worst is ${worst}.`, value];
}

/**
 * Returns the lines that describe a mark, below its name. If it stands for several ranks or links,
 * they name the worst, from which it takes its colour.
 * @param {Data} data @param {ColourScale} scale @param {Mark} mark
 */
function describeMark(data, scale, mark) {
  const { metric } = scale;
  const ranks = [...new Set(mark.parts.flat())];
  if (mark.shots && !mark.subdomain) return describeShots(data, scale, mark, mark.shots, ranks);

  const ownShots = metric.shots && mark.shots;
  const count = (mark.links ?? ownShots ?? ranks).length;
  const value = describeValue(scale, mark, count);
  const lines = [describeRanks(data, ranks), value];
  if (!value || ownShots) return lines;
  if (metric.shots) {
    const shot = longestShotOf(data, scale.worstRank(ranks));
    if (shot) lines.push(`The longest is shot ${shot.number}.`);
  } else if (count > 1 && mark.links) {
    const link = maxBy(mark.links, (i) => scale.badness(metric.links?.[i] ?? NaN));
    lines.push(`The worst is between ranks ${data.ends[0][link]} and ${data.ends[1][link]}.`);
  } else if (count > 1) {
    lines.push(`The worst is ${describeRanks(data, [scale.worstRank(ranks)])}.`);
  }
  return lines;
}

/**
 * Shows the tooltip of a mark, or of an element that has a data-hint. For any other it shows none.
 * @param {Explorer} explorer @param {Element} element
 */
function showTooltip(explorer, element) {
  const mark = explorer.markOf(element);
  byId("hint").textContent = mark
    ? [mark.name?.(), ...describeMark(explorer.data, explorer.scale, mark)].filter(Boolean).join("\n")
    : element.closest("[data-hint]")?.getAttribute("data-hint") ?? "";
}

/**
 * Puts the tooltip below a box in the window, or above it if there is no room.
 * @param {{left: number, top: number, bottom: number}} box
 */
function moveTooltip({ left, top, bottom }) {
  const gap = 6;
  const { style, offsetWidth, offsetHeight } = byId("hint");
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = bottom + gap + offsetHeight <= clientHeight;
  style.left = `${Math.max(0, Math.min(left, clientWidth - offsetWidth - 4))}px`;
  style.top = `${fitsBelow ? bottom + gap : Math.max(0, top - gap - offsetHeight)}px`;
}

function hideTooltip() {
  byId("hint").textContent = "";
}
