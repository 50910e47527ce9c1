package findings

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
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

func formatSeconds(s float64) string { return fmt.Sprintf("%.1f s", s) }

func formatRate(gbps float64) string { return humanize.SIWithDigits(1e9*gbps, 1, "bit/s") }
