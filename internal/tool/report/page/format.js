// This file formats numbers and lists of ranks as text.
/* exported formatAmount, plural, percentages, describeRanks, describeSelection */

const SI_PREFIXES = ["µ", "m", "", "k", "M", "G", "T", "P", "E"];
const NUMBER_WORDS = ["", "thousand ", "million ", "billion ", "trillion "];

/** Rounds to three significant digits, exactly as package units does. @param {number} v */
function threeDigits(v) {
  const tieBreaker = 1 + 1e-9;
  return Number((v * tieBreaker).toPrecision(3));
}

/**
 * Writes three digits and a unit, as in "1.25 GB". Long times are in minutes or hours, and
 * cells are counted in words, as in "476 million cells/s".
 * @param {number} amount @param {string} unit
 */
function formatAmount(amount, unit) {
  if (Number.isNaN(amount)) return "unknown";
  const v = threeDigits(amount);
  if (unit === "s" && v >= 7200) return `${threeDigits(v / 3600)} h`;
  if (unit === "s" && v >= 300) return `${threeDigits(v / 60)} min`;
  const thousands = v > 0 ? Math.floor(Math.log10(v) / 3) : 0;
  if (unit.startsWith("cells")) {
    const word = Math.max(0, Math.min(NUMBER_WORDS.length - 1, thousands));
    return `${threeDigits(v / 1000 ** word)} ${NUMBER_WORDS[word]}${unit}`;
  }
  const power = Math.max(-2, Math.min(6, thousands));
  return `${threeDigits(v / 1000 ** power)} ${SI_PREFIXES[power + 2]}${unit}`;
}

/** Writes a count and its noun, as in "4,096 ranks". @param {number} n @param {string} noun */
function plural(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/**
 * Returns the share of each amount in whole percentages, rounded so that they add up to 100.
 * @param {number[]} amounts
 */
function percentages(amounts) {
  const total = sum(amounts, (amount) => amount);
  if (total === 0) return amounts;
  const exact = amounts.map((amount) => (100 * amount) / total);
  const whole = exact.map(Math.floor);
  const byRemainder = [...exact.keys()].sort((i, j) => (exact[j] % 1) - (exact[i] % 1));
  for (const i of byRemainder.slice(0, 100 - sum(whole, (share) => share))) whole[i]++;
  return whole;
}

/**
 * Writes "rank 5 on n3", "ranks 0–3 on 2 hosts" or "12 ranks on n1".
 * @param {Data} data @param {number[]} ranks
 */
function describeRanks(data, ranks) {
  const [first, last] = minMax(ranks, (r) => r);
  const hosts = new Set(ranks.map((r) => data.hosts[r]));
  const where = hosts.size === 1 ? data.hosts[first] : plural(hosts.size, "host");
  if (first === last) return `rank ${first} on ${where}`;
  if (last - first + 1 === ranks.length) return `ranks ${first}–${last} on ${where}`;
  if (ranks.length <= 4) return `ranks ${ranks.join(", ")} on ${where}`;
  return `${plural(ranks.length, "rank")} on ${where}`;
}

/**
 * Writes some ranks or, if shots are given, "8 shots, run by ranks 0–2 on n1".
 * @param {Data} data @param {number[]} ranks @param {number[]} shots
 */
function describeSelection(data, ranks, shots) {
  if (shots.length === 0) return describeRanks(data, ranks);
  const name = shots.length === 1 ? `shot ${data.shots[shots[0]].number}` : plural(shots.length, "shot");
  return `${name}, run by ${describeRanks(data, ranks)}`;
}
