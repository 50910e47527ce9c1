package findings

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// who names some ranks, as "rank 5 on n3" or "12 ranks on n3, n4, n5 and 2 other hosts".
func (u *run) who(ranks ...int) string {
	const named = 3
	hosts := make([]string, len(ranks))
	for i, rank := range ranks {
		hosts[i] = u.ranks[rank].Host
	}
	slices.Sort(hosts)
	if hosts = slices.Compact(hosts); len(hosts) > named {
		hosts = append(hosts[:named], plural(len(hosts)-named, "other host"))
	}
	if len(ranks) == 1 {
		return fmt.Sprintf("rank %d on %s", ranks[0], hosts[0])
	}
	return plural(len(ranks), "rank") + " on " + english.WordSeries(hosts, "and")
}

func plural(n int, noun string) string { return english.Plural(n, noun, "") }

// verb agrees with that many subjects.
func verb(subjects int, stem string) string { return english.PluralWord(subjects, stem+"s", stem) }

func seconds(s float64) string { return fmt.Sprintf("%.1f s", s) }

func rate(gbps float64) string {
	return humanize.SIWithDigits(1e9*gbps, 1, "bit/s")
}

func each[T any](items []T, f func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = f(item)
	}
	return values
}

func mean(values []float64) (m float64) {
	for _, v := range values {
		m += v / float64(len(values))
	}
	return m
}

// median returns 0 of no values, and the larger of two middle ones.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
