package findings

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"rtm.example/rtm/internal/perf/units"
)

// nameRanks names some ranks, as in "rank 5 on n3" or "12 ranks on n3, n4, n5 and 2 other hosts".
func (a *analysis) nameRanks(ranks ...int) string {
	const maxHosts = 3
	hosts := make([]string, len(ranks))
	for i, rank := range ranks {
		hosts[i] = a.ranks[rank].Host
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	if len(hosts) > maxHosts {
		hosts = append(hosts[:maxHosts], plural(len(hosts)-maxHosts, "other host"))
	}
	if len(ranks) == 1 {
		return fmt.Sprintf("rank %d on %s", ranks[0], hosts[0])
	}
	return plural(len(ranks), "rank") + " on " + english.WordSeries(hosts, "and")
}

func plural(n int, noun string) string { return english.Plural(n, noun, "") }

// verb returns the form of a regular verb that agrees with that many subjects.
func verb(subjects int, stem string) string { return english.PluralWord(subjects, stem+"s", stem) }

// longest writes the longest time of some ranks, as in "3 s" for one and "up to 3 s" for several.
func longest(ranks []int, seconds metric) string {
	text := units.Duration(slices.Max(each(ranks, seconds)))
	if len(ranks) > 1 {
		return "up to " + text
	}
	return text
}
