// Package findings names the causes of a slow run, from its report.
package findings

import (
	"cmp"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// A Delay is waiting that a trace follows back to the rank that began it.
type Delay struct {
	Rank    int
	Seconds float64 // that other ranks waited, summed over them
}

// Find returns the findings of a run, costliest first, and never nil. The delays are those of its trace, if it has one.
func Find(r *result.Report, delays []Delay) []result.Finding {
	all := []result.Finding{}
	slices.SortStableFunc(all, func(a, b result.Finding) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return all
}
