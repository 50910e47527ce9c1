// Package findings names the causes of a slow run, from its report.
//
// Each rule estimates the seconds that one cause took from each shot group. Time that an earlier
// rule has explained is left out of the later ones, so that a cause is not named again by its
// effects. For example, the neighbours of a slow rank wait for it, but are not blamed for waiting.
//
// Only a finding's cost is such an estimate. The times and rates in its text are the counters' own,
// for the ranks that it names, so the reader finds them again in the HTML report's table.
package findings

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/rtm/result"
)

// A cause is reported only if it costs at least minSeconds, and a certain share of the run.
const (
	minSeconds = 1.0
	// faultShare applies to what a healthy machine does not do at all, such as having a slow rank.
	faultShare = 0.05
	// excessShare applies to what every run has some of, such as reading its input.
	excessShare = 0.15
	// processingShare applies to the computing that surrounds the propagation, such as muting the
	// traces. It is part of the job, and takes a fifth of a small run that is healthy.
	processingShare = 1.0 / 3
)

// Find returns the findings of a run, costliest first, and never nil. The trace may be nil.
func Find(r *result.Report, trace *result.Trace) []result.Finding {
	if r.Counters == nil || len(r.Counters.Ranks) == 0 {
		return []result.Finding{}
	}
	a := newAnalysis(r)
	a.findSlowRanks()
	a.findSlowLinks()
	a.findUnevenSplit()
	a.findSlowInput()
	if trace != nil {
		a.findLateSenders(trace.Delays)
	}
	a.findBorderWait(trace != nil)
	a.findIdleGroups()
	a.findSlowReplay()
	a.findSlowOutput()
	a.findSlowViews()
	for i, f := range a.found {
		a.found[i].Text += fmt.Sprintf(". Removing this cause (%s) would save about %.0f%% of the run",
			f.Kind, 100*f.Seconds/r.Seconds)
	}
	slices.SortStableFunc(a.found, func(f, g result.Finding) int { return cmp.Compare(g.Seconds, f.Seconds) })
	return a.found
}

// An analysis holds a report, and what the rules have found in it so far.
type analysis struct {
	report *result.Report
	ranks  []result.Rank
	// groups lists the ranks of each shot group, and ends holds when its last shot ended.
	groups [][]int
	ends   []float64
	found  []result.Finding

	// imbalanceWait holds each rank's seconds of waiting that an uneven split explains.
	imbalanceWait []float64
	// slowness says how many times slower than its peers each rank is, or is 1.
	// findSlowRanks sets it.
	slowness []float64
	// linkLoss holds each group's seconds of waiting that slow links explain.
	// findSlowLinks sets it.
	linkLoss []float64
	// lateLoss is the seconds for which the rest of its group waited because lateRank sent late,
	// or 0 if no rank is reported for that. findLateSenders sets both.
	lateRank int
	lateLoss float64
}

func newAnalysis(r *result.Report) *analysis {
	a := &analysis{report: r, ranks: r.Counters.Ranks, found: []result.Finding{}}
	for i, rank := range a.ranks {
		for len(a.groups) <= rank.Group {
			a.groups = append(a.groups, nil)
			a.ends = append(a.ends, r.Counters.Start)
		}
		a.groups[rank.Group] = append(a.groups[rank.Group], i)
	}
	for _, s := range r.Counters.Shots {
		a.ends[s.Group] = max(a.ends[s.Group], float64(s.Start+s.Seconds))
	}
	a.imbalanceWait = a.imbalanceWaits()
	return a
}

// add records a finding if it costs at least that share of the run, and reports whether it does.
func (a *analysis) add(share float64, f result.Finding) bool {
	total := a.report.Seconds
	f.Seconds = min(f.Seconds, total)
	costly := f.Seconds >= max(minSeconds, share*total) // false for NaN
	if costly {
		a.found = append(a.found, f)
	}
	return costly
}

// cost returns how much longer the run is because each group lost those seconds. The shot queue
// spreads a loss over all groups, unless it falls on the group that ends last.
func (a *analysis) cost(losses []float64) float64 {
	endWithoutLoss := 0.0
	for g, loss := range losses {
		endWithoutLoss = max(endWithoutLoss, a.ends[g]-loss)
	}
	return max(mean(losses), slices.Max(a.ends)-endWithoutLoss)
}

// A metric gives a number for each rank, such as its seconds in some phase.
type metric func(rank int) float64

// timeIn returns the metric of the seconds spent in those phases.
func (a *analysis) timeIn(phases ...result.Phase) metric {
	return func(rank int) (seconds float64) {
		for _, p := range phases {
			seconds += float64(a.ranks[rank].Seconds[p])
		}
		return seconds
	}
}

// correctedTimeIn is like timeIn, but gives the time that a rank would have taken if it were as
// fast as its peers.
func (a *analysis) correctedTimeIn(phases ...result.Phase) metric {
	return func(rank int) float64 { return a.timeIn(phases...)(rank) / a.slowness[rank] }
}

func (a *analysis) computeTime(rank int) float64 { return a.ranks[rank].ComputingSeconds() }

func (a *analysis) waitTime(rank int) float64 { return a.timeIn(result.Wait)(rank) }

func (a *analysis) work(rank int) float64 { return float64(a.ranks[rank].Work) }

// ofGroup returns the metric that gives each rank the value of its group.
func (a *analysis) ofGroup(values []float64) metric {
	return func(rank int) float64 { return values[a.ranks[rank].Group] }
}

// byGroup returns f of each group's ranks. A group without ranks gets 0.
func (a *analysis) byGroup(f func(ranks []int) float64) []float64 {
	values := make([]float64, len(a.groups))
	for g, ranks := range a.groups {
		if len(ranks) > 0 {
			values[g] = f(ranks)
		}
	}
	return values
}

// maxByGroup returns the largest value of a metric in each group, or 0 if that is negative.
func (a *analysis) maxByGroup(m metric) []float64 {
	return a.byGroup(func(ranks []int) float64 { return max(slices.Max(each(ranks, m)), 0) })
}

// worstOf returns the one of some ranks that has the largest value of a metric.
func worstOf(ranks []int, m metric) int {
	return slices.MaxFunc(ranks, func(r, s int) int { return cmp.Compare(m(r), m(s)) })
}

// worstRanks returns the ranks whose metric is at least half of the largest, if that is positive.
func (a *analysis) worstRanks(m metric) (ranks []int) {
	largest := 0.0
	for rank := range a.ranks {
		largest = max(largest, m(rank))
	}
	for rank := range a.ranks {
		if largest > 0 && m(rank) >= largest/2 {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}
