package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/internal/sys/ranges"
)

// formatCount writes a count with commas between the thousands.
func formatCount(n int) string { return humanize.Comma(int64(n)) }

// plural writes a count and its noun, as in "1 rank" or "4,096 ranks".
func plural(n int, noun string) string { return formatCount(n) + " " + english.PluralWord(n, noun, "") }

// formatDuration writes a time with about three digits, in a unit that suits it.
func formatDuration(seconds float64) string {
	switch {
	case seconds >= 2*3600:
		return fmt.Sprintf("%.1f h", seconds/3600)
	case seconds >= 300:
		return fmt.Sprintf("%.3g min", seconds/60)
	}
	return formatSI(seconds, "s")
}

// formatSI writes three significant digits, and the unit with an SI prefix.
func formatSI(v float64, unit string) string {
	v, prefix := humanize.ComputeSI(v)
	return fmt.Sprintf("%v %s%s", roundDigits(v, 3), prefix, unit)
}

// roundDigits rounds v to that many significant digits, so that it prints no more.
func roundDigits(v float64, digits int) float32 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 32), 32)
	return float32(v)
}

func formatBytes(bytes int) string { return humanize.Bytes(uint64(bytes)) }

func formatEnergy(joules float64) string { return formatSI(joules, "J") }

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
