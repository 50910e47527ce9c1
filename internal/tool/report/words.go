package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

func count(n int) string { return humanize.Comma(int64(n)) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

// duration gives three digits, in the unit that suits.
func duration(seconds float64) string {
	switch {
	case seconds >= 2*3600:
		return fmt.Sprintf("%.1f h", seconds/3600)
	case seconds >= 300:
		return fmt.Sprintf("%.3g min", seconds/60)
	}
	return prefixed(seconds, "s")
}

func prefixed(v float64, unit string) string {
	v, prefix := humanize.ComputeSI(v)
	return fmt.Sprintf("%v %s%s", rounded(v, 3), prefix, unit)
}

func size(bytes int) string { return humanize.Bytes(uint64(bytes)) }

func energy(joules float64) string { return prefixed(joules, "J") }

// abridged lists the first names, and counts the rest.
func abridged(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), count(len(names)-most))
	}
	return strings.Join(names, ", ")
}

// rankList writes "rank 5" or "ranks 0–3, 8", and only counts ranks that are too scattered for that.
func rankList(ranks []int) string {
	ranks = slices.Sorted(slices.Values(ranks))
	var runs []string
	for i := 0; i < len(ranks); i++ {
		first := i
		for i+1 < len(ranks) && ranks[i+1] == ranks[i]+1 {
			i++
		}
		run := fmt.Sprint(ranks[first])
		if i > first {
			run += fmt.Sprint("–", ranks[i])
		}
		runs = append(runs, run)
	}
	switch {
	case len(ranks) == 1:
		return "rank " + runs[0]
	case len(ranks) == 0 || len(runs) > 4:
		return plural(len(ranks), "rank")
	}
	return "ranks " + strings.Join(runs, ", ")
}
