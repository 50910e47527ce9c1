// This file writes and places the tooltip, for the mouse and the keyboard alike.
/* exported showTooltip, moveTooltip, hideTooltip */

/**
 * Returns the lines that describe a mark. If it stands for several ranks or links, they name the
 * worst, from which it takes its colour.
 * @param {Data} data @param {ColourScale} scale @param {Mark} mark
 */
function describeMark(data, scale, mark) {
  const { metric, mean } = scale;
  const ranks = [...new Set(mark.parts.flat())];
  const lines = [mark.name?.() ?? "", describeRanks(data, ranks)];
  const value = scale.valueFor(mark);
  if (Number.isNaN(value)) return lines;

  const shots = metric.shots && mark.shots;
  let statistic = "";
  if ((mark.links ?? shots ?? ranks).length > 1) {
    statistic = mean ? " on average" : " at worst";
    if (mark.links) {
      const link = maxBy(mark.links, (i) => scale.badness(metric.links?.[i] ?? NaN));
      lines.push(`The worst is between ranks ${data.ends[0][link]} and ${data.ends[1][link]}.`);
    } else if (!shots) {
      lines.push(`The worst is ${describeRanks(data, [scale.worstRank(ranks)])}.`);
    }
  }
  return lines.toSpliced(2, 0, `${metric.name}: ${formatAmount(value, metric.unit)}${statistic}`);
}

/**
 * Shows the tooltip of a mark, or of an element that has a data-hint. For any other it shows none.
 * @param {Explorer} explorer @param {Element} element
 */
function showTooltip(explorer, element) {
  const mark = explorer.markOf(element);
  byId("hint").textContent = mark
    ? describeMark(explorer.data, explorer.scale, mark).filter(Boolean).join("\n")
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
