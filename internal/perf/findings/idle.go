package findings

import (
	"cmp"
	"fmt"
	"slices"

	"rtm.example/rtm/internal/perf/units"
	"rtm.example/rtm/rtm/result"
)

// oversizedRatio is how many times the usual work a shot must have to be called oversized.
const oversizedRatio = 1.5

// findIdleGroups finds groups that stand idle while the last shots run. An ordinary shot counts
// only for the time that its work takes at the usual speed, since slowness has its own findings.
func (a *analysis) findIdleGroups() {
	all := a.report.Counters.Shots
	shots := filter(all, func(s result.Shot) bool { return !s.Failed && s.Work > 0 && s.Seconds > 0 })
	if len(shots) == 0 {
		return
	}
	usualSpeed := upperMedian(each(shots, func(s result.Shot) float64 { return float64(s.Work / s.Seconds) }))
	ends := each(shots, func(s result.Shot) float64 {
		return float64(s.Start) + min(float64(s.Seconds), float64(s.Work)/usualSpeed)
	})
	end := slices.Max(ends)
	i := slices.Index(ends, end)
	last, others := shots[i], slices.Concat(shots[:i], shots[i+1:])

	usualWork := upperMedian(each(others, func(s result.Shot) float64 { return float64(s.Work) }))
	size := float64(last.Work) / cmp.Or(usualWork, float64(last.Work))
	if size >= oversizedRatio {
		a.addOversizedShot(last, size)
		return
	}
	idle := min(a.meanIdleUntil(end), end-float64(last.Start))
	ranks := a.worstRanks(func(r int) float64 { return end - a.ofGroup(a.ends)(r) })
	if len(ranks) == 0 {
		return
	}
	a.add(excessShare, result.Finding{
		Kind:    "few-shots",
		Phase:   result.Idle.String(),
		Ranks:   ranks,
		Seconds: idle,
		Text: fmt.Sprintf("%s cannot keep %s busy to the end, so %s %s idle for %s until shot %d ends",
			plural(len(all), "shot"), plural(len(a.groups), "shot group"), a.nameRanks(ranks...),
			verb(len(ranks), "stand"), longest(ranks, a.timeIn(result.Idle)), last.Number),
		Cure: "Raise compute.ranks_per_shot, or ask for fewer ranks, " +
			"so that the number of shots is a multiple of the number of groups.",
	})
}

// addOversizedShot reports a last shot that has size times the usual work.
func (a *analysis) addOversizedShot(shot result.Shot, size float64) {
	excess := float64(shot.Seconds) * (1 - 1/size)
	a.add(excessShare, result.Finding{
		Kind:    "oversized-shot",
		Ranks:   a.groups[shot.Group],
		Seconds: min(a.meanIdleUntil(float64(shot.Start+shot.Seconds)), excess),
		Text: fmt.Sprintf("shot %d has %.1f× the work of most, takes %s, and ends last while other ranks stand idle",
			shot.Number, size, units.Duration(float64(shot.Seconds))),
		Cure: "Check that shot's headers for a stray receiver or a long record. " +
			"If they are right, raise compute.ranks_per_shot, or migrate the shot separately with data.shots.",
	})
}

// meanIdleUntil returns the mean time from the end of a group's last shot until t.
func (a *analysis) meanIdleUntil(t float64) float64 {
	return mean(each(a.ends, func(end float64) float64 { return max(t-end, 0) }))
}
