// Package findings names the causes of a slow run, from its report.
//
// Each rule estimates what a cause took from each shot group. Time that an earlier
// rule has explained is left out of the later ones, so a cause is not named again by its effects.
package findings

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// What a cause must cost to be worth a finding.
const (
	leastSeconds = 1.0
	faultShare   = 0.05 // of the run, for what a sound machine does not do at all
	excessShare  = 0.15 // for what every run has some of
)

// Find returns the findings of a run, costliest first, and never nil. The trace may be nil.
func Find(r *result.Report, trace *result.Trace) []result.Finding {
	if r.Counters == nil || len(r.Counters.Ranks) == 0 {
		return []result.Finding{}
	}
	u := newRun(r)
	u.slowRanks()
	u.slowLinks()
	u.unevenSplit()
	u.slowInput()
	if trace != nil {
		u.lateSenders(trace.Delays)
	}
	u.borderWait()
	u.lastShot()
	u.slowReplay()
	u.slowOutput()
	u.slowViews()
	slices.SortStableFunc(u.found, func(a, b result.Finding) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return u.found
}

// A run is a report under examination.
type run struct {
	*result.Report
	ranks  []result.Rank
	groups [][]int   // their ranks
	ends   []float64 // of each group's last shot
	found  []result.Finding

	slowness []float64 // by rank: how many times slower than its peers, or 1
	spare    []float64 // by rank: seconds of waiting that the split explains
	linkLoss []float64 // by group: seconds of waiting that slow links explain
}

func newRun(r *result.Report) *run {
	u := &run{Report: r, ranks: r.Counters.Ranks, found: []result.Finding{}}
	for i, rank := range u.ranks {
		for len(u.groups) <= rank.Group {
			u.groups, u.ends = append(u.groups, nil), append(u.ends, r.Counters.Start)
		}
		u.groups[rank.Group] = append(u.groups[rank.Group], i)
	}
	for _, s := range r.Counters.Shots {
		u.ends[s.Group] = max(u.ends[s.Group], float64(s.Start+s.Seconds))
	}
	u.spare = u.spareTimes()
	return u
}

// note adds a finding if it costs that share of the run, and reports whether it does.
func (u *run) note(share float64, f result.Finding) bool {
	f.Seconds = min(f.Seconds, u.Seconds)
	if !(f.Seconds >= max(leastSeconds, share*u.Seconds)) {
		return false
	}
	f.Text += fmt.Sprintf("; %.0f%% of the run", 100*f.Seconds/u.Seconds)
	u.found = append(u.found, f)
	return true
}

// cost returns by how much the run is longer for what each group has lost. The
// queue spreads a loss over all groups, unless it falls on the one that ends last.
func (u *run) cost(losses []float64) float64 {
	cured := 0.0
	for g, loss := range losses {
		cured = max(cured, u.ends[g]-loss)
	}
	return max(mean(losses), slices.Max(u.ends)-cured)
}

// byGroup returns f of each group's ranks, or 0 if it has none.
func (u *run) byGroup(f func(ranks []int) float64) []float64 {
	values := make([]float64, len(u.groups))
	for g, ranks := range u.groups {
		if len(ranks) > 0 {
			values[g] = f(ranks)
		}
	}
	return values
}

// in returns what gives a rank's seconds in the phases.
func (u *run) in(phases ...result.Phase) func(rank int) float64 {
	return func(rank int) (seconds float64) {
		for _, p := range phases {
			seconds += float64(u.ranks[rank].Seconds[p])
		}
		return seconds
	}
}

func (u *run) computing(rank int) float64 {
	return u.in(result.Forward, result.Backward, result.Replay)(rank)
}

// chief returns the ranks that have at least half as much of something as the one that has most.
func (u *run) chief(amount func(rank int) float64) (ranks []int) {
	most := 0.0
	for rank := range u.ranks {
		most = max(most, amount(rank))
	}
	for rank := range u.ranks {
		if most > 0 && amount(rank) >= most/2 {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}
