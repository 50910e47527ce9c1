package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/internal/sys/ranges"
)

// formatCount writes a count with commas between the thousands.
func formatCount(n int) string { return humanize.Comma(int64(n)) }

// plural writes a count and its noun, as in "1 rank" or "4,096 ranks".
func plural(n int, noun string) string { return formatCount(n) + " " + english.PluralWord(n, noun, "") }

func formatBytes(bytes int) string { return humanize.Bytes(uint64(bytes)) }

func formatEnergy(joules float64) string { return units.SI(joules, "J") }

// percentage writes a part of a whole, as in "36%".
func percentage(part, whole float64) string {
	return fmt.Sprintf("%.0f%%", 100*part/max(whole, part, 1e-9))
}

// formatShape writes the size of a grid, as in "61 × 41".
func formatShape(shape []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", " × ")
}

// formatList joins the first names of a list with commas, and counts the rest.
func formatList(names []string) string {
	const shown = 8
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:shown], ", "), formatCount(len(names)-shown))
}

// formatRanks writes "rank 5" or "ranks 0–3, 8". If the ranks are too scattered to list in that
// way, it writes only their number.
func formatRanks(ranks []int) string {
	const maxRuns = 4
	ranks = slices.Sorted(slices.Values(ranks))
	runs := ranges.Format(ranks, "–")
	if len(runs) == 0 || len(runs) > maxRuns {
		return plural(len(ranks), "rank")
	}
	return english.PluralWord(len(ranks), "rank", "") + " " + strings.Join(runs, ", ")
}
