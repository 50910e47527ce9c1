package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// findUnevenSplit finds load imbalance within a group. It is static if some ranks have more to
// compute over the whole run. It is dynamic if the ranks take turns at having more, as the active
// region passes from one to another.
func (a *analysis) findUnevenSplit() {
	computing := a.correctedTimeIn(result.Forward, result.Backward, result.Replay)
	// extra holds each rank's seconds of computing beyond its group's mean.
	extra := make([]float64, len(a.ranks))
	static := a.byGroup(func(ranks []int) float64 {
		times := each(ranks, computing)
		even := mean(times)
		for i, r := range ranks {
			extra[r] = times[i] - even
		}
		return min(slices.Max(times)-even, mean(each(ranks, a.waitTime)))
	})
	total := a.byGroup(func(ranks []int) float64 {
		stepByStep := mean(each(ranks, func(r int) float64 { return a.imbalanceWait[r] }))
		return max(a.ofGroup(static)(ranks[0]), stepByStep)
	})

	f := result.Finding{
		Kind:    "uneven-split",
		Ranks:   a.worstRanks(func(r int) float64 { return extra[r] }),
		Seconds: a.cost(total),
		Cure: "Lower compute.ranks_per_shot, if the memory allows: " +
			"the cells that matter to a shot lie mostly near its source.",
	}
	switch {
	case f.Seconds > 2*a.cost(static): // mostly dynamic
		worst := a.groups[slices.Index(total, slices.Max(total))]
		ratio := float64(a.ranks[worst[0]].Pace) / mean(each(worst, a.work))
		f.Ranks = a.worstRanks(a.ofGroup(total))
		f.Phase = result.Wait.String()
		f.Text = fmt.Sprintf("the ranks of a shot take turns, and wait for %s: "+
			"in a time step the busiest has %.1f× a fair share of the work", longest(f.Ranks, a.waitTime), ratio)
	case len(f.Ranks) > 0:
		group := a.groups[a.ranks[worstOf(f.Ranks, a.computeTime)].Group]
		f.Text = fmt.Sprintf("shots are split unevenly: %s %s for %s, where a fair share of the work takes %s",
			a.nameRanks(f.Ranks...), verb(len(f.Ranks), "compute"), longest(f.Ranks, a.computeTime),
			units.Duration(mean(each(group, a.computeTime))))
	}
	a.add(excessShare, f)
}

// imbalanceWaits returns how long each rank waited only because another rank of its group had more
// work in a step. That is the time that Pace − Work takes at the group's usual speed.
func (a *analysis) imbalanceWaits() []float64 {
	waits := make([]float64, len(a.ranks))
	for _, ranks := range a.groups {
		if usual := a.usualSpeed(a.busyRanks(ranks)).work; usual > 0 {
			for _, r := range ranks {
				shortfall := max(float64(a.ranks[r].Pace-a.ranks[r].Work), 0)
				waits[r] = min(shortfall/usual, a.waitTime(r))
			}
		}
	}
	return waits
}

// unexplainedWait returns the part of a rank's waiting that an uneven split does not explain,
// corrected for the rank's own slowness.
func (a *analysis) unexplainedWait(rank int) float64 {
	return (a.waitTime(rank) - a.imbalanceWait[rank]) / a.slowness[rank]
}
