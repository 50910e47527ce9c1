package findings

import (
	"fmt"
	"slices"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// slowRatio is the least ratio of speeds for which a rank is called slow. A smaller one may come
// from the shape of the rank's subdomain.
const slowRatio = 1.3

// A speed is cell updates per second, both counted plainly and weighted by their cost.
type speed struct{ cells, work float64 }

// over returns how many times faster s is than t. The weights are only estimates, so it takes the
// smaller of the two ratios.
func (s speed) over(t speed) float64 { return min(s.cells/t.cells, s.work/t.work) }

// A comparison names some ranks, and holds their usual speed.
type comparison struct {
	name  string
	usual speed
}

func (a *analysis) speed(rank int) speed {
	seconds := a.computeTime(rank)
	return speed{float64(a.ranks[rank].Cells) / seconds, a.work(rank) / seconds}
}

// usualSpeed returns the median speed of those of the ranks that have one.
func (a *analysis) usualSpeed(ranks []int) speed {
	ranks = filter(ranks, a.hasSpeed)
	return speed{
		upperMedian(each(ranks, func(r int) float64 { return a.speed(r).cells })),
		upperMedian(each(ranks, func(r int) float64 { return a.speed(r).work })),
	}
}

// hasSpeed reports whether a rank computed anything, so that its speed is defined.
func (a *analysis) hasSpeed(rank int) bool {
	return a.ranks[rank].Cells > 0 && a.work(rank) > 0 && a.computeTime(rank) > 0
}

// busyRanks returns the ranks of a group that compute at least half as long as any. The others
// hold nobody up, and their speed says more about a step's fixed costs than about their hardware.
func (a *analysis) busyRanks(ranks []int) []int {
	longest := slices.Max(append(each(ranks, a.computeTime), 0))
	return filter(ranks, func(r int) bool { return a.computeTime(r) >= longest/2 })
}

// findSlowRanks finds the ranks that update fewer cells per second than their group does, or than
// all ranks do.
func (a *analysis) findSlowRanks() {
	a.slowness = slices.Repeat([]float64{1}, len(a.ranks))
	overall := a.usualSpeed(slices.Concat(a.groups...))
	// peers holds, for each slow rank, whom it is slower than.
	peers := map[int]comparison{}
	lost := make([]float64, len(a.ranks))
	losses := a.byGroup(func(ranks []int) (loss float64) {
		usual := a.usualSpeed(ranks)
		mostWork := slices.Max(each(ranks, a.work))
		for _, r := range filter(a.busyRanks(ranks), a.hasSpeed) {
			ratio := usual.over(a.speed(r))
			than := comparison{"its group", usual}
			if overallRatio := overall.over(a.speed(r)); ratio < slowRatio && overallRatio >= slowRatio {
				ratio = overallRatio
				than = comparison{"the others", overall}
			}
			if ratio >= slowRatio {
				a.slowness[r] = ratio
				peers[r] = than
				// It costs only the time beyond what the largest piece takes at the usual speed.
				lost[r] = max(a.computeTime(r)*(1-mostWork/a.work(r)/ratio), 0)
				loss = max(loss, lost[r])
			}
		}
		// A group has lost no more than the time for which its other ranks waited.
		if healthy := filter(ranks, func(r int) bool { return lost[r] == 0 }); len(healthy) > 0 {
			loss = min(loss, mean(each(healthy, a.waitTime)))
		}
		return loss
	})

	ranks := a.worstRanks(func(r int) float64 { return min(lost[r], a.ofGroup(losses)(r)) })
	if len(ranks) == 0 {
		return
	}
	a.add(faultShare, result.Finding{
		Kind:    "slow-rank",
		Ranks:   ranks,
		Seconds: a.cost(losses),
		Text:    a.describeSlowRanks(ranks, peers),
		Cure: "Check that host for other programs, a throttled or shared device, " +
			"or ranks bound to the same cores; or leave the host out of the job.",
	})
}

// describeSlowRanks compares the slowest of some ranks with its peers, in plain cell updates.
func (a *analysis) describeSlowRanks(ranks []int, peers map[int]comparison) string {
	slowest := worstOf(ranks, func(r int) float64 { return -a.speed(r).cells })
	own, usual := a.speed(slowest).cells, peers[slowest].usual.cells
	speeds := fmt.Sprintf("at %s against %s", units.InWords(own, "cells/s"), units.InWords(usual, "cells/s"))
	if len(ranks) > 1 {
		return fmt.Sprintf("%s compute up to %.1f× slower than the others, %s",
			a.nameRanks(ranks...), usual/own, speeds)
	}
	return fmt.Sprintf("%s computes %.1f× slower than %s, %s",
		a.nameRanks(slowest), usual/own, peers[slowest].name, speeds)
}
