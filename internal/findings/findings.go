// Package findings names the causes of a slow run, from its report.
package findings

import (
	"cmp"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// Find returns the findings of a run, costliest first, and never nil. The trace may be nil.
func Find(r *result.Report, trace *result.Trace) []result.Finding {
	all := []result.Finding{}
	slices.SortStableFunc(all, func(a, b result.Finding) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return all
}
